"""Accounts: the first administrator, password links, deactivation and API tokens."""

from axes.utils import reset as unlock
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode
from knox.models import AuthToken

from annotations.projects import audit
from annotations.projects.access import require_administrator
from annotations.projects.models import User
from scoring.errors import InputError


def _setup_secret() -> str:
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    """The link that creates the first administrator, until there is one."""
    return None if User.objects.filter(is_superuser=True).exists() else reverse("setup", args=[_setup_secret()])


def check_setup_secret(secret: str) -> None:
    if not (setup_path() and constant_time_compare(secret, _setup_secret())):
        raise InputError("This link is wrong or has been used. If the administrator exists, sign in.")


@transaction.atomic
def create_administrator(secret: str, user: User) -> None:
    check_setup_secret(secret)
    user.is_superuser = user.is_staff = True
    user.save()
    audit.record(user, "created administrator", user.username)


def password_path(administrator: User, user: User) -> str:
    """A one-time link at which `user` chooses a new password, for sites that send no e-mail."""
    require_administrator(administrator)
    audit.record(administrator, "made password link", user.username)
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[key, default_token_generator.make_token(user)])


@transaction.atomic
def recover(user: User) -> None:
    """After a password reset: lift any lock-out, and revoke the tokens that someone else may have made."""
    unlock(username=user.username)
    AuthToken.objects.filter(user=user).delete()
    audit.record(user, "reset password", user.username)


@transaction.atomic
def set_active(administrator: User, user: User, active: bool) -> None:
    """Deactivating ends a person's sessions and tokens at once, and keeps their work."""
    require_administrator(administrator)
    if user == administrator:
        raise InputError("You cannot deactivate yourself.")
    user.is_active = active
    user.save(update_fields=["is_active"])
    if not active:
        AuthToken.objects.filter(user=user).delete()
    audit.record(administrator, "reactivated person" if active else "deactivated person", user.username)


@transaction.atomic
def create_token(user: User) -> tuple[AuthToken, str]:
    """The stored token, which holds only a hash, and the secret to show once."""
    token, secret = AuthToken.objects.create(user)
    audit.record(user, "created token", token.token_key[:6])
    return token, secret


@transaction.atomic
def revoke_token(user: User, token: AuthToken) -> None:
    audit.record(user, "revoked token", token.token_key[:6])
    token.delete()
