"""Save a retro that somebody wrote, or have a model write one now."""

import os
import time

from ax_tui.core import clock
from ax_tui.core.clients import CLIENTS
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Author, Retro
from ax_tui.core.places import Place
from ax_tui.history.queries.sessions import NoSuchSession, SessionView, find_session
from ax_tui.lessons.retros import parsing
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.database import open_store
from ax_tui.store.diary.writing import save_retro
from ax_tui.store.graph import sessions, turns

CALL_SEARCHES = 10
OPEN_CALL_SECONDS = 600
_UNNAMED = (
    "This agent does not say which session is running. Add --session ID, from `ax sessions here`."
)
_SESSION_VARIABLES = [each.session_variable for each in CLIENTS.values() if each.session_variable]


def calling_session(given: str | None) -> str:
    """The session that was named or, failing that, the one whose agent ran this command.

    Empty if that agent does not say.
    """
    if given and given.strip():
        return given.strip()
    found = {os.environ[name] for name in _SESSION_VARIABLES if os.environ.get(name)}
    if not found and _marked_clients():
        return ""  # `save` looks for this very call.
    if len(found) != 1:
        problem = "Two clients are running this" if found else "No agent is running this"
        raise UsageError(f"{problem}, so ax cannot tell which session is meant. Add --session ID.")
    return found.pop()


def running_session() -> str | None:
    """The session whose agent ran this command, if that is plain."""
    found = {os.environ[name] for name in _SESSION_VARIABLES if os.environ.get(name)}
    return found.pop() if len(found) == 1 else None


def likely_author(on_a_terminal: bool) -> Author:
    """A person's words count for more, so doubt goes the other way."""
    in_an_agent = any(map(os.environ.get, _SESSION_VARIABLES)) or _marked_clients()
    return "user" if on_a_terminal and not in_an_agent else "agent"


def parse(text: str, free_form: bool) -> Retro:
    if not text.strip():
        raise UsageError(
            'Nothing came on stdin. Send JSON such as {"tried": [], "worked": [], "failed": [], "next": []}.'
        )
    try:
        return parsing.from_prose(text) if free_form else parsing.from_json(text)
    except ValueError as error:
        advice = "Shorten it." if free_form else "Fix it, or send prose with --free-form."
        raise AxError(f"The retro was not saved: {error}. {advice}") from None


def checked(retro: Retro) -> Retro:
    try:
        return parsing.tidied(retro)
    except ValueError as error:
        raise AxError(f"The retro was not saved: {error}. Shorten it.") from None


def session_behind(thread: str, call_id: str) -> str | None:
    """Of a tool call, which its client may take a moment to write to the transcript."""
    for _ in range(CALL_SEARCHES if call_id and not thread else 0):
        catch_up(wait=False)
        if found := turns.session_with_call(call_id):
            return found
        time.sleep(0.2)
    return thread or running_session()


def save(given: str, retro: Retro, author: Author, phase: str = "") -> SessionView:
    session = _session_for_a_retro(given)
    roots = (each.session_variable for each in CLIENTS.values() if each.session_is_root)
    if given in map(os.environ.get, roots):
        session = _agent_running_this(session)
    save_retro(session.id, retro, author, max(clock.now(), session.ended_at), phase)
    return session


def resolved_read_only(given: str) -> str:
    """For a receipt. The calling session may not have been ingested, but any other must be known."""
    if not given:
        raise UsageError(_UNNAMED)
    if given in map(os.environ.get, _SESSION_VARIABLES):
        return given
    open_store()
    return find_session(given).id


def write_now(given: str, model: str) -> SessionView:
    from ax_tui.lessons.retros.writing import write_retro

    catch_up()
    session = find_session(given)
    write_retro(sessions.with_number(session.number), model=model, unattended=False)
    return session


def ingested(given: str) -> SessionView:
    try:
        return find_session(given)
    except NoSuchSession:
        catch_up()
        return find_session(given)


def _marked_clients() -> list[str]:
    return [name for name, record in CLIENTS.items() if os.environ.get(record.marker_variable)]


def _session_for_a_retro(given: str) -> SessionView:
    """Where an agent gives no id, or one that it records nowhere, this very call is still open."""
    clients = _marked_clients()
    try:
        if given:
            return ingested(given)
    except NoSuchSession:
        if given not in (os.environ.get(CLIENTS[each].session_variable) for each in clients):
            raise
    checkout, since = Place(os.getcwd()).root, clock.now() - OPEN_CALL_SECONDS
    for _ in range(CALL_SEARCHES):
        catch_up(wait=False)
        callers = [
            session
            for client in clients
            for session in turns.sessions_filing_a_retro_in(checkout, client, since)
        ]
        if len(callers) == 1:
            return find_session(callers[0])
        time.sleep(0.2)
    raise UsageError(_UNNAMED)


def _agent_running_this(root: SessionView) -> SessionView:
    """A sub-agent may be given its root's id, but this very call is open in its transcript."""
    catch_up(wait=False)
    callers = turns.sessions_filing_a_retro(root.id, clock.now() - OPEN_CALL_SECONDS)
    return find_session(callers[0]) if len(callers) == 1 else root
