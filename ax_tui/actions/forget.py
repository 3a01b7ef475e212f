"""Have ax forget a session, a repository or a folder, or let it read one again."""

import os
from pathlib import Path

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.ids import short_id
from ax_tui.core.locks import lock
from ax_tui.core.paths import tilde
from ax_tui.core.text import count, one_line
from ax_tui.history.ingest.exclusions import Exclusions, is_within
from ax_tui.history.ingest.plan import has_outdated_files
from ax_tui.history.queries.scope import scope_named
from ax_tui.history.queries.sessions import NoSuchSession, find_session
from ax_tui.history.repositories.checkouts import checkout_at
from ax_tui.history.repositories.forgotten import aliases_to_forget
from ax_tui.history.repositories.stage import place_sessions, repository_at
from ax_tui.loop.catch_up import catch_up
from ax_tui.store import ledger_backup
from ax_tui.store.graph import events, families, frictions, session_places
from ax_tui.store.graph.sessions import numbers_of
from ax_tui.store.graph.turns import keys_of
from ax_tui.store.ledger import clones, erasure, experiments, lessons, repositories, tombstones
from ax_tui.store.ledger.tombstones import Covers


class Plan(Struct, frozen=True):
    name: str
    covers: Covers
    notes: list[str]


def plan_session(given: str) -> Plan:
    try:
        session = find_session(given)
    except NoSuchSession:  # Forgetting it again takes a fix that has since been undone.
        if (
            len(
                earlier := [
                    tombstone
                    for tombstone in tombstones.listed()
                    if tombstone.name.startswith(given)
                ]
            )
            != 1
        ):
            raise
        return _plan(earlier[0].name, f"what is left of {earlier[0].name}", earlier[0].covers)
    ids = families.with_descendants([session.id])
    turns = keys_of(ids)
    what = f"the session “{one_line(session.title, 60)}”"
    return _plan(session.id, what, Covers(sessions=ids, turns=turns))


def plan_repository(given: str) -> Plan:
    if "/" in given and os.path.isdir(given) and not checkout_at(given):
        raise AxError(f"{given} is not in a git checkout. Use --folder for it.")
    _finish_upgrade()
    with lock("catch-up"):  # An origin may have changed, and with it what the repository takes in.
        if os.path.isdir(os.path.expanduser(given)):
            repository_at(Path(given).expanduser().absolute())
        place_sessions()
    scope = scope_named(given)
    path, covers = scope.path or given, Covers()
    if scope.repository:
        _add_repository(covers, scope.repository)
    return _plan(path, f"{tilde(path)} and its later sessions", covers)


def plan_folder(given: str) -> Plan:
    _finish_upgrade()
    folder = os.path.abspath(os.path.expanduser(given))
    covers = Covers(folders=[folder])
    exclusions = Exclusions([covers])
    inside = filter(exclusions.excludes_path, session_places.folders())
    covers.sessions = session_places.ids_in_folders(inside)
    for repository in repositories.current(repositories.main_checkouts()):
        if _lies_within(repository, folder):
            _add_repository(covers, repository)
    # A clone that is made elsewhere is not in the folder.
    covers.aliases = [alias for alias in covers.aliases if not alias.startswith("remote:")]
    is_known = covers.sessions or covers.repositories or os.path.isdir(folder)
    if not (is_known or _turns_of_visitors(covers)):
        raise AxError(f"{tilde(folder)} is not a folder, and no session ran there. Check its name.")
    covers.sessions = families.with_descendants(covers.sessions)
    return _plan(folder, f"all that ran, or will run, in {tilde(folder)}", covers)


def forget(plan: Plan) -> None:
    tombstones.save(plan.name, plan.covers)
    catch_up()


def lift(given: str) -> str:
    """Whatever transcripts are still on disk are read again. Returns the tombstone's name."""
    folder = os.path.abspath(os.path.expanduser(given))
    names = [tombstone.name for tombstone in tombstones.listed()]
    found = [name for name in names if name in (given, folder)] or [
        name for name in names if given and (name.startswith(given) or name.endswith(f"/{given}"))
    ]
    if len(found) != 1:
        raise AxError(f"{given!r} names {count(len(found), 'tombstone')}. See `ax forget --list`.")
    catch_up()
    tombstones.remove(found[0])
    catch_up()
    return found[0]


def _finish_upgrade() -> None:
    """An earlier reader did not store the folder in which each thing was said."""
    if has_outdated_files():
        catch_up()


def _lies_within(repository: str, folder: str) -> bool:
    """Every clone of it does. A worktree goes with its clone."""
    own = clones.of_repository(repository)
    places = [clone.git_folder for clone in own if clone.git_folder] or [
        clone.root for clone in own
    ]
    return bool(places) and all(is_within(place, [folder]) for place in places)


def _add_repository(covers: Covers, repository: str) -> None:
    covers.repositories += repositories.ids_of(repository)
    covers.aliases += aliases_to_forget(repository)
    own = session_places.ids_in_repository(repository)
    covers.sessions = families.with_descendants([*covers.sessions, *own])


def _plan(name: str, what: str, covers: Covers) -> Plan:
    visits = _turns_of_visitors(covers)
    covers.turns += visits
    covers.lessons = sorted({*covers.lessons, *_lessons_behind(covers, set(visits.values()))})
    notes = [
        f"This forgets {what}: {count(len(covers.sessions), 'session')}, with sub-agents and forks, "
        f"their retros, and their evidence for {count(len(covers.lessons), 'lesson')}.",
        "A lesson with too little evidence left goes too. The transcripts and your files are not touched.",
    ]
    if visits:
        notes.insert(
            1, f"It also forgets {count(len(visits), 'turn')} that other sessions took there."
        )
    notes += [
        f"You accepted “{experiment.draft.title}”, so it stays. To forget it too, "
        f"run `ax improve undo {short_id(experiment.sig)}` and then this command."
        for experiment in experiments.running()
        if experiment.lesson in covers.lessons
    ]
    if ledger_backup.damaged_folder().exists():
        notes.append(
            f"The damaged databases in {tilde(ledger_backup.damaged_folder())} are deleted."
        )
    return Plan(name, covers, notes)


def _turns_of_visitors(covers: Covers) -> dict[int, str]:
    """Each turn that took place there, or went there, in a session that began elsewhere, with that session's id."""
    if not (covers.folders or covers.aliases):
        return {}
    exclusions = Exclusions([covers])
    others = session_places.folders_of_others(covers.sessions)
    return {
        turn.key: session
        for number, session, cwd in others
        for turn in events.events_of(number, session, "placed")
        if exclusions.excludes_turn(turn, cwd)
    }


def _lessons_behind(covers: Covers, visitors: set[str]) -> list[str]:
    causes = frictions.causes_in(numbers_of([*covers.sessions, *visitors]))
    found = erasure.lessons_resting_on(causes, [*covers.sessions, *visitors])
    places = set(covers.repositories)
    found |= {
        lesson.id
        for lesson in lessons.listed()
        if not places.isdisjoint([lesson.repository, *lesson.repositories])
    }
    return sorted(found)
