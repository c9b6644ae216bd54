import io
import re
from datetime import timedelta

import polars as pl
import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotations.projects import audit
from annotations.projects.history import HistoryError
from annotations.projects.models import AuditEvent, Invitation, User

ACCOUNT = {"username": "newcomer", "password1": "correct horse battery", "password2": "correct horse battery"}


@pytest.fixture
def invite(owner, client_of):
    def make(**fields):
        url = reverse("api:invitation-list", args=[owner.project_id])
        return client_of(owner).post(url, {"roles": ["curator"], **fields}).json()["link"]

    return make


def test_an_invitation_works_once(invite, project):
    link = invite()
    assert Client().post(link, ACCOUNT).status_code == 302
    assert project.memberships.get(user__username="newcomer").roles == ["curator"]
    assert "has been used" in Client().post(link, ACCOUNT | {"username": "second"}).text
    assert not User.objects.filter(username="second").exists()


def test_an_invitation_expires_and_its_secret_is_not_stored(invite, client):
    link = invite()
    assert link.split("/")[-2] not in str(Invitation.objects.values().get())
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert client.get(link).status_code == 400


def test_an_invitation_adds_to_the_roles_of_a_member(invite, physician, client_of):
    client_of(physician).post(reverse("api:project-join"), {"link": invite()})
    physician.refresh_from_db()
    assert physician.roles == ["physician", "curator"]


def test_an_invitation_is_mailed_only_where_mail_is_set_up(invite, settings, mailoutbox):
    invite(email="a@example.org")
    settings.EMAIL_HOST = "localhost"
    link = invite(email="b@example.org")
    assert [(mail.to, link in mail.body) for mail in mailoutbox] == [(["b@example.org"], True)]


def test_the_last_owner_cannot_leave(owner, client_of):
    response = client_of(owner).delete(reverse("api:member-detail", args=[owner.project_id, owner.pk]))
    assert (response.status_code, response.json()["code"]) == (400, "invalid")
    owner.refresh_from_db()
    assert owner.is_owner


def test_a_researcher_founds_a_project_and_a_physician_cannot(researcher, physician, client_of):
    assert client_of(physician).post(reverse("api:project-list"), {"name": "Mine"}).status_code == 403
    made = client_of(researcher).post(reverse("api:project-list"), {"name": "Mine"}).json()
    assert researcher.user.memberships.get(project=made["id"]).roles == ["curator", "researcher", "owner"]


def test_the_audit_trail_cannot_be_rewritten(owner):
    audit.record(owner, "opened note", "n1")
    event = AuditEvent.objects.get()
    for rewrite in (
        event.save,
        event.delete,
        AuditEvent.objects.all().delete,
        lambda: AuditEvent.objects.update(action=""),
    ):
        with pytest.raises(HistoryError):
            rewrite()


def test_the_audit_export_follows_the_filter_and_disarms_formulas(owner, outsider, client_of):
    audit.record(owner, "opened note", "=1+1")
    audit.record(owner, "changed project", "other action")
    audit.record(outsider, "opened note", "other project")
    response = client_of(owner).get(reverse("api:audit-export", args=[owner.project_id]), {"action": "opened note"})
    assert pl.read_csv(io.BytesIO(response.getvalue()))["subject"].to_list() == ["'=1+1"]
    assert AuditEvent.objects.first().action == "exported"


def test_lists_search_sort_and_page(owner, client_of):
    for number in range(60):
        audit.record(owner, "opened note", f"note {number}")

    def subjects(**query):
        page = client_of(owner).get(reverse("projects:trail", args=[owner.project_id]), query).text
        return [int(number) for number in re.findall(r"<td>note (\d+)</td>", page)]

    assert subjects() == list(range(59, 9, -1))
    assert subjects(sort="time", page=2) == list(range(50, 60))
    assert subjects(q="17 NOTE", sort="nonsense", page="x") == [17]
