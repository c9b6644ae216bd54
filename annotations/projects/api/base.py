"""The base of every endpoint under a project."""

from collections.abc import Sequence
from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import GenericViewSet

from annotations.projects.access import admit, signed_in
from annotations.projects.models import Membership, Role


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
