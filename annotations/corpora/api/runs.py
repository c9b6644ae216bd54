from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.corpora import corrections, exports, figures, lists, reading, services
from annotations.corpora.api import inputs, outputs
from annotations.corpora.api.base import ResearcherViewSet, list_parameters
from annotations.corpora.models import MentionRun
from annotations.projects.api.base import validated
from annotations.projects.api.downloads import download, download_schema
from scoring.errors import InputError


class MentionRuns(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ResearcherViewSet):
    """The concepts of one terminology, found in one corpus. Poll a run until its state is done."""

    queryset = MentionRun.objects.none()
    serializer_class = outputs.MentionRunSerializer
    filterset_fields = ["corpus", "release"]
    search_fields = ["corpus__name", "release__title"]

    def get_queryset(self) -> QuerySet[MentionRun]:
        return services.visible_runs(self.member).prefetch_related("jobs")

    @property
    def finished(self) -> MentionRun:
        return services.finished_run(self.member, self.kwargs["pk"])

    @property
    def measured(self) -> MentionRun:
        if not (run := self.finished).corpus.label_count:
            raise InputError("These notes have no labels. Repeat the run on a corpus that was loaded from PubTator.")
        return run

    @extend_schema(request=inputs.NewMentionRunSerializer, responses={202: outputs.MentionRunSerializer})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Start a run, or return the one with the same inputs, options and corrections."""
        given = validated(inputs.NewMentionRunSerializer, request.data, context={"project": self.member.project})
        return Response(self.serializer_class(services.find_concepts(self.member, **given)).data, 202)

    def perform_destroy(self, instance: MentionRun) -> None:
        services.remove_run(self.member, instance)

    @extend_schema(request=inputs.RepeatMentionRunSerializer, responses={202: outputs.MentionRunSerializer})
    @action(["POST"], detail=True)
    def repeat(self, request: Request, **kwargs: Any) -> Response:
        """Use this run's settings again, with the present corrections."""
        given = validated(inputs.RepeatMentionRunSerializer, request.data, context={"project": self.member.project})
        return Response(self.serializer_class(services.repeat(self.member, self.get_object(), **given)).data, 202)

    @extend_schema(parameters=list_parameters(lists.CONCEPT_SORTS), responses=outputs.FoundConceptSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[])
    def concepts(self, request: Request, **kwargs: Any) -> Response:
        """The concepts found, the most frequent first."""
        return self.page_of(lists.concept_list(request, self.finished).rows, outputs.FoundConceptSerializer)

    @extend_schema(parameters=[inputs.ExampleQuerySerializer], responses=outputs.ExampleSentenceSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[], pagination_class=None)
    def examples(self, request: Request, **kwargs: Any) -> Response:
        """Sentences that mention a concept. Their notes are recorded in the audit trail."""
        run, code = self.finished, validated(inputs.ExampleQuerySerializer, request.GET)["code"]
        return Response(outputs.ExampleSentenceSerializer(reading.examples(self.member, run, [code]), many=True).data)

    @extend_schema(responses=outputs.MentionFiguresSerializer)
    @action(["GET"], detail=True)
    def figures(self, request: Request, **kwargs: Any) -> Response:
        """Mentions by section and by note type, and how many notes have each number of sentences."""
        run = self.finished
        tables = {name: figures.read(run, name).to_dicts() for name in ("sections", "note_types", "sentences")}
        return Response(outputs.MentionFiguresSerializer(tables).data)

    @extend_schema(responses=outputs.MentionAccuracySerializer)
    @action(["GET"], detail=True)
    def accuracy(self, request: Request, **kwargs: Any) -> Response:
        """Precision, recall and F1 against the corpus's labels, and the three ways of choosing compared."""
        return Response(outputs.MentionAccuracySerializer(figures.accuracy(self.measured)).data)

    @extend_schema(
        parameters=list_parameters(lists.ERROR_SORTS, OpenApiParameter("error", enum=["missed", "spurious"])),
        responses=outputs.MentionErrorSerializer(many=True),
    )
    @action(["GET"], detail=True, filter_backends=[])
    def errors(self, request: Request, **kwargs: Any) -> Response:
        """Where the mentions and the labels differ. The page's notes are recorded in the audit trail."""
        run = self.measured
        quote = partial(reading.quote, self.member, run.corpus)
        return self.page_of(lists.error_list(request, run).rows, outputs.MentionErrorSerializer, quote)

    @extend_schema(
        parameters=list_parameters(lists.CORRECTION_SORTS), responses=outputs.CorrectionSerializer(many=True)
    )
    @action(["GET"], detail=True, filter_backends=[])
    def corrections(self, request: Request, **kwargs: Any) -> Response:
        """The corrections that this run used."""
        used = corrections.used_by(self.get_object())
        return self.page_of(lists.correction_list(request, used).rows, outputs.CorrectionSerializer)

    @download_schema(formats=list(exports.FORMATS))
    @action(["GET"], detail=True)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """Every mention. PubTator holds the notes' whole text too."""
        run, name = self.finished, request.GET.get("format", "csv")
        if name not in exports.FORMATS:
            raise InputError(f"The format must be one of {', '.join(exports.FORMATS)}.")
        write, content_type = exports.FORMATS[name]
        return download(self.member, f"Mentions in {run.corpus}", name, write(run), content_type)
