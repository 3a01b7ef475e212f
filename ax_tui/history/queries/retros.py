"""A session's retro: the written one if it has one, with its sub-agents' rolled up into it."""

from typing import Literal

from msgspec import Struct

from ax_tui.core.findings import Author, Correction, Ending, Retro
from ax_tui.history.queries.sessions import SessionView, children_of, top_session_ids
from ax_tui.store.graph import frictions, retros, session_lists
from ax_tui.store.ledger import entries

MAX_DEPTH = 5
MAX_ADDED = 8


class RetroView(Struct, frozen=True):
    """`told` is the part of `retro` that is worth reading: it leaves out what was only the work.

    `ending` and `corrected` come from the transcript, whoever wrote the rest.
    """

    session: SessionView
    retro: Retro
    told: Retro
    author: Literal["derived"] | Author
    ending: Ending | None
    corrected: list[Correction]


def retro_ids(matching: str, repository: str | None, limit: int = 0) -> list[str]:
    """Newest first. A sub-agent's is read in its parent's, so only a filter lists it."""
    if matching.strip():
        return top_session_ids(matching, True, repository, limit)
    return session_lists.newest_ids(limit=limit, repository=repository)


def retro_of(session: SessionView, depth: int = 0) -> RetroView:
    view = _own_retro(session)
    children = children_of(session) if depth < MAX_DEPTH else []
    below = [retro_of(child, depth + 1) for child in children]
    _add(view.retro.tried, "Sub-agent", [each.session.title or each.session.role for each in below])
    _roll_up(view.retro, [each.retro for each in below])
    # What a sub-agent left undone was its parent's to finish, unless it wrote that down as advice.
    _roll_up(
        view.told,
        [Retro(failed=e.told.failed) if e.author == "derived" else e.told for e in below],
    )
    return view


def _roll_up(retro: Retro, below: list[Retro]) -> None:
    for section in ("worked", "failed", "next"):
        theirs = [i.removeprefix("Sub-agent: ") for each in below for i in getattr(each, section)]
        _add(getattr(retro, section), "Sub-agent", theirs)


def _own_retro(session: SessionView) -> RetroView:
    derived, own = retros.derived(session.number), entries.latest_retro(session.id)
    if own is None:
        told = Retro(failed=[*derived.failed], next=[*derived.next])
        return RetroView(
            session, _copy(derived), told, "derived", derived.ending, derived.corrected
        )
    # A session that went on after its retro was written keeps those words, and gains the news.
    later = [f for f in frictions.of_session(session.number) if f.at > own.at and f.is_told]
    _add(own.retro.failed, "Later", [f.problem for f in later if f.kind == "error"])
    _add(own.retro.next, "Later", [f.rule.text for f in later if f.rule and f.rule.is_standing])
    return RetroView(
        session, own.retro, _copy(own.retro), own.author, derived.ending, derived.corrected
    )


def _copy(retro: Retro) -> Retro:
    return Retro([*retro.tried], [*retro.worked], [*retro.failed], [*retro.next])


def _add(items: list[str], label: str, more: list[str]) -> None:
    items += [f"{label}: {item}" for item in dict.fromkeys(more) if item not in items][:MAX_ADDED]
