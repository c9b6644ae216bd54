"""What the API takes and gives, but for a rater's queue, which is in `rating`."""

from typing import Any

from rest_framework import serializers

from annotations.corpora.models import Corpus
from annotations.jobs.api import JobSerializer
from annotations.projects.api.base import id_field
from annotations.studies.candidates import OUTCOMES
from annotations.studies.models import Answer, Pool, Study
from annotations.studies.models.ratings import MAX_COMMENT, VERDICTS
from annotations.studies.services.groups import MAX_GROUP
from annotations.studies.services.studies import SETTINGS
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.similarity import MEASURES
from scoring.similarity.options import METHODS

Plain = serializers.Serializer[Any]


def number(**options: Any) -> serializers.IntegerField:
    return id_field(min_value=0, **options)


def code(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_CODE_LENGTH, **options)


def words(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=code(), max_length=500, required=False, **options)


class FiniteField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not abs(value) < float("inf"):
            self.fail("invalid")
        return value


class SimilarityOptionsSerializer(Plain):
    """Whatever is left out keeps its default."""

    method = serializers.ChoiceField(METHODS, required=False)
    groups = words(allow_null=True, help_text="UMLS semantic groups. Null: disorders and findings. Empty: all.")
    tags = words()
    roots = words()
    sections_left_out = words()
    note_types = words()
    min_type_mentions = number(required=False, allow_null=True)
    min_mentions = number(required=False)
    top = number(required=False)
    note_threshold = FiniteField(required=False, allow_null=True)
    bracket_sample = number(required=False)
    weights = serializers.DictField(child=FiniteField(), required=False, help_text="By edge kind or edge type.")
    step_penalty = FiniteField(required=False)
    lexical = serializers.BooleanField(required=False)
    seed = number(required=False)

    def validate_weights(self, weights: dict[str, float]) -> dict[str, float]:
        words().run_validation(list(weights))
        return weights


class StudySerializer(serializers.ModelSerializer[Study]):
    """What a rater may know of a study."""

    asked = serializers.CharField(read_only=True, help_text="The question as raters see it.")
    has_simulated_raters = serializers.BooleanField(read_only=True, source="simulated")
    job = JobSerializer(read_only=True, allow_null=True, help_text="Shown to researchers only.")

    class Meta:
        model = Study
        read_only_fields = ("id", "state", "source", "release", "corpus", "job", "pair_count", "created", "first_rated")
        fields = (*read_only_fields, *SETTINGS, "asked", "has_simulated_raters")

    def to_representation(self, instance: Study) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return shown if self.context["view"].member.is_researcher else shown | {"job": None}


class NewStudySerializer(serializers.ModelSerializer[Study]):
    release = serializers.PrimaryKeyRelatedField(queryset=Release.objects.published(), pk_field=id_field())
    snomed = serializers.PrimaryKeyRelatedField(
        queryset=Release.objects.published(), pk_field=id_field(), required=False
    )
    corpus = serializers.PrimaryKeyRelatedField(
        queryset=Corpus.objects.available(), pk_field=id_field(), required=False, allow_null=True
    )
    pairs_from = id_field(required=False, help_text="A study whose pairs are to be scored again.")
    options = SimilarityOptionsSerializer(required=False)

    class Meta:
        model = Study
        fields = (*SETTINGS, "source", "release", "snomed", "corpus", "pairs_from", "options")


class StudyRunSerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        fields = read_only_fields = (
            *("options", "model", "mention_run", "measures", "funnel", "note_types", "brackets", "compared"),
            "note_threshold",
        )


class StudyStateSerializer(Plain):
    state = serializers.ChoiceField(Study.State.values[1:])


class StudyRetrySerializer(Plain):
    lexical = serializers.BooleanField(default=False, help_text="Do without the language model.")


class StudyRaterSerializer(Plain):
    user = serializers.IntegerField(read_only=True, allow_null=True, help_text="Null for an imported rater.")
    name = serializers.CharField(read_only=True)
    rates = serializers.BooleanField()
    simulated = serializers.BooleanField(read_only=True)
    unblinded = serializers.DateTimeField(read_only=True, allow_null=True)
    assigned = serializers.IntegerField(read_only=True)
    answered = serializers.IntegerField(read_only=True)
    skipped = serializers.IntegerField(read_only=True)
    open = serializers.IntegerField(read_only=True)


