import os
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from annotations.jobs import worker
from scoring.cache import derived, publishing


def test_an_idle_worker_clears_only_what_has_been_abandoned(owner, curator, client_of, monkeypatch, tmp_path):
    monkeypatch.setenv("SIMWEB_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(worker, "CHORES_EVERY", timedelta())
    client_of(owner)
    Session.objects.update(expire_date=timezone.now())
    present = client_of(curator).session.session_key
    built = derived("index", "old", lambda folder: None)

    with publishing(tmp_path / "index" / "killed") as killed, publishing(tmp_path / "index" / "busy") as busy:
        for folder in (built, killed):
            os.utime(folder, (0, 0))
        worker.JobWorker("idle", ["long"]).beat()
        assert set(built.parent.iterdir()) == {built, busy}
        killed.mkdir()
    assert [session.pk for session in Session.objects.all()] == [present]
