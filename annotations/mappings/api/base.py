from collections.abc import Sequence
from functools import cached_property

from django.shortcuts import get_object_or_404

from annotations.mappings import visibility
from annotations.mappings.models import Map
from annotations.projects.api.base import ProjectViewSet
from annotations.projects.models import Role


class MapPartViewSet(ProjectViewSet):
    """The base of the endpoints under one map."""

    roles: Sequence[Role] = visibility.MAPPERS

    @cached_property
    def map(self) -> Map:
        return get_object_or_404(visibility.maps(self.member), pk=self.kwargs["map_id"])
