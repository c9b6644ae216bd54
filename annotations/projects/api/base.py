"""The base of every endpoint under a project."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, IntegerField
from rest_framework.viewsets import GenericViewSet

from annotations.projects.access import admit, signed_in
from annotations.projects.models import Membership, Role
from annotations.projects.pages.listing import FrameRows


def id_field(min_value: int = 1, max_value: int = 2**63 - 1, **options: Any) -> IntegerField:
    """A row's id, within what a database can look for."""
    return IntegerField(min_value=min_value, max_value=max_value, **options)


def validated(serializer: type[BaseSerializer[Any]], data: Any, **options: Any) -> Any:
    """The checked values of a request's body or query string."""
    bound = serializer(data=data, **options)
    bound.is_valid(raise_exception=True)
    return bound.validated_data


class ProjectViewSet(GenericViewSet[Any]):
    """Admits members who hold one of `roles`, or of `action_roles` for the actions named there.

    `get_queryset` must start from `self.member.project`. Set `queryset = Model.objects.none()` for the schema.
    """

    roles: Sequence[Role] = ()
    action_roles: dict[str, Sequence[Role]] = {}
    lookup_value_converter = "int"
    member: Membership

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        roles = self.action_roles.get(self.action, self.roles)
        self.member = admit(signed_in(request), self.kwargs["project_id"], roles)

    def page_of(
        self,
        rows: Sequence[Any] | QuerySet[Any] | pl.DataFrame,
        serializer: type[BaseSerializer[Any]] | None = None,
        fill: Callable[[list[Any]], list[Any]] = list,
    ) -> Response:
        """One page of any rows. `fill` adds to that page alone; without a `serializer`, rows are sent as they are."""
        listed: Any = FrameRows(rows) if isinstance(rows, pl.DataFrame) else rows
        page = fill(list(self.paginate_queryset(listed) or []))
        return self.get_paginated_response(serializer(page, many=True).data if serializer else page)
