"""What a response holds. Offsets count code points, and ends are exclusive."""

from typing import Any

from rest_framework import serializers as s

from annotations.corpora.api.inputs import MentionOptionsSerializer
from annotations.corpora.models import Cooccurrence, Corpus, MentionRun
from annotations.jobs.api import JobSerializer


class CorpusSerializer(s.ModelSerializer[Corpus]):
    class Meta:
        model = Corpus
        fields = read_only_fields = (
            *("id", "name", "note_count", "distinct_count", "patient_count", "type_count", "character_count"),
            *("label_count", "first_date", "last_date", "published"),
        )


class CooccurrenceSerializer(s.ModelSerializer[Cooccurrence]):
    class Meta:
        model = Cooccurrence
        fields = read_only_fields = ("id", "name", "release", "pair_count")


class MentionRunSerializer(s.ModelSerializer[MentionRun]):
    options = MentionOptionsSerializer(read_only=True)
    state = s.CharField(read_only=True)
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = MentionRun
        fields = (
            *("id", "corpus", "release", "options", "cooccurrence", "learned_from", "correction_count"),
            *("state", "job", "created", "finished", "mention_count", "concept_count"),
        )


class CorrectionSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    phrase = s.CharField()
    code = s.CharField(help_text="Empty for a stop phrase.")
    label = s.CharField()  # type: ignore[assignment]
    negated = s.BooleanField()
    uncertain = s.BooleanField()
    family = s.BooleanField()
    corpus = s.IntegerField(allow_null=True)
    note = s.IntegerField(allow_null=True, help_text="With `start` and `end`, the one mention that it is confined to.")
    start = s.IntegerField(allow_null=True)
    end = s.IntegerField(allow_null=True)
    user = s.CharField()
    created = s.DateTimeField()


class ListedNoteSerializer(s.Serializer[Any]):
    number = s.IntegerField(help_text="Its place in the corpus, from 1.")
    note_id = s.CharField()
    patient = s.CharField()
    date = s.DateField(allow_null=True)
    note_type = s.CharField()
    characters = s.IntegerField()


class _Named(s.Serializer[Any]):
    code = s.CharField()
    label = s.CharField(allow_null=True)  # type: ignore[assignment]


class _Qualified(s.Serializer[Any]):
    negated = s.BooleanField()
    uncertain = s.BooleanField()
    family = s.BooleanField()


class _Placed(s.Serializer[Any]):
    start = s.IntegerField()
    end = s.IntegerField()
    text = s.CharField()


class MentionCandidateSerializer(_Named, _Qualified):
    group = s.CharField()
    source = s.CharField()  # type: ignore[assignment]
    name = s.CharField(help_text="The name that matched.")
    match = s.CharField()
    ed = s.FloatField(allow_null=True)
    ds = s.FloatField(allow_null=True)
    removed_by = s.CharField(allow_null=True)
    reason = s.CharField()
    chosen = s.BooleanField()


class NoteSpanSerializer(_Placed):
    section = s.CharField()
    candidates = MentionCandidateSerializer(many=True)


class ExplainedTextSerializer(s.Serializer[Any]):
    text = s.CharField()
    spans = NoteSpanSerializer(many=True)
    sections = s.DictField(child=s.CharField(), help_text="By the offset at which each begins.")


class OpenedNoteSerializer(ListedNoteSerializer, ExplainedTextSerializer):
    run = s.IntegerField(allow_null=True)


class _Counted(s.Serializer[Any]):
    mentions = s.IntegerField()
    notes = s.IntegerField()


class FoundConceptSerializer(_Named, _Counted):
    group = s.CharField()
    negated = s.IntegerField()
    uncertain = s.IntegerField()
    family = s.IntegerField()


class _Quoted(_Placed):
    number = s.IntegerField()
    note_id = s.CharField()
    before = s.CharField()
    after = s.CharField()


class ExampleSentenceSerializer(_Quoted, _Qualified):
    code = s.CharField()


class MentionErrorSerializer(_Quoted, _Named):
    error = s.ChoiceField(["missed", "spurious"])


class SectionCountSerializer(_Counted):
    section = s.CharField()


class NoteTypeCountSerializer(_Counted):
    note_type = s.CharField()


class SentenceCountSerializer(s.Serializer[Any]):
    sentences = s.IntegerField()
    notes = s.IntegerField()


class MentionFiguresSerializer(s.Serializer[Any]):
    sections = SectionCountSerializer(many=True)
    note_types = NoteTypeCountSerializer(many=True)
    sentences = SentenceCountSerializer(many=True)


class _Rates(s.Serializer[Any]):
    precision = s.FloatField(allow_null=True)
    recall = s.FloatField(allow_null=True)
    f1 = s.FloatField(allow_null=True)


class MentionScoresSerializer(_Rates):
    right = s.IntegerField()
    found = s.IntegerField()
    expected = s.IntegerField()


class DisambiguationScoresSerializer(_Rates):
    method = s.CharField()
    ambiguous = s.IntegerField()
    ambiguous_right = s.IntegerField()
    ambiguous_accuracy = s.FloatField(allow_null=True)


class AmbiguityClassSerializer(s.Serializer[Any]):
    ambiguity = s.CharField()
    mentions = s.IntegerField()
    share = s.FloatField(allow_null=True)


class MentionAccuracySerializer(s.Serializer[Any]):
    document = MentionScoresSerializer()
    span = MentionScoresSerializer()
    overlap = MentionScoresSerializer()
    negated = MentionScoresSerializer()
    methods = DisambiguationScoresSerializer(many=True)
    classes = AmbiguityClassSerializer(many=True)
    out_of_reach = s.IntegerField(help_text="Labels whose code is not among the concepts that were looked for.")
