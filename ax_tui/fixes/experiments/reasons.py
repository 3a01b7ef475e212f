"""A verdict, or the lack of one, in plain words."""

from collections.abc import Iterator
from math import ceil

from ax_tui.core import clock
from ax_tui.core.findings import Draft
from ax_tui.core.text import count
from ax_tui.core.verdicts import Opportunity
from ax_tui.fixes.experiments.checkpoints import CHECKPOINT_DAYS, Checkpoint
from ax_tui.fixes.experiments.counting import BUSY_SESSIONS
from ax_tui.fixes.experiments.judging import SET_ASIDE, more_needed
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.experiments.opportunities import measure_of
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.experiments.statistics import Rate

_CONCLUSIONS = {
    "adopted": "clearly lower, and at least halved",
    "partial": "clearly lower, but not halved",
    "ignored": "no clear drop",
    "regressed": "clearly higher",
}
_WEAKER = (
    "This lesson has no check, so ax can only see whether the finding comes back: weaker evidence."
)


def reason_for(view: ExperimentView) -> str:
    if view.latest and view.latest.suggested:
        return _why(view.latest, view.is_trial)
    counts = _counts(view.without, view.with_fix, view.is_trial)
    if view.closed_at is not None:
        if not view.with_fix.opportunities:
            return "It ended before any session met the situation."
        return f"It ended with no verdict: the mistake was made in {counts}."
    if (last := view.checkpoints[-1]).is_reached:
        then = _counts(last.without, last.with_fix, view.is_trial)
        ask = "" if view.locked else ", so lock a verdict yourself or retire the fix"
        return f"At day {last.day} the evidence was still too thin: the mistake was made in {then}{ask}."
    more = more_needed(view.without, view.with_fix, view.is_trial, Rate.of(view.baseline).share)
    day = next(checkpoint.day for checkpoint in view.checkpoints if not checkpoint.is_reached)
    if more == 0:
        return f"The mistake was made in {counts}, and ax will judge that at day {day}."
    if more is None:
        remedy = "" if view.is_trial or is_about_safety(view.draft) else ", though a trial might"
        return f"The mistake was made in {counts}: at these rates more sessions will not tell a fix from luck{remedy}."
    so_far = f"the mistake was made in {counts}, and " if view.with_fix.opportunities else ""
    return f"Too early to tell: {so_far}a verdict needs about {count(more, 'more opportunity', 'more opportunities')}."


def _why(point: Checkpoint, is_trial: bool) -> str:
    if point.suggested == "no_longer_needed":
        return f"By day {point.day}, {BUSY_SESSIONS} sessions or more had run, and none needed the fix."
    if point.relapse:
        return f"It worked at first, but the mistake has since come back in {_of(point.relapse)} sessions."
    counts = _counts(point.without, point.with_fix, is_trial)
    return f"By day {point.day} the mistake was made in {counts}: {_CONCLUSIONS[point.suggested or '']}."


def _counts(without: Rate, with_fix: Rate, is_trial: bool) -> str:
    return f"{_of(with_fix)} sessions with the fix, against {_of(without)} {'without it' if is_trial else 'before'}"


def _of(rate: Rate) -> str:
    return f"{rate.mistakes:,} of {rate.opportunities:,}"


def caveats_for(view: ExperimentView) -> list[str]:
    observed, found = view.observed, list(_later_news(view))
    if observed.is_guarded:
        found.append(
            "A guard now backs this up, so later sessions count in the guard's experiment."
        )
    if view.suggested == "no_longer_needed" and is_about_safety(view.draft):
        found.append("This is a safety rule, so ax proposes to retire it only if you lock that.")
    if observed.unproven:
        found.append(
            f"Not counted: {count(observed.unproven, 'session')} that took the old way without meeting its error."
        )
    if observed.artifact == "edited":
        found.append("What ax wrote has been edited, so the counts may mix two wordings.")
    if observed.artifact == "deleted":
        found.append(
            "What ax wrote has been deleted. Later sessions count only if the start hook gave them the lesson."
        )
    if observed.unexposed:
        found.append(
            f"Not counted: {count(observed.unexposed, 'session')} in scope that the fix did not reach."
        )
    if view.measure == "recurrence":
        found.append(_WEAKER)
    if not view.is_trial and view.suggested in _CONCLUSIONS:
        found.append(
            "Before/after cannot rule out another cause, such as a new model, tool or kind of work."
        )
    return found


def _later_news(view: ExperimentView) -> Iterator[str]:
    """Sessions since the last checkpoint, where they tell another story than it did."""
    if (point := view.latest) is None or point.relapse:
        return
    since = Rate.of(
        opportunity for opportunity in view.groups["after"] if opportunity.at > point.at
    )
    looks_high = since.share > view.without.share / 2
    differs = {"adopted": looks_high, "ignored": not looks_high, "regressed": not looks_high}
    if since.opportunities and (
        point.suggested == "no_longer_needed"
        or (point.suggested is None and view.checkpoints[-1].is_reached)
        or (since.opportunities >= SET_ASIDE and differs.get(point.suggested or ""))
    ):
        yield f"Since day {point.day} the mistake has been made in {_of(since)} sessions, which this leaves out."


def forecast(draft: Draft, baseline: list[Opportunity], is_trial: bool) -> str:
    """When a verdict can be expected, if the fix works and the situation keeps its pace."""
    rate, nothing = Rate.of(baseline), Rate(0, 0)
    needed = more_needed(nothing if is_trial else rate, nothing, is_trial, rate.share)
    weaker = f" {_WEAKER}" if measure_of(draft) == "recurrence" else ""
    if not needed or not baseline:
        remedy = "" if is_trial or is_about_safety(draft) else " A trial might."
        return f"With {count(rate.mistakes, 'mistake')} to go by, ax may never tell this fix from luck.{remedy}"
    days = ceil(needed * max(1.0, (clock.now() - baseline[0].at) / clock.DAY) / len(baseline))
    day = next((day for day in CHECKPOINT_DAYS if day >= days), None)
    when = (
        f"expect one at day {day}"
        if day
        else f"at the recent pace that is more than {CHECKPOINT_DAYS[-1]} days"
    )
    return f"A verdict needs about {needed} more sessions that meet this situation: {when}.{weaker}"
