"""Decide which sessions are owed a written retro, and see that they get one."""

from pathlib import Path

from ax_tui.clients.models import budget
from ax_tui.clients.models.backend import ModelError, Unavailable
from ax_tui.clients.models.client_backend import is_same_endpoint
from ax_tui.core import clock, config, faults, paths
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.errors import AxError
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.retros.writing import write_retro
from ax_tui.store.graph import frictions, sessions
from ax_tui.store.graph.sessions import Session
from ax_tui.store.ledger import entries, hook_reports
from ax_tui.store.ledger.models import HookedSession

CALLS_THAT_ARE_REAL_WORK = 5
# An open session that pauses often must not be paid for at every pause.
CALLS_BETWEEN_PAUSES = 40
RETRY_SECONDS = 900
# A client may report the end of a session before it has written the last rows.
LATE_ROWS_SECONDS = 120
# A job that the cap held back is dropped after this, so that no backlog builds up.
EXPIRY_SECONDS = 3 * clock.DAY


def write_next_retro() -> bool:
    """Do one job that is due, a main session's first. False when there is none to do now."""
    try:
        settings = config.load()
    except AxError:  # The jobs wait until the file is mended. The doctor reports it.
        return False
    for job, session in sorted(_due(settings), key=lambda pair: bool(pair[1].role)):
        # Sub-agents are many, and must not use up the day before their parents have ended.
        if session.role and budget.spent_today().calls * 2 >= settings.models.daily_calls:
            continue
        if not settings.models.retro and not is_same_endpoint(
            job.client, Path(job.profile), job.endpoint
        ):
            continue
        try:
            write_retro(session, profile=Path(job.profile))
        except Unavailable:
            continue
        except ModelError as error:
            faults.log(str(paths.data_folder()), "retro", str(error))
            if job.failed_at is None:
                hook_reports.note_failed_retro(job.session)
                return True
        hook_reports.stop_waiting(job)
        return True
    return False


def _due(settings: config.Config) -> list[tuple[HookedSession, Session]]:
    due, now = [], clock.now()
    for job in hook_reports.awaiting("agent"):
        session = sessions.with_id(job.session)
        quiet = now - max(job.heard_at, session.ended_at if session else 0)
        has_a_writer = settings.retros.mode == "agent" and (
            settings.models.retro or job.client in PROGRAMS
        )
        if not has_a_writer or (job.has_ended and quiet > EXPIRY_SECONDS):
            hook_reports.stop_waiting(job)
        elif job.failed_at and now - job.failed_at < RETRY_SECONDS:
            continue
        elif job.has_ended or quiet >= settings.retros.idle_minutes * 60:
            if session and _has_something_new(session, job.has_ended):
                due.append((job, session))
                if not job.has_ended:  # Its time runs from the sweep, which may come days later.
                    job.has_ended, job.heard_at = True, now
                    job.save()
            elif quiet > LATE_ROWS_SECONDS:
                hook_reports.stop_waiting(job)
    return due


def _has_something_new(session: Session, has_ended: bool) -> bool:
    """Real work or friction since its last written retro. A person's is never written over."""
    earlier = entries.latest_retro(session.id)
    since = earlier.at if earlier else 0
    calls = [call for call in timeline_of(session.number).calls if call.at > since]
    if earlier and (
        earlier.author == "user" or (not has_ended and len(calls) < CALLS_BETWEEN_PAUSES)
    ):
        return False
    return (
        len(calls) >= CALLS_THAT_ARE_REAL_WORK
        or any(call.tool == "edit" for call in calls)
        or any(friction.at > since for friction in frictions.of_session(session.number))
    )
