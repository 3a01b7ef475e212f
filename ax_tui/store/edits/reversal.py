"""Work out how to take an edit back without losing what the user has written since."""

import re
from difflib import SequenceMatcher
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit, content_of, resolved
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger.models import Journal

_MARK = re.compile(rb"<!-- ax:\w+ -->")
_WORD = re.compile(rb"[\w./:\x80-\xff-]+|.", re.DOTALL)
_BULLET = re.compile(rb"\A[-*+]\s+")


class Reversal(Struct, frozen=True):
    """`kept` are files in which the user has reworded what ax wrote, so that it is now theirs.

    `missing` are files that have been deleted or moved.
    """

    edits: list[Edit]
    kept: list[Path]
    missing: list[Path]


def reversal_of(journal_id: int) -> Reversal:
    edits, kept, missing = [], [], []
    for stored in journal.splices_of(Journal.get_by_id(journal_id)):
        path = resolved(Path(stored.path))
        current = content_of(path)
        if current is None:
            missing.append(path)
            continue
        splice = _filled_in(stored, current)
        edit = splice.exact_inverse(current)
        if edit is None and splice.adds_entry:
            edit = _without_entry(path, current, splice)
        elif (
            edit is None
            and splice.digest_before
            and splice.inserted.strip()
            and current.count(splice.inserted) == 1
        ):
            edit = Edit(path, current, current.replace(splice.inserted, splice.removed))
        elif edit is None and splice.digest_before:
            edit = _word_by_word(path, current, splice)
        if edit is None:
            mark = _MARK.search(splice.inserted)
            if not splice.adds_entry or (mark and mark[0] in current):
                kept.append(path)
            continue
        is_spent = edit.after is not None and not edit.after.strip() and _made_by_ax(splice.path)
        edits.append(replace(edit, path=path, after=None if is_spent else edit.after))
    return Reversal(edits, kept, missing)


def _word_by_word(path: Path, current: bytes, splice: Splice) -> Edit | None:
    """For a file that has changed between ax's words, if all of them still stand where it put them."""
    wrote, was, now = map(_WORD.findall, (splice.inserted, splice.removed, current))
    same = SequenceMatcher(None, wrote, now).get_matching_blocks()
    if not wrote or 2 * sum(block.size for block in same) < len(wrote):
        return None
    for kind, start, end, first, last in reversed(SequenceMatcher(None, wrote, was).get_opcodes()):
        if kind == "equal":
            continue
        before, after = max(start - 1, 0), min(end + 1, len(wrote))
        block = next((it for it in same if it.a <= before and after <= it.a + it.size), None)
        if block is None:
            return None
        now[start + block.b - block.a : end + block.b - block.a] = was[first:last]
    return Edit(path, current, b"".join(now))


def _filled_in(splice: Splice, current: bytes) -> Splice:
    """The journal has a zero for each byte of a secret that ax once wrote. The file still has those."""
    inserted = splice.inserted
    for line in inserted.splitlines() if b"\0" in inserted else ():
        words = _words_of(line)
        if found := re.search(re.escape(words).replace(b"\0", b"."), current):
            inserted = inserted.replace(words, found[0])
    return replace(splice, inserted=inserted)


def _without_entry(path: Path, current: bytes, splice: Splice) -> Edit | None:
    """Remove the entry's line, wherever it has moved, and the blank line that came with it."""
    lines = current.splitlines(keepends=True)
    entry = _words_of(splice.inserted)
    index = next((n for n, line in enumerate(lines) if _words_of(line) == entry), None)
    if index is None:
        return None
    before, after = lines[:index], lines[index + 1 :]
    if splice.offset and before and not before[-1].strip():
        before.pop()
    elif not before and after and not after[0].strip():
        after.pop(0)
    if before and not after and not lines[index].endswith(b"\n"):
        before[-1] = before[-1].removesuffix(b"\n").removesuffix(b"\r")
    return Edit(path, current, b"".join(before + after))


def _words_of(line: bytes) -> bytes:
    """Without the bullet, which a formatter may have changed."""
    return _BULLET.sub(b"", line.strip())


def _made_by_ax(path: str) -> bool:
    """Whether ax created the file, and has not deleted it since."""
    own = [splice for splice in journal.all_splices() if splice.path == path]
    births_and_deaths = [
        splice for splice in own if None in (splice.digest_before, splice.digest_after)
    ]
    return bool(births_and_deaths) and births_and_deaths[-1].digest_before is None
