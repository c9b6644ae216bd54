from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.projects.access import EVERYONE
from annotations.projects.api.base import ProjectViewSet, validated
from annotations.terminologies import browsing, services
from annotations.terminologies.api import serializers
from annotations.terminologies.models import Concept, Release
from annotations.terminologies.search import search
from scoring.terminology.paths import shortest_path


class Releases(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """The site's terminologies. Load one through `imports`. A code goes in the query, since it may hold a slash."""

    roles = EVERYONE
    action_roles = {"destroy": services.LOADERS}
    queryset = Release.objects.published()
    lookup_url_kwarg = "release_id"
    serializer_class = serializers.ReleaseSerializer
    filterset_fields = ["format", "prefix"]
    search_fields = ["title", "version"]

    def perform_destroy(self, instance: Release) -> None:
        services.delete_release(self.member, instance)

    def _asked(self) -> tuple[Release, Concept]:
        release = self.get_object()
        code = validated(serializers.ConceptQuerySerializer, self.request.query_params)["code"]
        return release, browsing.get_concept(release, code)

    @extend_schema(
        parameters=[serializers.ConceptSearchQuerySerializer], responses=serializers.ConceptHitSerializer(many=True)
    )
    @action(["GET"], detail=True, filter_backends=[], pagination_class=None)
    def search(self, request: Request, **kwargs: Any) -> Response:
        """By code, name or synonym, in any word order, and in spite of typos and accents. The best come first."""
        asked = validated(serializers.ConceptSearchQuerySerializer, request.query_params)
        hits = search(self.get_object(), asked["q"], asked["limit"])
        return Response(serializers.ConceptHitSerializer(hits, many=True).data)

    @extend_schema(parameters=[serializers.ConceptQuerySerializer], responses=serializers.ConceptSerializer)
    @action(["GET"], detail=True, filter_backends=[])
    def concept(self, request: Request, **kwargs: Any) -> Response:
        """One concept."""
        return Response(serializers.ConceptSerializer(self._asked()[1]).data)

    @extend_schema(
        parameters=[serializers.ChildrenQuerySerializer], responses=serializers.ConceptBriefSerializer(many=True)
    )
    @action(["GET"], detail=True, filter_backends=[])
    def children(self, request: Request, **kwargs: Any) -> Response:
        """One level of the tree."""
        release = self.get_object()
        page: Any
        if code := validated(serializers.ChildrenQuerySerializer, request.query_params)["code"]:
            codes: Any = browsing.get_concept(release, code).children
            page = browsing.in_order(release, self.paginate_queryset(codes) or [])
        else:
            page = self.paginate_queryset(browsing.tops(release))
        return self.get_paginated_response(serializers.ConceptBriefSerializer(page, many=True).data)

    @extend_schema(parameters=[serializers.ConceptQuerySerializer], responses=serializers.ConceptAncestorsSerializer)
    @action(["GET"], detail=True, filter_backends=[])
    def ancestors(self, request: Request, **kwargs: Any) -> Response:
        """Everything above a concept."""
        ancestry = browsing.ancestry(*self._asked())
        found = {"route": browsing.route_from_top(ancestry), "ancestors": ancestry[1:]}
        return Response(serializers.ConceptAncestorsSerializer(found).data)

    @extend_schema(parameters=[serializers.ConceptPairQuerySerializer], responses=serializers.ConceptPathSerializer)
    @action(["GET"], detail=True, filter_backends=[])
    def path(self, request: Request, **kwargs: Any) -> Response:
        """A shortest path between two concepts, over every kind of relation."""
        asked = validated(serializers.ConceptPairQuerySerializer, request.query_params)
        steps = shortest_path(self.get_object().terminology(), asked["a"], asked["b"])
        return Response(serializers.ConceptPathSerializer({"steps": steps}).data)


class Concepts(mixins.ListModelMixin, ProjectViewSet):
    """Every concept of a release, in code order."""

    roles = EVERYONE
    queryset = Concept.objects.none()
    serializer_class = serializers.ConceptSerializer
    filterset_fields = ["active", "tag"]
    search_fields = ["code", "label"]

    def get_queryset(self) -> QuerySet[Concept]:
        return get_object_or_404(Release.objects.published(), pk=self.kwargs["release_id"]).concepts.order_by("code")
