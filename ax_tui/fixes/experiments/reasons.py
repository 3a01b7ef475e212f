"""A verdict, or the lack of one, in plain words."""

from collections.abc import Iterator
from math import ceil

from ax_tui.core import clock
from ax_tui.core.clients import titles
from ax_tui.core.findings import Draft, Form
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.core.verdicts import Obstacle, Opportunity
from ax_tui.fixes.experiments.checkpoints import CHECKPOINT_DAYS, GOOD_NEWS, Checkpoint
from ax_tui.fixes.experiments.counting import BUSY_SESSIONS
from ax_tui.fixes.experiments.judging import SET_ASIDE, clean_run_before, is_halved, more_needed
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.experiments.opportunities import measure_of
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.store.ledger import installations

_CONCLUSIONS = {
    "adopted": "clearly lower, and at least halved",
    "partial": "clearly lower, but not halved",
    "ignored": "much as before",
    "regressed": "clearly higher",
}
_ONLY_WORDS = (
    "This lesson has no check, so silence proves nothing: only sessions that a reflection has read "
    "can show that it is kept."
)
_ONLY_USE = "This measures whether the skill is used, and not whether it helps."
_OBSTACLES: dict[Obstacle, str] = {
    "no_hook": "ax's hooks did not run in them. {Install}, and then run `ax doctor`.",
    "hookless": "they ran in {hookless}, where ax has no hooks. {Undo}, and accept it as guidance.",
    "no_room": "the start hook had no room for it. Raise `prime.budget` with `ax config`.",
    "other_client": "they ran in a client that it was not written for. {Install}, "
    "and the start hook will give it to them.",
    "other_checkout": "they ran in other checkouts, which lack the file. Commit it, or {install}.",
    "removed": "what ax wrote was deleted. {Undo}, and accept it again.",
    "not_loaded": "their client did not load the file. `ax doctor` says why.",
}


def reason_for(view: ExperimentView) -> str:
    if view.latest and view.latest.suggested:
        return _why(view, view.latest)
    if not view.observed.opportunities:
        return _why_nothing_counts(view)
    counts = _counts(view, view.without, view.with_fix)
    if view.closed_at is not None:
        return f"It ended with no verdict: {counts}."
    so_far = f"{counts[0].upper()}{counts[1:]}"
    if not view.is_trial and (clean := clean_run_before(view.baseline)):
        return f"{so_far}. But it had stopped {count(clean, 'session')} before the accept, so the fix earns no credit."
    if unread := sum(opportunity.is_unread for opportunity in view.observed.opportunities):
        return (
            f"{so_far}, as far as ax can see. "
            f"{step('reflect', leads=True)} to have {count(unread, 'session')} read for breaches."
        )
    if view.checkpoints[-1].is_reached:
        ask = "" if view.locked else ", so lock a verdict yourself or retire the fix"
        return f"At day {view.checkpoints[-1].day} the evidence was still too thin: {counts}{ask}."
    more = more_needed(view.without, view.with_fix, view.is_trial, Rate.of(view.baseline).share)
    day = next(checkpoint.day for checkpoint in view.checkpoints if not checkpoint.is_reached)
    if more == 0:
        return f"{so_far}, and ax will judge that at day {day}."
    if more is None:
        remedy = "" if view.is_trial or is_about_safety(view.draft) else ", though a trial might"
        return f"{so_far}: at these rates more sessions will not tell a fix from luck{remedy}."
    needed = count(more, "more opportunity", "more opportunities")
    return f"Too early to tell: {counts}, and a verdict needs about {needed}."


def _why_nothing_counts(view: ExperimentView) -> str:
    observed, install = view.observed, step("install", leads=True)
    if view.closed_at is not None:
        return "It ended before any session met the situation."
    if view.form == "hint" and observed.obstacle == "no_room":  # The start hook did run.
        if observed.unexposed:
            met = count(observed.unexposed, "session")
            return (
                f"{met} met the error and got no hint. {install} again, and then run `ax doctor`."
            )
    elif observed.obstacle:
        why = _OBSTACLES[observed.obstacle].format(
            install=step("install"),
            Install=install,
            hookless=observed.hookless and titles("and", observed.hookless),
            Undo=step("undo_accept", short_id(view.sig), leads=True),
        )
        return f"It has reached none of the sessions since it was accepted: {why}"
    if (view.is_trial or view.form in ("hook", "hint")) and not installations.any_exists():
        return f"It can reach no session, as ax's hooks are not installed. {install}."
    if not observed.sessions:
        where = f" in {tilde(view.checkout)}" if view.checkout else ""
        return f"No session has begun{where} since it was accepted. Start a new one, and {step('ingest')}."
    ask = " Lock a verdict yourself, or retire the fix." * (view.is_due and not view.locked)
    return f"The situation has not come up in the {count(observed.sessions, 'session')} since it was accepted.{ask}"


