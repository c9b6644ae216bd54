"""What owners and administrators do with projects and the people in them."""

import hashlib
import logging
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.mail import send_mail
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Invitation, Membership, Project, Role, User
from scoring.errors import InputError

logger = logging.getLogger(__name__)

INVITATION_LIFE = timedelta(days=14)


@transaction.atomic
def create_project(user: User, name: str, description: str = "") -> Membership:
    """Its founder can do everything but rate, since a physician is blinded to the scores."""
    if not user.may_create_projects:
        raise PermissionDenied("Researchers, curators and owners can create projects.")
    project = Project.objects.create(name=name, description=description)
    member = Membership.objects.create(project=project, user=user, is_owner=True, is_researcher=True, is_curator=True)
    audit.record(member, "created project", project)
    return member


@transaction.atomic
def change_project(owner: Membership, name: str, description: str = "") -> Project:
    project = owner.project
    project.name, project.description = name, description
    project.save()
    audit.record(owner, "changed project", project)
    return project


@transaction.atomic
def set_roles(owner: Membership, user: User, roles: Iterable[str]) -> Membership:
    """Add someone to the project or change their roles. With no roles they leave it, and their work stays."""
    project = Project.objects.select_for_update().get(pk=owner.project_id)
    member, _ = Membership.objects.get_or_create(project=project, user=user)
    member.roles = [Role(role) for role in roles]
    member.save()
    if not project.memberships.holding(Role.OWNER).exists():
        raise InputError("A project needs an owner. Make someone else an owner first.")
    audit.record(owner, "changed roles" if member.roles else "removed person", user.username, roles=member.roles)
    if not member.roles:
        member.delete()
    return member


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def invite(
    request: HttpRequest, owner: Membership, roles: Iterable[str], email: str = ""
) -> tuple[Invitation, str, bool]:
    """The invitation, its link, which cannot be shown again, and whether the link was sent by e-mail."""
    secret = secrets.token_urlsafe(24)
    with transaction.atomic():
        invitation = Invitation.objects.create(
            project=owner.project,
            digest=_digest(secret),
            roles=sorted(roles),
            email=email,
            invited_by=owner.user,
            expires=timezone.now() + INVITATION_LIFE,
        )
        audit.record(owner, "invited person", email or "by link", roles=invitation.roles)
    link = request.build_absolute_uri(reverse("projects:join", args=[secret]))
    text = f"{owner.user} invites you to “{owner.project}”. This link works once, for 14 days:\n\n{link}\n"
    sent = 0
    if email and settings.EMAIL_HOST:
        try:
            sent = send_mail("Your invitation to simweb", text, None, [email])
        except OSError as error:  # the owner still gets the link to pass on
            logger.error("An invitation could not be sent: %r", error)
    return invitation, link, bool(sent)


@transaction.atomic
def withdraw_invitation(owner: Membership, invitation: Invitation) -> None:
    audit.record(owner, "withdrew invitation", invitation.email or "by link", roles=invitation.roles)
    invitation.delete()


def find_invitation(secret: str) -> Invitation:
    invitation = Invitation.objects.filter(digest=_digest(secret), expires__gt=timezone.now()).first()
    if invitation is None:
        raise InputError("This invitation has been used, has expired or was withdrawn. Ask for a new link.")
    return invitation


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Membership:
    """`user` may be new and unsaved, so that a spent invitation makes no account."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ConflictError("This invitation has just been used. Ask for a new link.")
    user.save()
    member, _ = Membership.objects.get_or_create(project=invitation.project, user=user)
    member.roles = [*member.roles, *map(Role, invitation.roles)]
    member.save()
    audit.record(member, "joined project", user.username, roles=member.roles)
    return member
