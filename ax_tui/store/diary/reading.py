"""Find entries, say what each is in a line, and walk their relations."""

from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core import entry_bodies
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Retro
from ax_tui.core.text import count, one_line
from ax_tui.store.ledger import entries
from ax_tui.store.ledger.entries import Entry

# Every id starts with these letters, so a person may leave them out.
ID_START = "bafyrei"
SHORT_ID = 16


class Link(NamedTuple):
    """A step from `parent`. `entry` is None for one that was forgotten, or is missing."""

    depth: int
    parent: str
    relation: str
    id: str
    entry: Entry | None


def matching(given: str) -> list[Entry]:
    """By a prefix of an id, or as `trace:N` or `checkpoint:N`."""
    form, _, number = given.partition(":")
    if key := {"trace": "index", "checkpoint": "version"}.get(form):
        return entries.numbered(form, key, number)
    return entries.starting(given, ID_START + given) if given else []


def find(given: str) -> Entry:
    if len(found := matching(given)) != 1:
        problem = (
            f"{len(found)} entries. Type more of it" if found else "no entry. See `ax diary list`"
        )
        raise AxError(f"{given!r} matches {problem}.")
    return found[0]


def behind(entry: Entry) -> list[Link]:
    """Depth first. An entry is followed only where it is first met."""
    links, seen, stack = [], {entry.id}, list(_links_from(entry, 0))[::-1]
    while stack:
        links.append(link := stack.pop())
        if link.entry and link.id not in seen:
            seen.add(link.id)
            stack += list(_links_from(link.entry, link.depth + 1))[::-1]
    return links


def _links_from(entry: Entry, depth: int) -> Iterator[Link]:
    for relation, other in entry.relations:
        yield Link(depth, entry.id, relation, other, next(iter(entries.with_id(other)), None))


def led_to(entry: Entry) -> list[Link]:
    return [
        Link(0, entry.id, relation, each.id, each)
        for each in entries.referring_to(entry.id)
        for relation, other in each.relations
        if other == entry.id
    ]


def summary(entry: Entry) -> str:
    return one_line(_summary(entry))


def _summary(entry: Entry) -> str:
    match entry.form:
        case "retro":
            retro = entry.read_as(Retro)
            return next(iter([*retro.next, *retro.failed, *retro.worked, *retro.tried]), "Empty")
        case "review":
            return entry.read_as(entry_bodies.Reviewed).review.next
        case "incident":
            return entry.read_as(entry_bodies.Incident).what_happened
        case "learning":
            return entry.read_as(entry_bodies.Learning).fix
        case "trace":
            trace = entry.read_as(entry_bodies.Trace)
            return f"Trace {trace.index}: {trace.question}"
        case "feedback":
            said = entry.read_as(entry_bodies.Feedback)
            return f"Trace {said.trace} scored {said.score:g}. {said.comment or said.label}"
        case "checkpoint":
            checkpoint = entry.read_as(entry_bodies.Checkpoint)
            return f"Version {checkpoint.version}: {checkpoint.instruction}"
        case "import":
            pack = entry.read_as(entry_bodies.Imported)
            return f"{count(len(pack.lessons), 'learning')} from {pack.signer}"
        case "tombstone":
            stone = entry.read_as(entry_bodies.Tombstone)
            fate = "forgotten" if stone.erased else "redacted"
            return f"{count(len(stone.erased or stone.redacted), 'entry', 'entries')} {fate}"
