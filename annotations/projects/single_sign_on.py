"""OpenID Connect. The provider says who someone is; only an invitation lets them into a project."""

from typing import Any

from django.db.models import QuerySet
from django.utils.text import slugify
from mozilla_django_oidc.auth import OIDCAuthenticationBackend

from annotations.projects import audit
from annotations.projects.models import User


class Backend(OIDCAuthenticationBackend):  # type: ignore[misc]
    """Knows people by the provider's subject id, since an e-mail address can be changed or given to someone else."""

    def verify_claims(self, claims: dict[str, Any]) -> bool:
        return bool(claims.get("sub"))

    def filter_users_by_claims(self, claims: dict[str, Any]) -> QuerySet[User]:
        return User.objects.filter(sso_subject=claims["sub"])

    def create_user(self, claims: dict[str, Any]) -> User:
        email = claims.get("email", "")
        stem = slugify(claims.get("preferred_username") or email.partition("@")[0])[:100] or "person"
        username, suffix = stem, 1
        while User.objects.filter(username__iexact=username).exists():
            suffix += 1
            username = f"{stem}{suffix}"
        user = User.objects.create_user(username, email, name=claims.get("name", "")[:150], sso_subject=claims["sub"])
        audit.record(user, "created account", username, through="single sign-on")
        return user

    def get_user(self, user_id: int) -> User | None:
        return User.objects.filter(pk=user_id, is_active=True).first()
