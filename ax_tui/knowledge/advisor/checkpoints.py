"""The student's instruction, in versions. The latest is in use."""

from typing import NamedTuple

from ax_tui.core.entry_bodies import Checkpoint
from ax_tui.core.errors import AxError
from ax_tui.store.database import ledger
from ax_tui.store.diary import writing
from ax_tui.store.ledger import entries

FIRST_INSTRUCTION = (
    "You advise a coding agent about one repository. Answer its question in a few sentences, from the numbered "
    "sources. Name the exact command, file or step. A correction outranks every other source. If the sources do "
    "not answer the question, say so."
)


class Saved(NamedTuple):
    """The first has no `id` until an answer needs one to point to."""

    id: str
    at: float | None
    checkpoint: Checkpoint


def history() -> list[Saved]:
    saved = [
        Saved(entry.id, entry.at, entry.read_as(Checkpoint))
        for entry in entries.of_form("checkpoint")
    ]
    return saved or [Saved("", None, Checkpoint(0, FIRST_INSTRUCTION))]


def current() -> Saved:
    """The instruction in use. It is in the diary once this returns."""
    if not history()[-1].id:
        writing.write_once(Checkpoint(0, FIRST_INSTRUCTION), "agent", None)
    return history()[-1]


def roll_back(version: int | None) -> Checkpoint:
    """Go back to an earlier instruction.

    As a new version. With none named, each call goes one step further back.
    """
    with ledger.writing():
        saved = {saved.checkpoint.version: saved for saved in history()}
        latest = saved[max(saved)]
        if version is None:
            version = _original(latest.checkpoint, saved) - 1
            if version < 0:
                raise AxError("The first instruction is in use, so there is nothing to roll back.")
        if version not in saved:
            raise AxError(f"There is no version {version}. See `ax advisor checkpoints`.")
        wanted = saved[version]
        if wanted.checkpoint.instruction == latest.checkpoint.instruction:
            return latest.checkpoint
        restored = Checkpoint(max(saved) + 1, wanted.checkpoint.instruction, restores=version)
        writing.write(restored, "user", derived_from=[wanted.id], supersedes=latest.id)
    return restored


def _original(checkpoint: Checkpoint, saved: dict[int, Saved]) -> int:
    while checkpoint.restores is not None:
        checkpoint = saved[checkpoint.restores].checkpoint
    return checkpoint.version
