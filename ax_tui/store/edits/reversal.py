"""Work out how to take an edit back without losing what the user has written since."""

import re
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import OWN_HEADING, Edit, content_of, resolved
from ax_tui.store.edits.splices import Splice

_MARK = re.compile(rb"<!-- ax:\w+ -->")
_WORD = re.compile(rb"[\w./:\x80-\xff-]+|.", re.DOTALL)
_BULLET = re.compile(rb"\A[-*+]\s+")


class Reversal(Struct, frozen=True):
    """`kept` are files in which the user has reworded what ax wrote, so that it is now theirs.

    `missing` are files that have been deleted or moved. It `is_whole` if all that ax wrote was found.
    """

    edits: list[Edit]
    kept: list[Path]
    missing: list[Path]
    is_whole: bool


def reversal_of(written: list[Splice]) -> Reversal:
    by_file: dict[str, list[Splice]] = {}
    for splice in written:
        by_file.setdefault(splice.path, []).append(splice)
    edits, kept, missing, is_whole = [], [], [], True
    for name, splices in by_file.items():
        path = resolved(Path(name))
        after = current = content_of(path)
        if current is None:
            missing.append(path)
            continue
        for number, stored in reversed(list(enumerate(splices, 1))):
            splice = _filled_in(stored, after or b"")
            twins = sum(each.inserted == stored.inserted for each in splices[:number])
            if edit := _inverse(path, after or b"", splice, twins):
                after = edit.after
                continue
            is_whole = False
            if path not in kept and _is_reworded(splice, after or b""):
                kept.append(path)
        if after != current:
            is_spent = after is not None and not after.strip() and _made_by_ax(name)
            edits.append(Edit(path, current, None if is_spent else after))
    return Reversal(edits, kept, missing, is_whole and not missing)


def _inverse(path: Path, current: bytes, splice: Splice, twins: int) -> Edit | None:
    if exact := splice.exact_inverse(current):
        return exact
    if splice.adds_entry:
        return _without_entry(path, current, splice)
    if splice.corrects:
        return _uncorrected(path, current, splice, twins)
    if splice.digest_before and splice.inserted.strip() and current.count(splice.inserted) == 1:
        return Edit(path, current, current.replace(splice.inserted, splice.removed))
    return _word_by_word(path, current, splice) if splice.digest_before else None


def _uncorrected(path: Path, current: bytes, splice: Splice, twins: int) -> Edit | None:
    """ax made `twins` lines read so. With more than that, there is no telling which are the user's."""
    lines, words = current.splitlines(keepends=True), _words_of(splice.inserted)
    found = [n for n, line in enumerate(lines) if _words_of(line) == words]
    if not 0 < len(found) <= twins:
        return None
    lines[found[-1]] = lines[found[-1]].replace(words, _words_of(splice.removed))
    return Edit(path, current, b"".join(lines))


def _is_reworded(splice: Splice, current: bytes) -> bool:
    """As against deleted, or put back as it was."""
    if splice.corrects:
        old, new = _words_of(splice.removed), _words_of(splice.inserted)
        added = set(re.findall(rb"\w+", new)) - set(re.findall(rb"\w+", old))
        lines = [each for each in map(_words_of, current.splitlines()) if each != old]
        alike = get_close_matches(new, lines, cutoff=0.5)
        return any(all(word in line for word in added) for line in alike)
    mark = _MARK.search(splice.inserted)
    return not splice.adds_entry or bool(mark and mark[0] in current)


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
    """Remove the entry's line, wherever it has moved, with the blank line and the heading that only it needed."""
    lines = current.splitlines(keepends=True)
    entry = _words_of(splice.inserted.strip().rpartition(b"\n")[2])
    index = next((n for n, line in enumerate(lines) if _words_of(line) == entry), None)
    if index is None:
        return None
    before, after = lines[:index], lines[index + 1 :]
    is_last = not after or not _BULLET.match(after[0])
    if splice.offset and is_last and before and not before[-1].strip():
        before.pop()
        is_emptied = b"".join(after).lstrip()[:1] in (b"", b"#")
        if is_emptied and before and before[-1].strip(b"# \r\n") == OWN_HEADING.encode():
            del before[-2 if before[-2:-1] and not before[-2].strip() else -1 :]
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
