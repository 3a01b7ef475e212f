"""Add to the diary. Each entry names the one before it, and a signed head names the last."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ax_tui.core import clock, entry_bodies
from ax_tui.core.findings import Author, Retro
from ax_tui.store.database import ledger
from ax_tui.store.diary import sealing
from ax_tui.store.ledger import entries
from ax_tui.store.ledger.entries import Entry, EntryForm, Kind, Relation

FORMS: dict[type[msgspec.Struct], tuple[EntryForm, Kind]] = {
    Retro: ("retro", "reflection"),
    entry_bodies.Reviewed: ("review", "reflection"),
    entry_bodies.Incident: ("incident", "episodic"),
    entry_bodies.Learning: ("learning", "semantic"),
    entry_bodies.Trace: ("trace", "episodic"),
    entry_bodies.Feedback: ("feedback", "reflection"),
    entry_bodies.Checkpoint: ("checkpoint", "procedural"),
    entry_bodies.Imported: ("import", "episodic"),
    entry_bodies.Tombstone: ("tombstone", "episodic"),
}


def write(
    body: msgspec.Struct,
    author: Author,
    *,
    session: str | None = None,
    tags: Iterable[str] = (),
    derived_from: Iterable[str] = (),
    supersedes: str = "",
    phase: str = "",
    at: float | None = None,
) -> str:
    """Returns its id."""
    form, kind = FORMS[type(body)]
    relations: list[Relation] = [("derived_from", each) for each in dict.fromkeys(derived_from)]
    if supersedes:
        relations.append(("supersedes", supersedes))
    sealing.own_signer()  # Loads the libraries before the ledger is locked.
    with ledger.writing():
        previous = next((last for last, _, _ in entries.heads()), "")
        entry = sealing.sealed(
            Entry(
                *(
                    "",
                    "",
                    "",
                    previous,
                    kind,
                    form,
                    author,
                    float(clock.now() if at is None else at),
                ),
                *(session, phase, list(tags), relations, msgspec.to_builtins(body)),
            )
        )
        entries.insert(entry)
        entries.set_head(entry, sealing.sign("head", entry.id))
    return entry.id


def write_once(
    body: msgspec.Struct,
    author: Author,
    session: str | None,
    tags: Iterable[str] = (),
    derived_from: Iterable[str] = (),
) -> str:
    """The same words from the same session, about the same entries, are one entry."""
    sources = list(derived_from)
    with ledger.writing():
        alike = entries.saying(body, FORMS[type(body)][0], session)
        known = next(
            (entry.id for entry in alike if entry.related("derived_from") == sources), None
        )
        return known or write(body, author, session=session, tags=tags, derived_from=sources)


def save_retro(session: str, retro: Retro, author: Author, at: float, phase: str = "") -> None:
    """Saying the same thing twice in a row adds nothing."""
    with ledger.writing():
        current = next(
            (lesson for lesson in entries.retros_of(session) if lesson.phase == phase), None
        )
        if current is None or (current.retro, current.author) != (retro, author):
            earlier, tags = current.id if current else "", [phase] if phase else []
            write(retro, author, session=session, tags=tags, supersedes=earlier, phase=phase, at=at)


def erase(doomed: list[Entry]) -> None:
    """The only way that an entry goes. Its tombstone keeps its id, and none of its words."""
    if doomed:
        with ledger.writing():
            write(entry_bodies.Tombstone({entry.id: entry.previous for entry in doomed}), "user")
            entries.remove(entry.id for entry in doomed)


def redact(masked: list[tuple[Entry, list[str], dict[str, Any]]]) -> None:
    """Give each entry these tags and this body. A tombstone vouches for those that were sound."""
    vouched = {}
    with ledger.writing():
        for entry, tags, body in masked:
            if (now := msgspec.structs.replace(entry, tags=tags, body=body)) != entry:
                if not sealing.fault_in(entry):
                    vouched[entry.id] = sealing.id_of_content(now)
                entries.rewrite(now)
        if vouched:
            write(entry_bodies.Tombstone({}, vouched), "user")


def revise_learning(lesson: str, fix: str) -> None:
    """If the lesson came from a flag, so that a pack has the new words."""
    for earlier in entries.about_lesson(lesson, "learning", last=1):
        revised = msgspec.structs.replace(earlier.read_as(entry_bodies.Learning), fix=fix)
        if revised.fix != earlier.body["fix"]:
            sources = earlier.related("derived_from")
            write(revised, "user", tags=earlier.tags, derived_from=sources, supersedes=earlier.id)
