"""A transcript as a list of cards, with the sub-agents that have been opened set into it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ax_tui.core.events import Event
from ax_tui.history.queries import transcripts
from ax_tui.history.queries.sessions import SessionView, children_of

MAX_DEPTH = 5


class Card(NamedTuple):
    """One turn. `agent` is the sub-agent that it started, and `depth` counts those that it is inside."""

    session: SessionView
    turn: int
    event: Event
    friction: str | None
    agent: SessionView | None
    depth: int

    @property
    def is_trouble(self) -> bool:
        stopped = self.event.outcome in ("failed", "rejected", "denied")
        return bool(self.friction) or stopped or self.event.kind == "interrupt"


def cards_of(session: SessionView, opened: Collection[int], depth: int = 0) -> Iterator[Card]:
    """`opened` holds the keys of calls."""
    turns, friction = transcripts.turns_of(session), transcripts.friction_by_turn(session)
    agents = transcripts.agents_by_call(turns, children_of(session)) if depth < MAX_DEPTH else {}
    for number, event in enumerate(turns, 1):
        agent = agents.get(event.key)
        yield Card(session, number, event, friction.get(event.key), agent, depth)
        if agent and event.key in opened:
            yield from cards_of(agent, opened, depth + 1)
