from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotations.corpora.reading import Row
from annotations.projects.api.base import ProjectViewSet
from annotations.projects.models import Role
from annotations.projects.pages.listing import FrameRows, Listing


def list_parameters(sorts: Sequence[str], *more: OpenApiParameter) -> list[OpenApiParameter]:
    orders = [sign + name for name in sorts for sign in ("", "-")]
    return [OpenApiParameter("q", description="Words to search for."), OpenApiParameter("sort", enum=orders), *more]


class ResearcherViewSet(ProjectViewSet):
    roles = (Role.RESEARCHER,)

    def paged(
        self,
        listed: Listing[pl.DataFrame],
        serializer: type[Serializer[Any]],
        fill: Callable[[list[Row]], list[Row]] = list,
    ) -> Response:
        """A page of a frame. `fill` adds to the rows of that page alone."""
        page: Any = self.paginate_queryset(FrameRows(listed.rows))  # type: ignore[arg-type]
        return self.get_paginated_response(serializer(fill(page), many=True).data)
