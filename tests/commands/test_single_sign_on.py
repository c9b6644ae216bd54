import requests
from oidc_provider_mock import run_server_in_thread

from tests.sites import Site


def sign_in(site, subject):
    session = requests.Session()
    at_provider = session.get(f"{site.address}/sso/")
    session.post(at_provider.url, {"sub": subject})
    return session


def test_the_provider_identifies_people_and_grants_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread() as server:
        provider = f"http://localhost:{server.server_port}"
        endpoints = requests.get(f"{provider}/.well-known/openid-configuration").json()
        for subject in ("first", "second"):
            requests.put(f"{provider}/users/{subject}", json={"email": "shared@example.org", "name": subject})
        variables = {
            "SIMWEB_OIDC_CLIENT_ID": "simweb",
            "SIMWEB_OIDC_CLIENT_SECRET": "secret",
            "SIMWEB_OIDC_AUTHORIZATION_URL": endpoints["authorization_endpoint"],
            "SIMWEB_OIDC_TOKEN_URL": endpoints["token_endpoint"],
            "SIMWEB_OIDC_USERINFO_URL": endpoints["userinfo_endpoint"],
            "SIMWEB_OIDC_JWKS_URL": endpoints["jwks_uri"],
        }
        with Site(tmp_path / "data", "--workers", "0", **variables) as site:
            sessions = [sign_in(site, subject) for subject in ("first", "second", "first")]
            people = [session.get(f"{site.address}/api/me/").json() for session in sessions]
            assert [person.get("username") for person in people] == ["shared", "shared2", "shared"], site.output
            assert sessions[0].get(f"{site.address}/api/projects/").json()["count"] == 0

            site.python("User.objects.update(is_active=False)")
            for session in (sessions[0], sign_in(site, "first")):
                assert session.get(f"{site.address}/api/me/").status_code == 401
