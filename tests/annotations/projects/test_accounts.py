import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken
from rest_framework.throttling import UserRateThrottle

from annotations.projects import accounts
from annotations.projects.models import User

PASSWORD = "correct horse battery"


@pytest.fixture
def administrator(owner):
    User.objects.filter(pk=owner.user_id).update(is_superuser=True, is_staff=True)
    return owner


@pytest.fixture
def sign_in(physician):
    physician.user.set_password(PASSWORD)
    physician.user.save()
    return lambda password, name="physician": Client().post(reverse("login"), {"username": name, "password": password})


def with_token(token):
    return Client(headers={"Authorization": f"Bearer {token}"}).get(reverse("api:me"))


def test_the_setup_link_makes_one_administrator(db, client):
    link, form = accounts.setup_path(), {"password1": PASSWORD, "password2": PASSWORD}
    assert client.post(reverse("setup", args=["guess"]), form | {"username": "early"}).status_code == 400
    assert client.post(link, form | {"username": "first"}).status_code == 302
    assert Client().post(link, form | {"username": "late"}).status_code == 400
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]


def test_a_username_ignores_case(sign_in):
    assert sign_in(PASSWORD, "Physician").status_code == 302


def test_guessing_locks_the_account_however_the_name_is_spelled(sign_in):
    for attempt in range(8):
        sign_in("wrong", "PHYSICIAN" if attempt % 2 else "physician")
    assert sign_in(PASSWORD).status_code == 429


def test_activity_renews_a_session_and_polling_does_not(physician, client_of):
    client, soon = client_of(physician), timezone.now() + timedelta(minutes=1)
    Session.objects.update(expire_date=soon)
    client.get(reverse("api:me"), headers={"X-Poll": "1"})
    assert Session.objects.get().expire_date == soon
    client.get(reverse("api:me"))
    assert Session.objects.get().expire_date > soon + timedelta(minutes=50)
    Session.objects.update(expire_date=timezone.now())
    assert client.get(reverse("api:me")).json()["code"] == "not_signed_in"


def test_a_token_is_stored_hashed_and_can_be_revoked(physician, client_of):
    client = client_of(physician)
    made = client.post(reverse("api:token-list")).json()
    assert made["token"] not in str(AuthToken.objects.values().get())
    assert with_token(made["token"]).json()["username"] == "physician"
    client.delete(reverse("api:token-detail", args=[made["key"]]))
    assert with_token(made["token"]).status_code == 401


def test_deactivating_ends_sessions_and_tokens(administrator, physician, client_of, sign_in):
    client, (_, token) = client_of(physician), accounts.create_token(physician.user)
    client_of(administrator).post(reverse("api:person-active", args=[physician.user_id]), {"is_active": False})
    assert client.get(reverse("api:me")).status_code == with_token(token).status_code == 401
    assert sign_in(PASSWORD).status_code == 200


def choose_password(link):
    client = Client()
    form_address = client.get(link).headers.get("Location", link)
    return client.post(form_address, {"new_password1": "another long phrase", "new_password2": "another long phrase"})


def test_an_administrator_resets_a_password_by_link(administrator, physician, client_of, sign_in):
    link = client_of(administrator).post(reverse("api:person-password-link", args=[physician.user_id])).json()["link"]
    assert choose_password(link).status_code == 302
    assert "has been used" in choose_password(link).text
    assert sign_in("another long phrase").status_code == 302


def test_a_reset_lifts_the_lock_out_and_revokes_tokens(administrator, physician, sign_in):
    _, token = accounts.create_token(physician.user)
    for _ in range(8):
        sign_in("forgotten")
    administrator.user.refresh_from_db()
    choose_password(accounts.password_path(administrator.user, physician.user))
    assert (sign_in("another long phrase").status_code, with_token(token).status_code) == (302, 401)


def test_a_password_is_reset_by_mail(physician, sign_in, settings, mailoutbox, client):
    assert "sends no e-mail" in client.get(reverse("password_reset")).text
    settings.EMAIL_HOST = "localhost"
    User.objects.update(email="physician@example.org")
    client.post(reverse("password_reset"), {"email": "physician@example.org"})
    choose_password(re.search(r"http://\S+", mailoutbox[0].body)[0])
    assert sign_in("another long phrase").status_code == 302


def test_requests_past_the_rate_limit_are_refused(physician, client_of, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "2/min")
    client = client_of(physician)
    responses = [client.get(reverse("api:me")) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert responses[-1].json()["code"] == "too_many_requests"


def test_the_admin_shows_records_and_changes_none(administrator, client_of):
    client, project = client_of(administrator), administrator.project
    assert project.name in client.get(reverse("admin:projects_project_changelist")).text
    for view in ("change", "delete"):
        url = reverse(f"admin:projects_project_{view}", args=[project.pk])
        assert client.post(url, {"name": "Changed", "post": "yes"}, format="multipart").status_code == 403
