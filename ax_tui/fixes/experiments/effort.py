"""What a skill's job took, before the skill and with it. Its verdict counts only use."""

from collections.abc import Iterable
from statistics import median_low

from ax_tui.core.verdicts import Effort
from ax_tui.store.graph.occasions import job_at


def effort_of(starts: Iterable[tuple[str, float]]) -> Effort | None:
    """From the session and time at which each job began. One that is no longer stored is left out."""
    jobs = [job for job in (job_at(session, at) for session, at in starts) if job[0]]
    if not jobs:
        return None
    calls, corrections = zip(*jobs, strict=True)
    return Effort(sessions=len(jobs), calls=median_low(calls), corrections=sum(corrections))
