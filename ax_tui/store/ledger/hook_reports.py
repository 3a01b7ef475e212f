"""What hooks have reported: sessions, the profiles that they ran in, and the fixes that reached them."""

from collections.abc import Iterable
from typing import Literal

from peewee import fn

from ax_tui.core import clock
from ax_tui.store.database import ledger
from ax_tui.store.fields import among
from ax_tui.store.ledger.models import Delivery, HookedSession, Profile

Awaited = Literal["inline", "agent"]


def note_session(heard: HookedSession) -> None:
    """A known session keeps its first start, and what it awaits unless it now awaits something else."""
    Profile.insert(client=heard.client, folder=heard.profile).on_conflict_ignore().execute()
    news = {
        HookedSession.profile: heard.profile,
        HookedSession.started_at: fn.coalesce(HookedSession.started_at, heard.started_at),
        HookedSession.heard_at: heard.heard_at,
        HookedSession.has_ended: heard.has_ended,
        HookedSession.awaits: fn.coalesce(heard.awaits, HookedSession.awaits),
        HookedSession.asked_at: fn.coalesce(heard.asked_at, HookedSession.asked_at),
        HookedSession.endpoint: heard.endpoint,
        HookedSession.failed_at: None,
    }
    if not HookedSession.update(news).where(HookedSession.session == heard.session).execute():
        heard.save(force_insert=True)


def note_deliveries(session: str, ways: dict[int, str], at: float) -> None:
    """`ways` are by experiment."""
    for experiment, way in ways.items():
        Delivery.insert(
            experiment=experiment, session=session, way=way, at=at
        ).on_conflict_ignore().execute()


def profiles() -> list[Profile]:
    return list(Profile.select())


def of_sessions(sessions: Iterable[str]) -> list[HookedSession]:
    return list(HookedSession.select().where(among(HookedSession.session, sessions)))


def started_after(at: float) -> list[str]:
    return list(
        HookedSession.select(HookedSession.session).where(HookedSession.started_at > at).scalars()
    )


def awaiting(mode: Awaited) -> list[HookedSession]:
    """The sessions that are owed a retro."""
    return list(HookedSession.select().where(HookedSession.awaits == mode))


def stop_waiting(job: HookedSession) -> None:
    """Note that a session is owed no retro.

    Unless a hook has spoken since this row was read, which means that the session went on.
    """
    HookedSession.update(awaits=None).where(
        HookedSession.session == job.session, HookedSession.heard_at == job.heard_at
    ).execute()


def note_failed_retro(session: str) -> None:
    HookedSession.update(failed_at=clock.now()).where(HookedSession.session == session).execute()


def deliveries_of(experiment: int) -> dict[str, str]:
    """The way in which each session had it from its start. A hint comes later, so it is not one."""
    ways = Delivery.select(Delivery.session, Delivery.way)
    return dict(
        ledger.tuples(ways.where(Delivery.experiment == experiment, Delivery.way != "hint"))
    )


def hints_of(experiment: int) -> dict[str, float]:
    """When each session, or sub-agent, was given it as a hint."""
    times = Delivery.select(Delivery.session, Delivery.at)
    return dict(
        ledger.tuples(times.where(Delivery.experiment == experiment, Delivery.way == "hint"))
    )


def totals() -> tuple[int, int]:
    """Deliveries, and sessions that were seen to start."""
    return Delivery.select().count(), HookedSession.select().where(
        HookedSession.started_at.is_null(False)
    ).count()
