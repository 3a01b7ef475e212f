"""Errors that a person can act on. Each message names the cause and the next step."""


class AxError(Exception):
    """Shown as it is, with no traceback. The command exits 1."""


class UsageError(AxError):
    """The request itself is wrong. The command exits 2."""


def how_to_add_extra(extra: str) -> str:
    """A bare `pip install` would miss the environment that uv or pipx made for ax."""
    return (
        f"This needs the `{extra}` extra. In ax's clone, install it as you did before: "
        f"`uv tool install --force '.[{extra}]'`, the same with `pipx install`, "
        f"or `pip install '.[{extra}]'`."
    )
