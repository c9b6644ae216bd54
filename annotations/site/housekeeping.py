"""Removing what would otherwise pile up for as long as a site runs."""

from django.contrib.sessions.backends.db import SessionStore

from scoring.cache import remove_abandoned


def sweep() -> None:
    SessionStore.clear_expired()
    remove_abandoned()
