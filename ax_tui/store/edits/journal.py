"""Write several files as one change. A failure or a crash part-way is rolled back."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.core.paths import tilde
from ax_tui.store.database import as_json, ledger
from ax_tui.store.edits import writing
from ax_tui.store.edits.edit import Edit, content_of
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger.models import Journal, StoredSplice


@contextlib.contextmanager
def applying(edits: list[Edit], keep: bool = True, first: Sequence[Edit] = ()) -> Iterator[int]:
    """Make the edits, and yield their journal id inside the ledger transaction that confirms them.

    Without `keep` the changed bytes are forgotten once it is done, so it cannot be undone.
    The edits in `first` succeed or fail with the others, but undoing the entry leaves them be.
    """
    with lock("edits"):
        _roll_back_unfinished()
        everything = [*first, *edits]
        _ensure_possible(everything)
        if first:
            Journal.create(
                finished=False, splices=as_json(list(map(Splice.of, first))), at=clock.now()
            )
        splices = [splice for edit in edits for splice in Splice.all_of(edit)]
        entry = Journal.create(finished=False, splices=as_json(splices), at=clock.now())
        try:
            for edit in everything:
                writing.write(edit)
            if any(edit.after is None for edit in everything):
                emptied = {str(folder) for edit in everything for folder in edit.path.parents}
                _remove_empty(
                    emptied & {folder for splice in all_splices() for folder in splice.new_folders}
                )
            with ledger.writing():
                yield entry.id
                Journal.update(finished=True).where(~Journal.finished).execute()
                if not keep:  # A client's settings may hold keys. Only the folders made are kept.
                    entry.splices = as_json(
                        [replace(splice, removed=b"", inserted=b"") for splice in splices]
                    )
                    entry.save(only=[Journal.splices])
        except BaseException:
            _roll_back_unfinished()
            raise


def apply(edits: list[Edit]) -> None:
    """For edits that no decision goes with, and that git, not ax, takes back."""
    with applying(edits, keep=False):
        pass


def apply_unrecorded(edits: list[Edit], own_folders: set[str]) -> None:
    """Write edits that need no undo.

    With no use of the ledger, for edits that a second run would finish after a crash.

    Those of `own_folders` that the edits leave empty are removed.
    """
    with contextlib.ExitStack() as held, contextlib.ExitStack() as undoing:
        with contextlib.suppress(OSError):
            held.enter_context(lock("edits"))
            writing.mend_torn_file()
        _ensure_possible(edits)
        for edit in edits:
            undoing.callback(writing.mend_torn_file)
            writing.write(edit)
            undoing.callback(writing.write, Edit(edit.path, edit.after, edit.before))
        undoing.pop_all()
    _remove_empty(own_folders & {str(folder) for edit in edits for folder in edit.path.parents})


def recover() -> None:
    """Roll back an edit whose process died."""
    if Journal.select().where(~Journal.finished).exists():
        with lock("edits"):
            _roll_back_unfinished()


def add_empty() -> int:
    """The id of an entry for a fix that edits no file."""
    return Journal.create(finished=True, splices="[]", at=clock.now()).id


def get(number: int) -> Journal:
    return Journal.get_by_id(number)


def listed() -> list[Journal]:
    return list(Journal.select())


def set_splices(number: int, splices: Sequence[StoredSplice]) -> None:
    Journal.update(splices=as_json(splices)).where(Journal.id == number).execute()


def carry_corrections(source: int, target: int) -> None:
    """For an entry that takes another's place, so that undoing it takes back what stayed corrected."""
    old, new = splices_of(get(source)), splices_of(get(target))
    set_splices(target, [*(each for each in old if each.corrects and not each.is_among(new)), *new])


def splices_of(entry: Journal) -> list[Splice]:
    return msgspec.json.decode(entry.splices, type=list[Splice])


def all_splices() -> list[Splice]:
    return [splice for entry in listed() for splice in splices_of(entry)]


def _ensure_possible(edits: list[Edit]) -> None:
    for edit in {edit.path: edit for edit in reversed(edits)}.values():
        _ensure_unchanged(edit)
    last = [
        edit
        for edit in {each.path: each for each in edits}.values()
        if edit.after and edit.path.exists()
    ]
    for one, other in combinations(last, 2):
        if one.after != other.after and one.path.samefile(other.path):
            raise AxError(
                f"{tilde(one.path)} and {tilde(other.path)} are one file, and would get different edits, "
                "so nothing was written. Make one a symbolic link to the other, and try again."
            )


def _ensure_unchanged(edit: Edit) -> None:
    if content_of(edit.path) != edit.before:
        raise AxError(
            f"{tilde(edit.path)} has changed since the preview, so nothing was written. "
            "Try again to see a fresh diff."
        )
    if edit.before is not None and not edit.path.stat().st_mode & 0o222:
        raise AxError(
            f"{tilde(edit.path)} is read-only, so nothing was written. Make it writable and try again."
        )


def _roll_back_unfinished() -> None:
    writing.mend_torn_file()
    for entry in list(Journal.select().where(~Journal.finished).order_by(Journal.id.desc())):
        for splice in reversed(splices_of(entry)):
            path = Path(splice.path)
            with contextlib.suppress(OSError):
                writing.scratch_for(path).unlink()
            if inverse := splice.exact_inverse(content_of(path) if os.path.isfile(path) else None):
                writing.write(inverse)
            _remove_empty(splice.new_folders)
        entry.delete_instance()


def _remove_empty(folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
