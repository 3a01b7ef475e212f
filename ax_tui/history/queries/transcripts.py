"""One session's turns, with their friction and output."""

import os

from ax_tui.clients.transcripts.reader import read_output
from ax_tui.core.events import Event
from ax_tui.history.queries.sessions import SessionView
from ax_tui.store.graph import events, frictions


def turns_of(session: SessionView) -> list[Event]:
    return events.events_of(session.number, session.id)


def friction_by_turn(session: SessionView) -> dict[int, str]:
    """What went wrong, by the key of the turn in which it did."""
    return {friction.event: friction.quote for friction in frictions.of_session(session.number)}


def output_of(session: SessionView, call: Event) -> str | None:
    """A call's output, or None once the client has deleted the transcript that held it."""
    if call.output_at is None:
        return call.output
    path = events.file_of(call)
    output = path and read_output(session.client, os.fsdecode(path), call.output_at, call.call_id)
    return output if isinstance(output, str) else call.output or None


def agents_by_call(turns: list[Event], children: list[SessionView]) -> dict[int, SessionView]:
    """Each delegating call gets the sub-agent with its title, or else the first that began after it."""
    free, found = list(children), {}
    for call in (turn for turn in turns if turn.tool == "agent"):
        began = [session for session in free if call.at - 2 <= session.started_at <= call.at + 120]
        if child := next(
            (session for session in began if session.title == call.text), next(iter(began), None)
        ):
            found[call.key] = child
            free.remove(child)
    return found
