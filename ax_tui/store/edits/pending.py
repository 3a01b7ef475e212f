"""Edits that are planned one after another, each on the files as the last would leave them."""

from collections.abc import Iterable
from pathlib import Path

from ax_tui.store.edits.edit import Edit, append_entry, content_of, resolved


class Pending:
    def __init__(self, earlier: Iterable[Edit] = ()) -> None:
        self.edits = list(earlier)

    def content(self, path: Path) -> bytes | None:
        path = resolved(path)
        own = [edit for edit in self.edits if edit.path == path]
        return own[-1].after if own else content_of(path)

    def write(self, path: Path, content: bytes | None) -> None:
        """None deletes the file."""
        if (before := self.content(path)) != content:
            self.edits.append(Edit(resolved(path), before, content))

    def append(self, path: Path, line: str) -> None:
        self.edits.append(append_entry(resolved(path), self.content(path), line))

    def files_in(self, folder: Path, pattern: str) -> list[Path]:
        planned = (
            edit.path
            for edit in self.edits
            if edit.path.is_relative_to(resolved(folder)) and edit.path.match(pattern)
        )
        found = {*resolved(folder).rglob(pattern), *planned}
        return sorted(
            path for path in found if not path.is_dir() and self.content(path) is not None
        )
