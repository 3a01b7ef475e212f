"""A session's retro, with those of its sub-agents rolled up into it."""

from dataclasses import dataclass
from typing import Literal

from ax_tui.core.findings import Retro
from ax_tui.history.sessions import SessionView, children_of
from ax_tui.store.graph import DerivedRetro

MAX_DEPTH = 5
MAX_ROLLED_UP = 8


@dataclass(frozen=True, slots=True)
class RetroView:
    session: SessionView
    retro: Retro
    author: Literal["derived", "agent", "user"]


def retro_of(session: SessionView, depth: int = 0) -> RetroView:
    stored = DerivedRetro.get_or_none(DerivedRetro.session == session.number)
    retro = stored.retro if stored else Retro()
    children = children_of(session) if depth < MAX_DEPTH else []
    below = [retro_of(child, depth + 1) for child in children]
    if below:
        retro.tried += [
            f"Sub-agent: {each.session.title or each.session.role}"
            for each in below[:MAX_ROLLED_UP]
        ]
    for section in ("worked", "failed", "next"):
        own: list[str] = getattr(retro, section)
        theirs = (
            item.removeprefix("Sub-agent: ")
            for each in below
            for item in getattr(each.retro, section)
        )
        new = [item for item in dict.fromkeys(theirs) if item not in own]
        own += [f"Sub-agent: {item}" for item in new[:MAX_ROLLED_UP]]
    return RetroView(session, retro, "derived")