def _why(view: ExperimentView, point: Checkpoint) -> str:
    if point.suggested == "no_longer_needed":
        return f"By day {point.day}, {BUSY_SESSIONS} sessions or more had run, and none needed the fix."
    if point.backfires:
        return f"What it advises could not be run in {_of(point.backfires)} sessions that lately tried."
    if point.relapse:
        return f"It worked at first, but the mistake has since come back in {_of(point.relapse)} sessions."
    conclusion = _CONCLUSIONS[point.suggested or ""]
    if point.suggested == "partial" and is_halved(point.without, point.with_fix):
        conclusion = "clearly lower, but not from the start, so something else may be the cause"
    if point.suggested == "ignored" and point.with_fix.share > point.without.share:
        conclusion = "no lower than before"
    when = f"By day {point.day}" if point in view.checkpoints else "So far"
    return f"{when} {_counts(view, point.without, point.with_fix)}: {conclusion}."


def _counts(view: ExperimentView, without: Rate, with_fix: Rate) -> str:
    other = "without it" if view.is_trial else "before"
    if view.measure == "request" and view.form == "skill" and not view.is_trial:
        jobs = count(with_fix.opportunities, "session")
        return f"the skill was used in {with_fix.addressed:,} of {jobs} that did its job"
    what = "the error came again" if view.measure == "recovery" else "the mistake was made"
    return f"{what} in {_of(with_fix)} sessions with the fix, against {_of(without)} {other}"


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
    if observed.hookless and observed.obstacle != "hookless":
        found.append(
            f"It cannot reach {titles('or', observed.hookless)}, where ax has no hooks, so those sessions do not count."
        )
    if observed.unexposed and not observed.obstacle:
        found.append(
            f"Not counted: {count(observed.unexposed, 'session')} in scope that the fix did not reach."
        )
    if view.measure == "recurrence":
        found.append(_ONLY_WORDS)
    if view.measure == "request" and view.form == "skill":
        found.append(_ONLY_USE)
    if not view.is_trial and view.suggested in GOOD_NEWS:
        found.append(
            "Before/after cannot rule out another cause, such as a new model, tool or kind of work."
        )
    return found


def _later_news(view: ExperimentView) -> Iterator[str]:
    """Sessions since the last checkpoint, where they tell another story than it did."""
    if (point := view.latest) is None:
        return
    since = Rate.of(later for later in view.groups["after"] if later.at > point.at)
    looks_high = since.opportunities >= SET_ASIDE and not is_halved(view.without, since)
    if since.opportunities and (
        point.suggested == "no_longer_needed" or (point.suggested == "adopted" and looks_high)
    ):
        yield f"Since day {point.day} the mistake has been made in {_of(since)} sessions, which this leaves out."


def forecast(draft: Draft, form: Form, baseline: list[Opportunity], is_trial: bool) -> str:
    """When a verdict can be expected, if the fix works and the situation keeps its pace."""
    rate, nothing = Rate.of(baseline), Rate(0, 0)
    needed = more_needed(nothing if is_trial else rate, nothing, is_trial, rate.share)
    weaker = f" {_ONLY_WORDS}" if measure_of(draft, form) == "recurrence" else ""
    if clean := not is_trial and clean_run_before(baseline):
        return (
            f"The last {clean} sessions got this right without the fix, so it can earn no credit."
        )
    if not needed or not baseline:
        remedy = "" if is_trial or is_about_safety(draft) else " A trial might."
        if form == "hint":
            return (
                f"A hint is judged by whether its error comes twice in a session. That happened in "
                f"{count(rate.mistakes, 'recent session')}, so ax may never tell this fix from luck.{remedy}"
            )
        return f"With {count(rate.mistakes, 'mistake')} to go by, ax may never tell this fix from luck.{remedy}"
    days = ceil(needed * max(1.0, (clock.now() - baseline[0].at) / clock.DAY) / len(baseline))
    day = next((day for day in CHECKPOINT_DAYS if day >= days), None)
    when = (
        f"expect one at day {day}"
        if day
        else f"at the recent pace that is more than {CHECKPOINT_DAYS[-1]} days"
    )
    return f"A verdict needs about {needed} more sessions that meet this situation: {when}.{weaker}"
