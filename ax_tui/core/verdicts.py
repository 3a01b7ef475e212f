"""The records of an experiment, stored as JSON."""

from typing import Literal

from msgspec import Struct, field

from ax_tui.core.findings import Draft

Verdict = Literal["adopted", "partial", "ignored", "regressed", "no_longer_needed"]
Purpose = Literal["guard", "reword", "keep", "revert", "retire"]
ArtifactState = Literal["intact", "edited", "deleted"]


class Opportunity(Struct, omit_defaults=True):
    """One independent session in which the situation came up. `withheld` is a trial's control arm."""

    session: str
    at: float
    mistake: bool
    prevented: bool = False
    false_alarm: bool = False
    withheld: bool = False


class Absence(Struct):
    """A time during which sessions say nothing about a fix, as when its file was not on disk."""

    since: float
    until: float | None = None

    def covers(self, at: float) -> bool:
        return self.since < at <= (self.until or at)


class Observed(Struct, omit_defaults=True):
    """`busy_at` is when enough sessions had run for silence to mean something.

    `unexposed` counts opportunities in scope that the fix never reached, and `unproven` those that
    took the old way and came to no harm by it. `removed_from` are the files that its ending changed.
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
