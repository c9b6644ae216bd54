from typing import Any

from django.conf import settings
from django.http import HttpRequest

from annotations.projects.models import Role


def site(request: HttpRequest) -> dict[str, Any]:
    """What every template may use: `member` and `project` on a project's pages, and how the site is set up."""
    member = getattr(request, "member", None)
    return {
        "member": member,
        "project": member and member.project,
        "demo_roles": Role.values if settings.DEMO else [],
        "has_email": bool(settings.EMAIL_HOST),
        "has_sso": bool(settings.OIDC_RP_CLIENT_ID),
    }
