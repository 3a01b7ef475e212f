"""The records of an experiment, stored as JSON."""

from typing import Literal

from msgspec import Struct, field

from ax_tui.core.findings import Draft

Verdict = Literal["adopted", "partial", "ignored", "regressed", "no_longer_needed"]
Purpose = Literal["guard", "write", "reword", "keep", "revert", "retire"]
ArtifactState = Literal["intact", "edited", "deleted"]
# Why a fix did not reach a session.
Obstacle = Literal[
    "no_hook", "hookless", "no_room", "other_client", "other_checkout", "removed", "not_loaded"
]


class Opportunity(Struct, omit_defaults=True):
    """One independent session in which the situation came up. `withheld` is a trial's control arm.

    It `backfired` if following the fix failed. It `is_unread` if only a reader could tell that it
    went well, and none has looked yet.
    """

    session: str
    at: float
    mistake: bool
    prevented: bool = False
    false_alarm: bool = False
    withheld: bool = False
    backfired: bool = False
    is_unread: bool = False


class Absence(Struct):
    """A time during which sessions say nothing about a fix, as when its file was not on disk."""

    since: float
    until: float | None = None

    def covers(self, at: float) -> bool:
        return self.since < at <= (self.until or at)


class Effort(Struct, frozen=True):
    """What a job took, over the sessions that did it: the median of calls, and all corrections."""

    sessions: int
    calls: int
    corrections: int


class Observed(Struct, omit_defaults=True):
    """`busy_at` is when enough sessions had run for silence to mean something.

    `unexposed` counts opportunities in scope that the fix never reached, and `unproven` those that
    took the old way and came to no harm by it. `removed_from` are the files that its ending changed.
    `obstacle` is what kept it from most sessions, while it has reached none. The efforts are a skill's.
    `hookless` are the clients that it missed because ax has no hooks there.
    `stamp` stands for the inputs, so that nothing is counted again until they change.
    """

    opportunities: list[Opportunity] = field(
        default_factory=list, name="outings"
    )  # As 0.1 stored it.
    unexposed: int = 0
    unproven: int = 0
    is_guarded: bool = False
    removed_from: list[str] = []
    busy_at: float | None = None
    artifact: ArtifactState = "intact"
    absences: list[Absence] = []
    sessions: int = 0
    obstacle: Obstacle | None = None
    hookless: list[str] = []
    effort_before: Effort | None = None
    effort_after: Effort | None = None
    stamp: str = ""


class FollowUp(Struct):
    """What a verdict leads to. It has words of its own, as the lesson's are frozen."""

    purpose: Purpose
    experiment: int
    reason: str
    draft: Draft
    by_verdict: bool = True

    @property
    def removes(self) -> bool:
        return self.purpose in ("revert", "retire")
