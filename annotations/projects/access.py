"""Who may open what. Every route under a project declares its roles through `requires` or `ProjectViewSet`."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from annotations.projects.models import Membership, Role, User

EVERYONE = tuple(Role)

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned everyone else away
    return request.user


def require_role(member: Membership, *roles: Role) -> None:
    if not member.has(*roles):
        raise PermissionDenied(f"This needs the {' or '.join(roles)} role. An owner of the project can give it to you.")


def admit(user: User, project_id: int, roles: Collection[Role]) -> Membership:
    """An outsider is told that the project does not exist; a member is told which role they lack."""
    member = get_object_or_404(Membership.objects.select_related("project"), user=user, project_id=project_id)
    member.user = user
    require_role(member, *roles)
    return member


def requires(*roles: Role) -> Callable[[View], View]:
    """Admit members who hold any of `roles`. The view gets their membership in place of `project_id`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            member = admit(signed_in(request), project_id, roles)
            request.member = member  # type: ignore[attr-defined]
            return view(request, member, **kwargs)

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only the site's administrator can do this.")
