"""Show what went wrong in an action, and carry on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.app import App

from ax_tui.core import faults
from ax_tui.core.errors import AxError
from ax_tui.store import database
from ax_tui.ui.tui.screens.dialog import ErrorDialog


def in_words(error: BaseException) -> str:
    if isinstance(error, AxError):
        return str(error)
    if isinstance(error, (*database.FAULTS, OSError)):
        return str(database.explain(error))
    return f"ax has a bug: {faults.locate(error)}. Please report it."


@contextmanager
def errors_shown(app: App[Any]) -> Iterator[None]:
    try:
        yield
    except database.EXPECTED as error:
        app.push_screen(ErrorDialog(in_words(error)))
