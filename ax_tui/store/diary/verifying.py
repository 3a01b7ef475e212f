"""Find each entry that was altered, or is missing."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ax_tui.core.entry_bodies import Tombstone
from ax_tui.store.database import ledger
from ax_tui.store.diary import sealing
from ax_tui.store.ledger import authors, entries
from ax_tui.store.ledger.entries import Entry


class Problem(NamedTuple):
    id: str
    kind: Literal["altered", "missing", "foreign"]
    detail: str


class Audit(NamedTuple):
    entries: int
    problems: list[Problem]


def verify() -> Audit:
    with ledger.reading():
        rows = entries.all_rows()
        heads = entries.heads()
    sound, problems = [], []
    for row in rows:
        try:
            fault = sealing.fault_in(entry := entries.from_row(row))
        except ValueError:
            fault = "it cannot be read"
        if fault:
            problems.append(Problem(row[0], "altered", fault))
        else:
            sound.append(entry)
    problems += _missing({row[0] for row in rows}, sound, heads)
    return Audit(len(rows), problems + _foreign(sound))


def _missing(
    present: set[str], sound: list[Entry], heads: list[tuple[str, str, str]]
) -> Iterator[Problem]:
    own = [entry for entry in sound if not entry.is_imported]
    erased = {
        gone: before
        for entry in own
        if entry.form == "tombstone"
        for gone, before in entry.read_as(Tombstone).erased.items()
    }
    named = dict.fromkeys(erased.values(), "it came before one that was forgotten")
    for entry in sound:
        named |= {other: f"{entry.id} refers to it" for _, other in entry.relations}
        named[entry.previous] = f"it came before {entry.id}"
    for last, signer, signature in heads:
        named[last] = "it was the latest"
        is_latest = not any(entry.previous == last for entry in own)
        is_its_author = all(entry.signer == signer for entry in own if entry.id == last)
        if not (is_latest and is_its_author and sealing.is_signed("head", last, signer, signature)):
            yield Problem(last, "altered", "the mark that names the latest entry is not genuine")
    if own and not heads:
        yield Problem(own[-1].id, "missing", "the mark that names the latest entry is gone")
    for wanted, reason in named.items():
        if wanted and wanted not in present and wanted not in erased:
            yield Problem(wanted, "missing", reason)


def _foreign(sound: list[Entry]) -> list[Problem]:
    """Anyone could rewrite the diary and sign it with a key of their own."""
    firsts = {entry.signer: entry.id for entry in sound[::-1] if not entry.is_imported}
    known = {sealing.own_signer(), *authors.weights()} if firsts else set()
    advice = "it is signed by {0}, not by this machine. If that key was yours, run `ax diary trust {0} 1`"
    return [
        Problem(first, "foreign", advice.format(key))
        for key, first in firsts.items()
        if key not in known
    ]
