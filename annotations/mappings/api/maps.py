"""Maps, how they stand, and their downloads."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.jobs.api import JobSerializer
from annotations.mappings import exchange, figures, maps, visibility
from annotations.mappings.models import Map, Review, Version, WordVectors
from annotations.projects.api.base import ProjectViewSet, id_field, validated
from annotations.projects.api.downloads import download, download_schema
from annotations.projects.models import Membership, User
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.errors import InputError
from scoring.io.maps import EXPORTS
from scoring.mapping.options import MAX_TOP
from scoring.mapping.suggestions import RANKERS


def chosen(rows: QuerySet[Any], pk: int) -> Any:
    """The row that a request's body names."""
    if (row := rows.filter(pk=pk).first()) is None:
        raise InputError(f"There is no {rows.model._meta.verbose_name} {pk} to choose.")
    return row


class MapSerializer(serializers.ModelSerializer[Map]):
    job = JobSerializer(read_only=True, allow_null=True)
    is_ready = serializers.BooleanField(read_only=True)

    class Meta:
        model = Map
        fields = read_only_fields = (
            *("id", "title", "description", "license", "source", "target", "include", "roots", "review"),
            *("options", "word_vectors", "job", "is_ready", "revision", "created"),
        )


class NewMapSerializer(serializers.Serializer[Any]):
    source = id_field(help_text="A release.")  # type: ignore[assignment]
    target = id_field(help_text="A release.")
    title = serializers.CharField(max_length=200, required=False)
    include = serializers.ListField(child=serializers.CharField(max_length=40), max_length=20, required=False)
    roots = serializers.ListField(
        child=serializers.CharField(max_length=MAX_CODE_LENGTH), max_length=100, required=False
    )
    review = serializers.ChoiceField(Review.choices, required=False)
    method = serializers.ChoiceField(list(RANKERS), required=False)
    top = serializers.IntegerField(min_value=1, max_value=MAX_TOP, required=False)
    mmr_lambda = serializers.FloatField(min_value=0, max_value=1, required=False)
    lexical = serializers.BooleanField(required=False)
    residuals = serializers.BooleanField(required=False)
    word_vectors = id_field(required=False)
    learn_from = serializers.ListField(child=id_field(), max_length=20, required=False, help_text="Other maps.")


class MapChangeSerializer(serializers.ModelSerializer[Map]):
    residuals = serializers.BooleanField(required=False)

    class Meta:
        model = Map
        fields = ["title", "description", "license", "review", "residuals"]


class SuggestAgainSerializer(serializers.Serializer[Any]):
    lexical = serializers.BooleanField(required=False, help_text="Whether to do without the embedding model.")


class SourceQuerySerializer(serializers.Serializer[Any]):
    source = id_field()  # type: ignore[assignment]


class ItemGroupSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    items = serializers.IntegerField()
    default = serializers.BooleanField()


class AssignmentSerializer(serializers.Serializer[Any]):
    section = serializers.CharField(max_length=200, allow_blank=True, trim_whitespace=False)
    curator = id_field(allow_null=True, help_text="A user, or null for nobody.")


class MapExportQuerySerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(EXPORTS), default="sssom")
    proposed = serializers.BooleanField(default=False)


class WordVectorsSerializer(serializers.ModelSerializer[WordVectors]):
    class Meta:
        model = WordVectors
        fields = ["id", "title"]


def map_download(request: Request, member: Membership, map: Map, version: Version | None = None) -> HttpResponseBase:
    asked = validated(MapExportQuerySerializer, request.query_params)
    uri, export = request.build_absolute_uri(map.get_absolute_url()), EXPORTS[asked["format"]]
    content = exchange.export(map, asked["format"], uri, version, proposed=asked["proposed"])
    title = f"{map} v{version.number}" if version else f"{map} draft"
    return download(member, title, export.suffix.removeprefix("."), content, export.media_type)


class Maps(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Maps from one release to another. Poll a new map until it `is_ready`."""

    roles = visibility.MAPPERS
    queryset = Map.objects.none()
    serializer_class = MapSerializer
    lookup_url_kwarg = "map_id"
    search_fields = ["title"]
    filterset_fields = ["review"]

    def get_queryset(self) -> QuerySet[Map]:
        return visibility.maps(self.member)

    @extend_schema(request=NewMapSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        asked = validated(NewMapSerializer, request.data)
        asked |= {side: chosen(Release.objects.published(), asked[side]) for side in ("source", "target")}
        asked["learn_from"] = [chosen(self.get_queryset(), pk) for pk in asked.get("learn_from", ())]
        if "word_vectors" in asked:
            asked["word_vectors"] = chosen(self.member.project.word_vectors.all(), asked["word_vectors"])
        return Response(MapSerializer(maps.create_map(self.member, **asked)).data, 201)

    @extend_schema(request=MapChangeSerializer)
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        asked = validated(MapChangeSerializer, request.data, partial=True)
        return Response(MapSerializer(maps.change_map(self.member, self.get_object(), **asked)).data)

    def perform_destroy(self, instance: Map) -> None:
        maps.remove_map(self.member, instance)

    @extend_schema(parameters=[SourceQuerySerializer], responses=ItemGroupSerializer(many=True))
    @action(["GET"], detail=False, url_path="item-groups", filter_backends=[], pagination_class=None)
    def item_groups(self, request: Request, **kwargs: Any) -> Response:
        """The groups of a source's items that a new map can `include`."""
        source = chosen(Release.objects.published(), validated(SourceQuerySerializer, request.query_params)["source"])
        groups = [vars(group) | {"items": len(group.codes)} for group in maps.item_groups(source)]
        return Response(ItemGroupSerializer(groups, many=True).data)

    @extend_schema(request=SuggestAgainSerializer)
    @action(["POST"], detail=True)
    def suggest(self, request: Request, **kwargs: Any) -> Response:
        """Make the suggestions again, as after a failure."""
        asked = validated(SuggestAgainSerializer, request.data)
        return Response(MapSerializer(maps.suggest_again(self.member, self.get_object(), **asked)).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def dashboard(self, request: Request, **kwargs: Any) -> Response:
        """Progress by section, how the suggestions did, the targets reached, and blind curators' agreement."""
        map = self.get_object()
        progress = {"counts": visibility.counts(self.member, map), "sections": figures.sections(self.member, map)}
        return Response(progress | asdict(figures.figures(map)))

    @extend_schema(request=AssignmentSerializer, responses={204: None})
    @action(["POST"], detail=True)
    def assign(self, request: Request, **kwargs: Any) -> Response:
        """Assign a section to a curator."""
        asked = validated(AssignmentSerializer, request.data)
        people = User.objects.filter(memberships__project=self.member.project)
        curator = None if asked["curator"] is None else chosen(people, asked["curator"])
        maps.assign(self.member, self.get_object(), asked["section"], curator)
        return Response(status=204)

    @download_schema(OpenApiParameter("proposed", bool, description="Add what awaits review."), formats=list(EXPORTS))
    @action(["GET"], detail=True)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The working copy's approved links."""
        return map_download(request, self.member, self.get_object())


class WordVectorFiles(mixins.ListModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """The word2vec files that the paper's method can use. Load one as an import of the kind `word-vectors`."""

    roles = visibility.MAPPERS
    queryset = WordVectors.objects.none()
    serializer_class = WordVectorsSerializer
    lookup_url_kwarg = "vectors_id"
    search_fields = ["title"]

    def get_queryset(self) -> QuerySet[WordVectors]:
        return self.member.project.word_vectors.all()

    def perform_destroy(self, instance: WordVectors) -> None:
        maps.remove_word_vectors(self.member, instance)
