"""How long-running functions tell their caller where they are."""

from typing import Protocol


class Progress(Protocol):
    """Called with the stage, in the user's words, and the share of that stage that is done, if known.

    A caller cancels the work by raising from it, so call it every second or so.
    """

    def __call__(self, stage: str, done: float | None = None) -> None: ...


def silent(stage: str, done: float | None = None) -> None:
    """Report nothing."""
