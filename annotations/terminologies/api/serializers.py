from typing import Any

from rest_framework import serializers

from annotations.terminologies.models import MAX_CODE_LENGTH, Concept, Release
from annotations.terminologies.search import MAX_HITS
from scoring.terminology import EdgeKind

KINDS = [kind.value for kind in EdgeKind]


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


def _records(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(child=serializers.CharField()), help_text=help_text)


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    class Meta:
        model = Release
        fields = read_only_fields = (
            *("id", "title", "version", "format", "prefix", "system", "checksum", "published"),
            *("concept_count", "retired_count", "name_count", "definition_count", "relation_count"),
        )


class ConceptBriefSerializer(serializers.ModelSerializer[Concept]):
    child_count = serializers.IntegerField()

    class Meta:
        model = Concept
        fields: tuple[str, ...] = ("code", "label", "tag", "active", "child_count")


class ConceptSerializer(ConceptBriefSerializer):
    preferred = _texts()
    synonyms = _texts()
    related_names = _texts()
    definitions = _texts()
    inclusions = _texts()
    exclusions = _texts()
    xrefs = _texts()
    group = serializers.CharField()
    vocabulary = serializers.CharField(source="source")
    section = serializers.CharField()
    wording = serializers.CharField()
    residual = serializers.BooleanField()
    frequency = serializers.FloatField(allow_null=True)
    answers = _records("Each has `code` and `text`.")
    properties = _records("Each has `name` and `value`.")
    parents = _records("Each has `code` and `label`.")
    attributes = _records("Each has `type`, `kind`, `code` and `label`.")
    history = _records("What became of it. Each has `type`, `code` and `label`.")
    predecessors = _records("The retired concepts that point to it. Each has `type`, `code` and `label`.")

    class Meta:
        model = Concept
        fields = (
            *ConceptBriefSerializer.Meta.fields,
            *("preferred", "synonyms", "related_names", "definitions", "inclusions", "exclusions", "xrefs"),
            *("group", "vocabulary", "section", "wording", "residual", "frequency", "answers", "properties"),
            *("parents", "attributes", "history", "predecessors"),
        )


class ConceptHitSerializer(serializers.Serializer[Any]):
    concept = ConceptBriefSerializer()
    matched = serializers.CharField(help_text="The name that matched, or the code.")


class ConceptAncestorsSerializer(serializers.Serializer[Any]):
    route = ConceptBriefSerializer(many=True, help_text="A shortest way down the tree, ending with the concept.")
    ancestors = ConceptBriefSerializer(many=True, help_text="All of them, the nearest first.")


class ConceptStepSerializer(serializers.Serializer[Any]):
    start = serializers.CharField()
    end = serializers.CharField()
    type = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    forward = serializers.BooleanField(help_text="Whether it reads “start type end”, and not “end type start”.")


class ConceptPathSerializer(serializers.Serializer[Any]):
    steps = ConceptStepSerializer(many=True, allow_null=True, help_text="Null if nothing joins the two.")


class ConceptQuerySerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=MAX_CODE_LENGTH)


class ChildrenQuerySerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=MAX_CODE_LENGTH, default="", help_text="Without it, the top concepts.")


class ConceptSearchQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(allow_blank=True, default="")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_HITS, default=20)


class ConceptPairQuerySerializer(serializers.Serializer[Any]):
    a = serializers.CharField(max_length=MAX_CODE_LENGTH)
    b = serializers.CharField(max_length=MAX_CODE_LENGTH)
