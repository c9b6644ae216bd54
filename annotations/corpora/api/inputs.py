"""What a request may hold."""

from dataclasses import replace
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import serializers as s

from annotations.corpora import finders
from annotations.corpora.corrections import Mention
from annotations.corpora.models import MAX_PHRASE_LENGTH, Cooccurrence, Corpus
from annotations.corpora.reading import MAX_PASTED
from annotations.projects.api.base import id_field
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.mentions import DISAMBIGUATIONS, PIPELINES

MAX_ROOTS = 100


class Reference(s.PrimaryKeyRelatedField):  # type: ignore[type-arg]
    """The id of a row. If `in_project`, the row must be of the context's `project`."""

    def __init__(self, queryset: QuerySet[Any], in_project: bool = True, **options: Any) -> None:
        self.in_project = in_project
        super().__init__(queryset=queryset, pk_field=id_field(), **options)

    def get_queryset(self) -> QuerySet[Any]:
        rows = cast(QuerySet[Any], super().get_queryset())
        return rows.filter(project=self.context.get("project")) if self.in_project else rows


def _codes(help_text: str) -> s.ListField:
    code = s.CharField(max_length=MAX_CODE_LENGTH)
    return s.ListField(child=code, max_length=MAX_ROOTS, required=False, help_text=help_text)


class MentionOptionsSerializer(s.Serializer[Any]):
    roots = _codes("Look only below these codes. Leave it out for the clinical branches; [] is the whole terminology.")
    pipeline = s.ChoiceField(PIPELINES, required=False)
    disambiguation = s.ChoiceField(DISAMBIGUATIONS, required=False)
    nested = s.BooleanField(required=False)
    embeddings = s.BooleanField(required=False)


class _Settings(s.Serializer[Any]):
    release = Reference(Release.objects.published(), in_project=False)
    options = MentionOptionsSerializer(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"options": replace(finders.default_options(given["release"]), **given.get("options", {}))}


class NewMentionRunSerializer(_Settings):
    corpus = Reference(Corpus.objects.available())
    cooccurrence = Reference(Cooccurrence.objects.all(), required=False, allow_null=True)
    learned_from = Reference(
        Corpus.objects.available(), required=False, allow_null=True, help_text="A labelled corpus."
    )


class RepeatMentionRunSerializer(s.Serializer[Any]):
    corpus = Reference(Corpus.objects.available(), required=False, help_text="Other notes, such as labelled ones.")
    lexical_only = s.BooleanField(default=False, help_text="Leave out the embedding pass.")


class PastedNoteSerializer(_Settings):
    text = s.CharField(max_length=MAX_PASTED, trim_whitespace=False)


class CorrectedMentionSerializer(s.Serializer[Any]):
    note = id_field(help_text="Its number in the corpus.")
    start = s.IntegerField(min_value=0, default=0, help_text="The occurrence that begins nearest to this is meant.")
    uncertain = s.BooleanField(default=False)
    family = s.BooleanField(default=False)

    def validate(self, given: dict[str, Any]) -> Mention:
        return Mention(**given)


class NewCorrectionSerializer(s.Serializer[Any]):
    phrase = s.CharField(max_length=MAX_PHRASE_LENGTH)
    code = s.CharField(max_length=MAX_CODE_LENGTH, default="", allow_blank=True, help_text="Empty for a stop phrase.")
    release = Reference(Release.objects.published(), in_project=False, required=False, help_text="Of the code.")
    negated = s.BooleanField(default=False, help_text="The phrase denies the concept.")
    roots = _codes("Refuse a code that is not under one of these, such as a run's own.")
    corpus = Reference(
        Corpus.objects.available(),
        required=False,
        help_text="Where the phrase is from. It is deleted with those notes.",
    )
    mention = CorrectedMentionSerializer(required=False, help_text="Correct one mention alone. It needs `corpus`.")


class NoteSearchSerializer(s.Serializer[Any]):
    q = s.CharField(max_length=MAX_PHRASE_LENGTH, required=False, help_text="Words in the id, patient or note type.")
    text = s.CharField(max_length=MAX_PHRASE_LENGTH, required=False, help_text="A phrase in the note.")


class NoteQuerySerializer(s.Serializer[Any]):
    run = id_field(required=False, help_text="By default, the latest to finish.")
    corrected = s.BooleanField(default=False, help_text="Use the present corrections, and not the run's own.")


class ExampleQuerySerializer(s.Serializer[Any]):
    code = s.CharField(max_length=MAX_CODE_LENGTH)
