"""Failures that a user can mend. Their messages are shown as they are, so they never quote a note."""


class InputError(Exception):
    """A file, option or request is wrong. The message names the cause and, where it can, the fix."""


class ModelUnavailableError(InputError):
    """The embedding model could be neither downloaded nor read from its folder."""
