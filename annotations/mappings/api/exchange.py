"""Published versions, imported files and upgrades."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.jobs.api import JobSerializer
from annotations.mappings import differences, exchange, upgrades
from annotations.mappings.api.base import MapPartViewSet
from annotations.mappings.api.curating import MapStepSerializer
from annotations.mappings.api.maps import chosen, map_download
from annotations.mappings.models import MapImport, Upgrade, Version
from annotations.projects.api.base import id_field, validated
from annotations.projects.api.downloads import download_schema
from annotations.projects.models import Role
from annotations.terminologies.models import Release
from scoring.io.maps import EXPORTS
from scoring.mapping.upgrade import ChangeKind, Side


class MapVersionSerializer(serializers.ModelSerializer[Version]):
    user = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Version
        fields = ["id", "number", "note", "time", "user", "link_count", "source", "target"]
        read_only_fields = ["number", "time", "link_count", "source", "target"]


class MapFileSerializer(serializers.ModelSerializer[MapImport]):
    class Meta:
        model = MapImport
        fields = ["id", "title", "created"]


class MapDifferenceSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    outcome = serializers.ChoiceField(differences.Outcome.choices)
    now = serializers.CharField(allow_blank=True)
    in_file = serializers.CharField()


class ApplyMapFileSerializer(serializers.Serializer[Any]):
    revision = id_field(min_value=0, help_text="Of the map, when you saw the difference.")
    overwrite = serializers.BooleanField(default=False, help_text="Also replace the decisions that differ.")


class AppliedMapFileSerializer(serializers.Serializer[Any]):
    step = MapStepSerializer(allow_null=True, help_text="Null if nothing changed.")


class MapUpgradeSerializer(serializers.ModelSerializer[Upgrade]):
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Upgrade
        fields = read_only_fields = ("id", "side", "old", "new", "job", "counts", "created", "applied")


class NewMapUpgradeSerializer(serializers.Serializer[Any]):
    side = serializers.ChoiceField([side.value for side in Side])
    release = id_field()


class ReleaseChangeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    kind = serializers.ChoiceField([kind.value for kind in ChangeKind])
    old_label = serializers.CharField(allow_blank=True)
    new_label = serializers.CharField(allow_blank=True)
    differences = serializers.ListField(child=serializers.DictField())
    items = serializers.ListField(child=serializers.CharField(), help_text="Whose decisions it puts in question.")
    replacements = serializers.ListField(child=serializers.DictField())


class Versions(mixins.ListModelMixin, mixins.RetrieveModelMixin, MapPartViewSet):
    """A map's published versions, which never change."""

    action_roles = {"create": [Role.CURATOR]}
    queryset = Version.objects.none()
    serializer_class = MapVersionSerializer
    lookup_field = "number"
    search_fields = ["note"]

    def get_queryset(self) -> QuerySet[Version]:
        return self.map.versions.select_related("user").defer("links")

    def create(self, request: Request, **kwargs: Any) -> Response:
        """Publish the approved links."""
        version = exchange.publish(self.member, self.map, **validated(MapVersionSerializer, request.data))
        return Response(MapVersionSerializer(version).data, 201)

    @download_schema(formats=list(EXPORTS))
    @action(["GET"], detail=True)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        return map_download(request, self.member, self.map, self.get_object())


class Files(mixins.ListModelMixin, MapPartViewSet):
    """Map files that have been read, as imports of the kind `map`. One changes nothing until it is applied."""

    roles = [Role.CURATOR]
    queryset = MapImport.objects.none()
    serializer_class = MapFileSerializer
    lookup_url_kwarg = "file_id"
    search_fields = ["title"]

    def get_queryset(self) -> QuerySet[MapImport]:
        return self.map.imports.defer("links")

    @extend_schema(responses=MapDifferenceSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[])
    def difference(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(differences.comparison(self.get_object()).rows)

    @extend_schema(request=ApplyMapFileSerializer, responses=AppliedMapFileSerializer)
    @action(["POST"], detail=True)
    def apply(self, request: Request, **kwargs: Any) -> Response:
        """One step takes up to 5,000 items. For a larger file, repeat this until `step` is null."""
        step = differences.apply_file(self.member, self.get_object(), **validated(ApplyMapFileSerializer, request.data))
        return Response(AppliedMapFileSerializer({"step": step}).data)


class Upgrades(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, MapPartViewSet):
    """Moves to another release. Creating one makes a preview; nothing changes until it is applied."""

    queryset = Upgrade.objects.none()
    serializer_class = MapUpgradeSerializer
    lookup_url_kwarg = "upgrade_id"
    filterset_fields = ["side"]

    def get_queryset(self) -> QuerySet[Upgrade]:
        return self.map.upgrades.select_related("job").defer("changes")

    @extend_schema(request=NewMapUpgradeSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        asked = validated(NewMapUpgradeSerializer, request.data)
        release = chosen(Release.objects.published(), asked["release"])
        upgrade = upgrades.start_upgrade(self.member, self.map, asked["side"], release)
        return Response(MapUpgradeSerializer(upgrade).data, 201)

    def perform_destroy(self, instance: Upgrade) -> None:
        upgrades.discard_upgrade(self.member, instance)

    @extend_schema(responses=ReleaseChangeSerializer(many=True))
    @action(["GET"], detail=True, filter_backends=[])
    def changes(self, request: Request, **kwargs: Any) -> Response:
        """What was retired, reworded or added."""
        return self.page_of(self.get_object().changes)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def apply(self, request: Request, **kwargs: Any) -> Response:
        return Response(MapUpgradeSerializer(upgrades.apply_upgrade(self.member, self.get_object())).data)
