"""The text of a project's own files, such as guidance, skills and manifests."""

import logging
import os
from functools import cache
from pathlib import Path

from ax_tui.core import utf8
from ax_tui.core.paths import tilde
from ax_tui.core.text import plain

MAX_BYTES = 200_000


def text_of(file: Path) -> str:
    """Empty if it cannot be read."""
    try:
        if not os.path.isfile(file):
            return ""
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES)
    except OSError:
        return ""
    return as_text(data, file)


def as_text(data: bytes, file: Path) -> str:
    """A document's text.

    With LF for line ends. If it is not UTF-8 it is named on stderr, and what is sound is kept.
    """
    if problem := problem_in(data, file):
        _warn_once(problem)
    lines = with_lf(utf8.mended(data)).split("\n")
    return "\n".join("" if "\0" in line else line for line in lines)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def problem_in(start: bytes, file: Path) -> str:
    """Empty if the start of the file is UTF-8."""
    try:
        utf8.decode(start, plain(tilde(file)), is_whole=False)
    except utf8.NotUtf8 as error:
        return str(error)
    return ""


@cache
def _warn_once(problem: str) -> None:
    logging.getLogger(__name__).warning("ax: %s", problem)
