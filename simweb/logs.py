"""Log lines that cannot hold patient text."""

import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Shows where an exception arose and its type, but not its message, which may quote the data that caused it."""

    def formatException(self, ei: Any) -> str:  # noqa: N802
        kind, _, trace = ei
        return f"Traceback (most recent call last):\n{''.join(traceback.format_tb(trace))}{kind.__qualname__}"
