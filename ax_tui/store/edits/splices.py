"""The journal's record of an edit: only the bytes that changed, never a copy of the file."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from ax_tui.core import utf8
from ax_tui.store.edits.edit import Edit
from ax_tui.store.ledger.models import StoredSplice


class Splice(StoredSplice):
    @classmethod
    def all_of(cls, edit: Edit) -> list["Splice"]:
        """Each corrected line has its own, so that it can be taken back whatever becomes of the others."""
        if not edit.corrects:
            return [cls.of(edit)]
        old, new = ((each or b"").splitlines(keepends=True) for each in (edit.before, edit.after))
        changed = [n for n, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]
        states = [b"".join(new[:n] + old[n:]) for n in (*changed, len(old))]
        return [cls.of(replace(edit, before=a, after=b)) for a, b in pairwise(states)]

    @classmethod
    def of(cls, edit: Edit) -> "Splice":
        before, after = edit.before or b"", edit.after or b""
        start = _shared_start(before, after)
        tail = _shared_start(before[start:][::-1], after[start:][::-1])
        if not edit.adds_entry and None not in (edit.before, edit.after):
            # Whole lines, so that they can be found again after the rest of the file has changed.
            start = before.rfind(b"\n", 0, start) + 1
            line_end = before.find(b"\n", len(before) - tail)
            tail = len(before) - line_end - 1 if line_end >= 0 else 0
        elif edit.adds_entry and start < len(before):
            # It may begin as the line after it does.
            start = before.rfind(b"\n", 0, start) + 1
            tail = len(before) - start
        return cls(
            str(edit.path),
            start,
            before[start : len(before) - tail],
            after[start : len(after) - tail],
            digest(edit.before),
            digest(edit.after),
            edit.adds_entry,
            [str(folder) for folder in edit.path.parents if not folder.exists()],
            edit.corrects,
            edit.relies_on,
        )

    @property
    def correction(self) -> tuple[str, str]:
        """The line as it is and as it was, with even white space."""
        new, old = (" ".join(utf8.mended(each).split()) for each in (self.inserted, self.removed))
        return new, old

    def is_among(self, others: Sequence["Splice"]) -> bool:
        return any((each.path, each.inserted) == (self.path, self.inserted) for each in others)

    def exact_inverse(self, current: bytes | None) -> Edit | None:
        """The edit that takes this one back, if the file is just as this one left it."""
        if digest(current) != self.digest_after:
            return None
        content, end = current or b"", self.offset + len(self.inserted)
        before = content[: self.offset] + self.removed + content[end:]
        return Edit(Path(self.path), current, None if self.digest_before is None else before)


def _shared_start(one: bytes, other: bytes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def is_made_by_ax(path: Path, history: Sequence[Splice]) -> bool:
    """ax created the file, and nobody else wrote to it between that edit and ax's last."""
    own = [splice for splice in history if splice.path == str(path)]
    while len(own) > 1 and own[-1].digest_before == own[-2].digest_after is not None:
        own.pop()
    return bool(own) and own[-1].digest_before is None
