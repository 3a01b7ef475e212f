"""One planned change to one file."""

import difflib
import os
from pathlib import Path

from msgspec import Struct

from ax_tui.core import utf8
from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde

OWN_HEADING = "Lessons from earlier sessions"


class Edit(Struct, frozen=True):
    """`path` has its symlinks resolved. None stands for a file that does not exist.

    `adds_entry` marks a line added to a file that others also write to, and `corrects` the user's own
    lines rewritten where they stand. `relies_on` is a line of theirs that gives the lesson too.
    """

    path: Path
    before: bytes | None
    after: bytes | None
    adds_entry: bool = False
    corrects: bool = False
    relies_on: str = ""

    @property
    def diff(self) -> str:
        old, new = (_lines(content) for content in (self.before, self.after))
        source, target = (
            "/dev/null" if c is None else str(self.path) for c in (self.before, self.after)
        )
        return "".join(
            f"{line}\n" for line in difflib.unified_diff(old, new, source, target, lineterm="")
        )


def _lines(content: bytes | None) -> list[str]:
    return [utf8.mended(line) for line in (content or b"").splitlines()]


def resolved(path: Path) -> Path:
    """Writing goes through a symlink, so that the link itself survives."""
    return Path(os.path.realpath(path))


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise AxError(
            f"Cannot read {tilde(path)}: {error.strerror}. Fix that and try again."
        ) from error


def append_entry(path: Path, before: bytes | None, line: str) -> Edit:
    """Add a line at the end, as a paragraph of its own."""
    return insert_entry(path, before, len(before or b""), ["", line])


def insert_entry(path: Path, before: bytes | None, at: int, lines: list[str]) -> Edit:
    """Add lines after the first `at`, keeping the file's bytes and its style of line end."""
    old = before or b""
    utf8.ensure_text(old, tilde(path))
    end = b"\r\n" if old.count(b"\r\n") * 2 > old.count(b"\n") else b"\n"
    head, entry = b"".join(old.splitlines(keepends=True)[:at]), end.join(map(str.encode, lines))
    added = entry + end if not head or head.endswith((b"\n", b"\r")) else end + entry
    added = added if head else added.lstrip()
    return Edit(path, before, head + added + old[len(head) :], adds_entry=True)


def correct_lines(path: Path, before: bytes, right: dict[int, str]) -> Edit:
    """Lines count from 0, and keep their ends."""
    lines = before.splitlines(keepends=True)
    for number, text in right.items():
        old = lines[number].rstrip(b"\r\n")
        lines[number] = utf8.encode_like(old, text) + lines[number][len(old) :]
    return Edit(path, before, b"".join(lines), corrects=True)
