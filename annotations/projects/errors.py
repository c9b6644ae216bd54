"""Why a request was refused, in words for the user, whether it came through a page or the API."""

import errno
from dataclasses import dataclass
from typing import Any

from django.db import OperationalError

from scoring.errors import InputError


class ConflictError(InputError):
    """The request was sound, but the data has moved on. `current` is what the API returns of the present state."""

    def __init__(self, message: str, current: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.current = current


@dataclass(frozen=True)
class Refusal:
    status: int
    code: str
    message: str


def explain(error: BaseException) -> Refusal | None:
    """The refusal that an exception stands for, or None if it is a fault of ours."""
    if isinstance(error, ConflictError):
        return Refusal(409, "conflict", str(error))
    if isinstance(error, InputError):
        return Refusal(400, "invalid", str(error))
    # SQLite, PostgreSQL and polars report a full disk in words only.
    words = str(error).lower()
    if getattr(error, "errno", None) == errno.ENOSPC or "disk is full" in words or "no space left on device" in words:
        return Refusal(507, "disk_full", "The server's disk is full, so nothing was saved. Free some space and retry.")
    if isinstance(error, OperationalError):
        return Refusal(503, "unavailable", "The database is busy or cannot be reached. Try again in a moment.")
    return None
