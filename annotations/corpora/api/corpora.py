from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.corpora import corrections, deletion, lists, reading, services
from annotations.corpora.api import inputs, outputs
from annotations.corpora.api.base import ResearcherViewSet, list_parameters, sort_parameter
from annotations.corpora.models import Cooccurrence, Corpus, Correction
from annotations.corpora.searches import Search
from annotations.projects.api.base import ProjectViewSet, validated
from annotations.projects.models import Role


class Corpora(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Collections of notes. Load one as an import of the kind `notes`. Deleting one erases its text for good."""

    roles = (Role.RESEARCHER, Role.OWNER)
    action_roles = {"destroy": (Role.OWNER,)}
    queryset = Corpus.objects.none()
    serializer_class = outputs.CorpusSerializer
    search_fields = ["name"]

    def get_queryset(self) -> QuerySet[Corpus]:
        return self.member.project.corpora.available()

    def perform_destroy(self, instance: Corpus) -> None:
        deletion.delete_corpus(self.member, instance)


class Notes(ResearcherViewSet):
    serializer_class = outputs.ListedNoteSerializer
    lookup_field = "number"
    filter_backends = []

    @property
    def corpus(self) -> Corpus:
        return get_object_or_404(self.member.project.corpora.available(), pk=self.kwargs["corpus_id"])

    @extend_schema(parameters=[sort_parameter(lists.NOTE_SORTS)])
    def list(self, request: Request, **kwargs: Any) -> Response:
        """The notes without their text."""
        return self.page_of(lists.note_list(request, self.member, self.corpus, Search()).rows, self.serializer_class)

    @extend_schema(
        parameters=[sort_parameter(lists.NOTE_SORTS)],
        request=inputs.NoteSearchSerializer,
        responses=outputs.ListedNoteSerializer(many=True),
    )
    @action(["POST"], detail=False)
    def search(self, request: Request, **kwargs: Any) -> Response:
        """The notes that match. The words go in the body, since they may name a patient. Post again for each page."""
        search = Search(**validated(inputs.NoteSearchSerializer, request.data))
        return self.page_of(lists.note_list(request, self.member, self.corpus, search).rows, self.serializer_class)

    @extend_schema(parameters=[inputs.NoteQuerySerializer], responses=outputs.OpenedNoteSerializer)
    def retrieve(self, request: Request, number: int, **kwargs: Any) -> Response:
        """A note's text with every candidate of every span. This is recorded in the audit trail."""
        asked, corpus = validated(inputs.NoteQuerySerializer, request.GET), self.corpus
        run = services.run_to_show(self.member, corpus, asked.get("run"))
        note, explained = reading.open_note(self.member, corpus, number, run, asked["corrected"])
        return Response(outputs.OpenedNoteSerializer(note | vars(explained) | {"run": run and run.pk}).data)


class Explanations(ResearcherViewSet):
    @extend_schema(request=inputs.PastedNoteSerializer, responses={200: outputs.ExplainedTextSerializer})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Find the concepts in one text, with every candidate of every span. Nothing is stored."""
        explained = reading.explain_pasted(self.member, **validated(inputs.PastedNoteSerializer, request.data))
        return Response(outputs.ExplainedTextSerializer(explained).data)


class Corrections(mixins.DestroyModelMixin, ResearcherViewSet):
    """The aliases, stop phrases and corrected mentions that the project's next runs will use."""

    queryset = Correction.objects.none()
    serializer_class = outputs.CorrectionSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Correction]:
        return corrections.current(self.member.project)

    @extend_schema(parameters=list_parameters(lists.CORRECTION_SORTS))
    def list(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(lists.correction_list(request, self.get_queryset()).rows, self.serializer_class)

    @extend_schema(request=inputs.NewCorrectionSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        """This replaces any earlier correction of the same phrase, or of the same mention."""
        given = validated(inputs.NewCorrectionSerializer, request.data, context={"project": self.member.project})
        return Response(self.serializer_class(lists.correction_row(corrections.add(self.member, **given))).data, 201)

    def perform_destroy(self, instance: Correction) -> None:
        corrections.remove(self.member, instance)


class Cooccurrences(mixins.ListModelMixin, mixins.DestroyModelMixin, ResearcherViewSet):
    """Files of concepts that occur together. Load one as an import of the kind `cooccurrence`."""

    queryset = Cooccurrence.objects.none()
    serializer_class = outputs.CooccurrenceSerializer
    search_fields = ["name"]

    def get_queryset(self) -> QuerySet[Cooccurrence]:
        return self.member.project.cooccurrences.all()

    def perform_destroy(self, instance: Cooccurrence) -> None:
        services.remove_cooccurrence(self.member, instance)
