from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotations.mappings import visibility
from annotations.mappings.models import Map
from annotations.projects.api.base import ProjectViewSet
from annotations.projects.models import Role


class PagingViewSet(ProjectViewSet):
    def paged(self, rows: Any, serializer: type[BaseSerializer[Any]] | None = None) -> Response:
        """A page of `rows`, which are sent as they are unless a `serializer` is given."""
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(serializer(page, many=True).data if serializer else page)


class MapPartViewSet(PagingViewSet):
    """The base of the endpoints under one map."""

    roles: Sequence[Role] = visibility.MAPPERS

    @cached_property
    def map(self) -> Map:
        return get_object_or_404(visibility.maps(self.member), pk=self.kwargs["map_id"])
