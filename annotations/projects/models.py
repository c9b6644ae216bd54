from __future__ import annotations

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from annotations.projects.history import AppendOnly


class Role(models.TextChoices):
    PHYSICIAN = "physician"
    CURATOR = "curator"
    RESEARCHER = "researcher"
    OWNER = "owner"


ROLE_DUTIES = {
    Role.PHYSICIAN: "rates pairs",
    Role.CURATOR: "maps and adjudicates",
    Role.RESEARCHER: "loads data, starts runs, and sees scores, notes and dashboards",
    Role.OWNER: "manages people and settings",
}


class User(AbstractUser):
    """A person. They are deactivated and never deleted, so that their work keeps its author."""

    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    name = models.CharField("full name", max_length=150, blank=True)
    is_simulated = models.BooleanField(default=False, help_text="A program, whose answers are labelled as simulated.")
    sso_subject = models.CharField("single sign-on id", max_length=255, blank=True)

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="username_ignores_case", violation_error_message="That username is taken."
            ),
            models.UniqueConstraint(fields=["sso_subject"], condition=~Q(sso_subject=""), name="one_user_per_subject"),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def get_full_name(self) -> str:
        return str(self)

    get_short_name = get_full_name

    @property
    def may_create_projects(self) -> bool:
        return self.is_superuser or self.memberships.holding(Role.CURATOR, Role.RESEARCHER, Role.OWNER).exists()


class Project(models.Model):
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, max_length=2000)
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("site:project", args=[self.pk])


class MembershipQuerySet(models.QuerySet["Membership"]):
    def holding(self, *roles: Role) -> MembershipQuerySet:
        """Active people who hold any of `roles`."""
        any_role = Q.create([(f"is_{role}", True) for role in roles], connector=Q.OR)
        return self.filter(any_role, user__is_active=True)


class Membership(models.Model):
    """A person's roles in one project. Services take one to know who acts, and where."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    is_physician = models.BooleanField(default=False)
    is_curator = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    is_owner = models.BooleanField(default=False)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership_per_project")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if self.has(role)]

    @roles.setter
    def roles(self, roles: list[Role]) -> None:
        for role in Role:
            setattr(self, f"is_{role}", role in roles)

    def has(self, *roles: Role) -> bool:
        """Whether they hold any of `roles`."""
        return any(getattr(self, f"is_{role}") for role in roles)


class Invitation(models.Model):
    """A link that lets one person join a project. Only a digest of its secret is stored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    roles = models.JSONField()
    email = models.EmailField(blank=True)
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Invitation as {' and '.join(self.roles)}"


class AuditEvent(AppendOnly):
    """Who did what. An event never holds a score, an answer or note text, so reading the trail unblinds nobody."""

    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="audit_events")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    time = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=60)
    subject = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

    @property
    def detail_text(self) -> str:
        def shown(value: object) -> str:
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

        return "; ".join(f"{name.replace('_', ' ')}: {shown(value)}" for name, value in self.details.items())
