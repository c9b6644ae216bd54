from collections.abc import Sequence

from drf_spectacular.utils import OpenApiParameter

from annotations.projects.api.base import ProjectViewSet
from annotations.projects.models import Role


def sort_parameter(sorts: Sequence[str]) -> OpenApiParameter:
    return OpenApiParameter("sort", enum=[sign + name for name in sorts for sign in ("", "-")])


def list_parameters(sorts: Sequence[str], *more: OpenApiParameter) -> list[OpenApiParameter]:
    return [OpenApiParameter("q", description="Words to search for."), sort_parameter(sorts), *more]


class ResearcherViewSet(ProjectViewSet):
    roles = (Role.RESEARCHER,)
