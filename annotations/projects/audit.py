"""Writing and reading the audit trail."""

import json

import polars as pl
from django.db.models import QuerySet
from django_filters import CharFilter, DateFilter, FilterSet

from annotations.projects.models import AuditEvent, Membership, User

SEARCH_FIELDS = ["subject", "details", "action", "user__username", "user__name"]


def record(actor: Membership | User | None, action: str, subject: object = "", **details: object) -> None:
    """Add an event, such as `record(member, "opened note", note_id, corpus=name)`.

    A `User` acts on the site and not in a project; `None` is the server's command line.
    """
    project, user = (actor.project, actor.user) if isinstance(actor, Membership) else (None, actor)
    AuditEvent.objects.create(project=project, user=user, action=action, subject=str(subject)[:300], details=details)


class AuditFilter(FilterSet):  # type: ignore[misc]
    action = CharFilter()
    user = CharFilter("user__username")
    since = DateFilter("time", "date__gte")
    until = DateFilter("time", "date__lte")


def as_table(events: QuerySet[AuditEvent]) -> pl.DataFrame:
    rows = events.values_list("time", "user__username", "action", "subject", "details").iterator()
    return pl.DataFrame(
        [(time.isoformat(), *words, json.dumps(details, ensure_ascii=False)) for time, *words, details in rows],
        schema=dict.fromkeys(["time", "user", "action", "subject", "details"], pl.String),
        orient="row",
    )
