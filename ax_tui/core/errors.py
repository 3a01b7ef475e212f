"""Errors that a person can act on. Each message names the cause and the next step."""


class AxError(Exception):
    """Shown as it is, with no traceback. The command exits 1."""


class UsageError(AxError):
    """The request itself is wrong. The command exits 2."""
