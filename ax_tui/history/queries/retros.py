"""A session's retro: the written one if it has one, with its sub-agents' rolled up into it."""

from typing import Literal

from msgspec import Struct

from ax_tui.core.findings import Author, Retro
from ax_tui.history.queries.sessions import SessionView, children_of
from ax_tui.store.graph import frictions, retros
from ax_tui.store.ledger import entries

MAX_DEPTH = 5
MAX_ADDED = 8


class RetroView(Struct, frozen=True):
    session: SessionView
    retro: Retro
    author: Literal["derived"] | Author


def retro_of(session: SessionView, depth: int = 0) -> RetroView:
    view = _own_retro(session)
    children = children_of(session) if depth < MAX_DEPTH else []
    below = [retro_of(child, depth + 1) for child in children]
    _add(
        view.retro.tried,
        "Sub-agent",
        [retro.session.title or retro.session.role for retro in below],
    )
    for section in ("worked", "failed", "next"):
        theirs = [
            item.removeprefix("Sub-agent: ")
            for retro in below
            for item in getattr(retro.retro, section)
        ]
        _add(getattr(view.retro, section), "Sub-agent", theirs)
    return view


def _own_retro(session: SessionView) -> RetroView:
    own = entries.latest_retro(session.id)
    if own is None:
        return RetroView(session, retros.derived(session.number), "derived")
    # A session that went on after its retro was written keeps those words, and gains the news.
    later = [friction for friction in frictions.of_session(session.number) if friction.at > own.at]
    _add(own.retro.failed, "Later", [friction.problem for friction in later])
    _add(
        own.retro.next,
        "Later",
        [friction.rule.text for friction in later if friction.rule and friction.rule.is_standing],
    )
    return RetroView(session, own.retro, own.author)


def _add(items: list[str], label: str, more: list[str]) -> None:
    items += [f"{label}: {item}" for item in dict.fromkeys(more) if item not in items][:MAX_ADDED]