class IdsField(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        super().__init__(r"^\d{1,18}(,\d{1,18})*$", **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return [int(part) for part in super().run_validation(data).split(",")]


class PairFilterSerializer(Plain):
    measure = serializers.ChoiceField(list(MEASURES), required=False, help_text="What `least` and `most` bound.")
    least = FiniteField(required=False)
    most = FiniteField(required=False)
    pool = serializers.ChoiceField(Pool.choices, required=False)
    outcome = serializers.ChoiceField(list(OUTCOMES), required=False)
    ids = IdsField(required=False, help_text="With commas between.")


class CodePairSerializer(Plain):
    code_a = code()
    code_b = code()


class NewPairsSerializer(Plain):
    pairs = CodePairSerializer(many=True, allow_empty=False)


class NamedPairSerializer(CodePairSerializer):
    label_a = serializers.CharField()
    label_b = serializers.CharField()


class CountedPairSerializer(NamedPairSerializer):
    id = serializers.IntegerField(source="pair")
    yes = serializers.IntegerField()
    maybe = serializers.IntegerField()
    no = serializers.IntegerField()
    ruling = serializers.ChoiceField(VERDICTS, allow_null=True)


class StudyPairSerializer(CountedPairSerializer):
    pool = serializers.ChoiceField(Pool.choices)
    bracket = serializers.CharField(allow_blank=True)
    found_by = serializers.CharField(allow_blank=True)
    verdict = serializers.ChoiceField(
        VERDICTS, allow_null=True, help_text="Maybe: similar, but only thanks to a maybe."
    )
    scores = serializers.SerializerMethodField()

    def get_scores(self, row: dict[str, Any]) -> dict[str, float | None]:
        return {name: value for name, value in row.items() if name in MEASURES}


class PairEvidenceSerializer(Plain):
    scores = serializers.DictField(child=serializers.FloatField(allow_null=True))
    context_words = serializers.ListField(help_text="Word stems, each with its share of the cosine.")
    mentions = serializers.ListField(child=serializers.IntegerField())
    shared_sentences = serializers.IntegerField()
    shared_notes = serializers.IntegerField()
    inclusion = serializers.ListField(
        child=serializers.FloatField(), help_text="Of the first concept's context in the second's, then the reverse."
    )
    shared_words = words()
    words_a = words()
    words_b = words()
    opposites = serializers.ListField()
    path = serializers.ListField(child=serializers.DictField(), allow_null=True)
    path_score = serializers.FloatField(allow_null=True)


class TwoCodesSerializer(Plain):
    a = code()
    b = code()


class StudyRatingSerializer(Plain):
    pair = serializers.IntegerField()
    rater = serializers.CharField()
    simulated = serializers.BooleanField()
    answer = serializers.ChoiceField(Answer.choices)
    comment = serializers.CharField(allow_blank=True)
    flagged = serializers.CharField(allow_blank=True)
    rated_at = serializers.DateTimeField()
    seconds = serializers.FloatField(allow_null=True)
    swapped = serializers.BooleanField(allow_null=True)
    path_shown = serializers.BooleanField(allow_null=True)


class RatingFilterSerializer(Plain):
    pair = id_field(required=False)
    rater = code(required=False)
    answer = serializers.ChoiceField(Answer.choices, required=False)


class DisputeSerializer(CountedPairSerializer):
    ruling_comment = serializers.CharField(allow_null=True)
    ruled_by = serializers.CharField(allow_null=True)
    ratings = StudyRatingSerializer(many=True)


class DisputeFilterSerializer(Plain):
    ruled = serializers.BooleanField(required=False, allow_null=True)


class RulingSerializer(Plain):
    answer = serializers.ChoiceField(VERDICTS, allow_null=True, help_text="Null withdraws the ruling.")
    comment = serializers.CharField(max_length=MAX_COMMENT, allow_blank=True, default="")


class ConceptGroupSerializer(Plain):
    id = serializers.IntegerField(read_only=True, allow_null=True, help_text="Null until someone saves it.")
    name = serializers.CharField(max_length=200)
    codes = serializers.ListField(child=code(), min_length=1, max_length=MAX_GROUP)
    merged = serializers.BooleanField(default=True, help_text="False keeps these concepts out of every group.")
    rests_on_maybe = serializers.BooleanField(read_only=True)
    unrated = serializers.IntegerField(read_only=True, help_text="Pairs within it that have no consensus.")
    rejected = serializers.IntegerField(read_only=True)


class MissingPairSerializer(NamedPairSerializer):
    missing = serializers.IntegerField(help_text="How many pairs that group or merge still needs.")
    waiting = serializers.BooleanField(help_text="Whether it is in the study already.")
