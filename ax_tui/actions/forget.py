"""Have ax forget a session, a repository or a folder, or let it read one again."""

import os
from dataclasses import dataclass

from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.core.text import count, one_line
from ax_tui.history.scope import UNKNOWN, scope_named
from ax_tui.history.sessions import find_session
from ax_tui.ingest.barring import is_within
from ax_tui.ingest.checkouts import checkout_at
from ax_tui.loop import catch_up
from ax_tui.store import backups, repositories, tombstones
from ax_tui.store.database import array, graph, ledger
from ax_tui.store.ledger import Lesson, running_experiments
from ax_tui.store.tombstones import Covers

_AMONG = "IN (SELECT value FROM json_each(?1))"


@dataclass(frozen=True, slots=True)
class Plan:
    name: str
    covers: Covers
    notes: list[str]


def plan_session(given: str) -> Plan:
    session = find_session(given)
    ids = _with_descendants([session.id])
    turns = graph.column(
        f"SELECT key FROM session JOIN event ON session = session.number WHERE id {_AMONG}",
        array(ids),
    )
    what = f"the session “{one_line(session.title, 60)}”"
    return _plan(session.id, what, Covers(sessions=ids, turns=turns))


def plan_repository(given: str) -> Plan:
    scope = scope_named(given)
    path, covers = scope.path or given, Covers()
    if scope.repository and scope.repository != UNKNOWN:
        _add_repository(covers, scope.repository)
    if checkout := checkout_at(scope.checkout) if scope.checkout else None:
        covers.aliases += checkout.aliases()
    return _plan(path, f"{tilde(path)} and its later sessions", covers)


def plan_folder(given: str) -> Plan:
    folder = os.path.abspath(os.path.expanduser(given))
    started_in = graph.column("SELECT DISTINCT cwd FROM session WHERE cwd != ''")
    inside = array(each for each in started_in if is_within(each, [folder]))
    covers = Covers(graph.column(f"SELECT id FROM session WHERE cwd {_AMONG}", inside))
    for repository, path in repositories.main_checkouts().items():
        if is_within(path, [folder]):
            _add_repository(covers, repository)
    if not (covers.sessions or covers.repositories or os.path.isdir(folder)):
        raise AxError(f"{tilde(folder)} is not a folder, and no session ran there. Check its name.")
    covers.sessions, covers.folders = _with_descendants(covers.sessions), [folder]
    return _plan(folder, f"all that ran, or will run, in {tilde(folder)}", covers)


def forget(plan: Plan) -> None:
    tombstones.save(plan.name, plan.covers)
    catch_up()


def lift(given: str) -> str:
    """Whatever transcripts are still on disk are read again. Returns the tombstone's name."""
    folder = os.path.abspath(os.path.expanduser(given))
    names = [each.name for each in tombstones.listed()]
    found = [each for each in names if each in (given, folder)] or [
        each for each in names if given and (each.startswith(given) or each.endswith(f"/{given}"))
    ]
    if len(found) != 1:
        raise AxError(f"{given!r} names {count(len(found), 'tombstone')}. See `ax forget --list`.")
    catch_up()
    ledger.rows("DELETE FROM tombstone WHERE name = ?", found[0])
    catch_up()
    return found[0]


def _add_repository(covers: Covers, repository: str) -> None:
    sql = "SELECT id FROM repository WHERE ?1 IN (id, merged_into)"
    covers.repositories += ledger.column(sql, repository)
    covers.aliases += repositories.aliases_of(repository)
    own = graph.column("SELECT id FROM session WHERE repository = ?", repository)
    covers.sessions = _with_descendants([*covers.sessions, *own])


def _with_descendants(ids: list[str]) -> list[str]:
    """A sub-agent's brief and a fork's history are the words of the session that it came from."""
    found, newest = set(ids), ids
    sql = f"SELECT id FROM session WHERE parent {_AMONG} OR forked_from {_AMONG}"
    while newest := [each for each in graph.column(sql, array(newest)) if each not in found]:
        found.update(newest)
    return sorted(found)


def _plan(name: str, what: str, covers: Covers) -> Plan:
    covers.lessons = _lessons_behind(covers)
    notes = [
        f"This forgets {what}: {count(len(covers.sessions), 'session')}, with sub-agents and forks, "
        f"their retros, and their evidence for {count(len(covers.lessons), 'lesson')}.",
        "A lesson with no other evidence goes too. The transcripts and your files are not touched.",
    ]
    notes += [
        f"You accepted “{each.draft.title}”, so it stays. To forget it too, "
        f"first run `ax improve undo {each.sig}`."
        for each in running_experiments()
        if each.lesson in covers.lessons
    ]
    if backups.damaged_folder().exists():
        notes.append(f"The damaged databases in {tilde(backups.damaged_folder())} are deleted.")
    return Plan(name, covers, notes)


def _lessons_behind(covers: Covers) -> list[str]:
    sessions = array(covers.sessions)
    causes = graph.column(
        f"SELECT DISTINCT cause FROM session JOIN friction ON session = number WHERE id {_AMONG}",
        sessions,
    )
    found = {
        *ledger.column(f"SELECT lesson FROM lesson_source WHERE cause {_AMONG}", array(causes)),
        *ledger.column(f"SELECT lesson FROM evidence WHERE session {_AMONG}", sessions),
        *ledger.column(f"SELECT lesson FROM statement WHERE session {_AMONG}", sessions),
    }
    places = set(covers.repositories)
    found |= {
        e.id for e in Lesson.select() if not places.isdisjoint([e.repository, *e.repositories])
    }
    return sorted(found)
