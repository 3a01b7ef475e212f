"""Reflect with nobody watching, for a user who has turned that on."""

from pathlib import Path

from msgspec.structs import replace

from ax_tui.clients.models.client_backend import is_same_endpoint
from ax_tui.core import clock, config, faults, paths
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.errors import AxError
from ax_tui.fixes.reflect.planning import Plan, plan_for
from ax_tui.fixes.reflect.running import Run
from ax_tui.fixes.reflect.subjects import ENOUGH_NEW_SESSIONS, Subject, subjects_in
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import dossiers
from ax_tui.store.ledger import hook_reports, reflections

LEAST_SECONDS_BETWEEN = 7 * clock.DAY


def reflect_on_what_is_due() -> bool:
    """One repository at most, so that the day's cap is left for retros too. True if it tried."""
    tried = reflections.latest(only_answered=False)
    for subject in subjects_in(Scope()):
        is_rested = clock.now() - tried.get(subject.repository or "", 0) >= LEAST_SECONDS_BETWEEN
        if not (subject.repository and is_rested):
            continue
        try:
            if plan := _plan_if_due(subject):
                run = Run(plan, unattended=True)
                run.carry_out()
                _log(run.problems)
                return True
        except AxError as error:
            _log([error])
    return False


def _plan_if_due(subject: Subject) -> Plan | None:
    """Unless a model is named, sessions go only to the client and the provider that already had them."""
    models = config.load().models
    if named := models.reflect or models.retro:
        return plan_for([subject], named) if subject.unread >= ENOUGH_NEW_SESSIONS else None
    for client, unread in subject.sessions_by_client(since=subject.reflected_at).items():
        own = replace(subject, client=client)
        is_due = client in PROGRAMS and unread >= ENOUGH_NEW_SESSIONS
        if is_due and (profile := _only_profile_of(own)):
            return plan_for([own], client, profile)
    return None


def _only_profile_of(subject: Subject) -> Path | None:
    """This worker has the environment of whichever session woke it, perhaps with another provider."""
    ids = set(dossiers.session_ids(subject.shown))
    ids |= subject.sessions_elsewhere().keys()
    hooked = hook_reports.of_sessions(ids)
    if len(profiles := {each.profile for each in hooked}) > 1:
        reflections.record(subject.repository or "", clock.now(), was_answered=False)
        raise AxError(
            f"{subject.name} is used with several profiles. Set `models.reflect` to choose a model."
        )
    if not profiles:
        return None
    profile = Path(profiles.pop())
    seen = {(each.client, each.endpoint) for each in hooked}
    is_same = all(is_same_endpoint(client, profile, endpoint) for client, endpoint in seen)
    return profile if is_same else None


def _log(problems: list[AxError]) -> None:
    for error in problems:
        faults.log(str(paths.data_folder()), "reflect", str(error))
