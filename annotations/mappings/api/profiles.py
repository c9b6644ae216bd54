"""Answer scales, sets of assessments and residents' profiles."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.jobs.api import JobSerializer
from annotations.mappings import classifications, profiles
from annotations.mappings.api.base import MapPartViewSet
from annotations.mappings.api.maps import chosen
from annotations.mappings.models import AssessmentSet, Classification
from annotations.projects.api.base import ProjectViewSet, id_field, validated
from annotations.projects.api.downloads import download, download_schema, table_download
from annotations.projects.models import Role
from annotations.terminologies.models import MAX_CODE_LENGTH
from scoring.io.export import WORKBOOK_TYPE, workbook
from scoring.mapping.answers import QUALIFIERS, Finding, Rule

MAX_RULES = 500


class AnswerRuleSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(max_length=100, help_text="Its code, or the low end of a range of numbers.")
    up_to = serializers.CharField(max_length=100, default="", allow_blank=True)
    finding = serializers.ChoiceField([finding.value for finding in Finding])
    qualifier = serializers.ChoiceField(list(QUALIFIERS.items()), default=None, allow_null=True)


class ClassificationSerializer(serializers.Serializer[Any]):
    scale = serializers.CharField(max_length=32, default="", allow_blank=True, help_text="A scale's key, or…")
    item = serializers.CharField(max_length=MAX_CODE_LENGTH, default="", allow_blank=True, help_text="…an item's code.")
    version = id_field(min_value=0, help_text="The classification that you saw, or 0. The response has the new one.")
    rules = serializers.ListField(child=AnswerRuleSerializer(), max_length=MAX_RULES)


class AnswerScaleSerializer(serializers.Serializer[Any]):
    scale = serializers.DictField(help_text="Its key, answers, items and, for a number, bounds.")
    used = serializers.ListField(child=serializers.CharField(), help_text="The items that can enter a profile.")
    rules = AnswerRuleSerializer(many=True)
    overrides = serializers.DictField(help_text="Rules by item.")
    versions = serializers.DictField(help_text="By item, and under an empty key for the scale.")


class AssessmentSetSerializer(serializers.ModelSerializer[AssessmentSet]):
    version = serializers.SerializerMethodField(help_text="The number of the version that its profiles come from.")

    class Meta:
        model = AssessmentSet
        fields = ["id", "title", "map", "resident_count", "assessment_count", "created", "version"]

    @extend_schema_field(serializers.IntegerField(allow_null=True))
    def get_version(self, assessments: Any) -> Any:
        return assessments.built_from


class BuildProfilesSerializer(serializers.Serializer[Any]):
    version = id_field(required=False, help_text="The id of a published version. By default, the latest.")


class ResidentSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    resident = serializers.CharField()
    assessment = serializers.CharField(allow_blank=True)
    categories = serializers.IntegerField(help_text="With a recorded problem.")
    problem = serializers.IntegerField()
    no_problem = serializers.IntegerField()
    unknown = serializers.IntegerField()


class UnusedItemSerializer(serializers.Serializer[Any]):
    item = serializers.CharField()
    item_label = serializers.CharField(allow_blank=True)
    reason = serializers.CharField()
    answers = serializers.IntegerField()


class Scales(MapPartViewSet):
    """The answer scales of a map's items, and what each answer means."""

    action_roles = {"create": [Role.CURATOR]}
    queryset = Classification.objects.none()
    serializer_class = AnswerScaleSerializer
    filter_backends = []

    def list(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of([asdict(each) for each in classifications.scales_of(self.map)])

    @extend_schema(request=ClassificationSerializer, responses=ClassificationSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Classify the answers of a scale, or of one item."""
        asked = validated(ClassificationSerializer, request.data)
        rules = [Rule(**rule | {"finding": Finding(rule["finding"])}) for rule in asked.pop("rules")]
        saved = classifications.classify(self.member, self.map, rules, **asked)
        return Response(ClassificationSerializer(vars(saved) | {"version": saved.pk}).data, 201)


class AssessmentSets(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Sets of assessments, loaded as imports of the kind `assessments`. Each look at their profiles is audited."""

    roles = [Role.RESEARCHER]
    action_roles = {"list": profiles.LISTERS, "retrieve": profiles.LISTERS, "destroy": [Role.OWNER]}
    queryset = AssessmentSet.objects.none()
    serializer_class = AssessmentSetSerializer
    lookup_url_kwarg = "set_id"
    search_fields = ["title"]

    def get_queryset(self) -> QuerySet[AssessmentSet]:
        return profiles.assessment_sets(self.member)

    def perform_destroy(self, instance: AssessmentSet) -> None:
        profiles.delete_assessments(self.member, instance)

    @extend_schema(request=BuildProfilesSerializer, responses={202: JobSerializer})
    @action(["POST"], detail=True)
    def build(self, request: Request, **kwargs: Any) -> Response:
        """Build the profiles from a published version, with the answers as they are classified now."""
        assessments, asked = self.get_object(), validated(BuildProfilesSerializer, request.data)
        version = chosen(assessments.map.versions.all(), asked["version"]) if asked else None
        return Response(JobSerializer(profiles.start_profiles(self.member, assessments, version).job).data, 202)

    @extend_schema(responses=ResidentSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[])
    def residents(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(profiles.residents(self.member, self.get_object()))

    @extend_schema(responses=OpenApiTypes.OBJECT, operation_id="assessments_profile_retrieve")
    @action(["GET"], detail=True, url_path="residents/<int:number>")
    def profile(self, request: Request, number: int, **kwargs: Any) -> Response:
        """One assessment's categories with a recorded problem, each traced to its items and answers."""
        return Response(profiles.open_profile(self.member, self.get_object(), number))

    @download_schema()
    @action(["GET"], detail=True, url_path="residents/<int:number>/export")
    def export_profile(self, request: Request, number: int, **kwargs: Any) -> HttpResponseBase:
        """One assessment's profile, with a row for each answer behind it."""
        assessments = self.get_object()
        table, file_format = profiles.traced_profile(assessments, number), request.query_params.get("format", "csv")
        return table_download(self.member, f"{assessments} profile {number}", table, file_format)

    @extend_schema(responses=UnusedItemSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[])
    def unused(self, request: Request, **kwargs: Any) -> Response:
        """The items that could not be used, and why."""
        return self.page_of(profiles.unused_items(self.get_object()))

    @download_schema()
    @action(["GET"], detail=True)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """Every profile, with its answers. The workbook adds a row for each answer, and the items not used."""
        assessments, file_format = self.get_object(), request.query_params.get("format", "csv")
        title, everything = f"{assessments} profiles", profiles.all_profiles(assessments)
        if file_format == "xlsx":
            return download(self.member, title, "xlsx", workbook(everything.sheets()), WORKBOOK_TYPE)
        return table_download(self.member, title, everything.table(), file_format)
