"""An experiment in full: its verdict, its rates, its timeline and the sessions behind them."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.ids import short_id
from ax_tui.core.paths import tilde
from ax_tui.core.text import count, reference
from ax_tui.core.verdicts import Observed, Opportunity, Verdict
from ax_tui.fixes.experiments.checkpoints import Checkpoint
from ax_tui.fixes.experiments.follow_ups import next_steps
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.experiments.reasons import caveats_for, reason_for
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.ui.display.costs import toll_words
from ax_tui.ui.display.text import (
    VERDICT_COLOURS,
    Paragraph,
    bullets,
    facts,
    line,
    literal,
    section,
)

BAR_WIDTH = 12
MEANINGS: dict[Verdict, str] = {
    "adopted": "the mistake has at least halved",
    "partial": "it is rarer, but has not halved",
    "ignored": "the fix made no difference",
    "regressed": "it does harm, or the mistake is more common",
    "no_longer_needed": "the situation no longer comes up",
}
_GROUPS = {"baseline": "before", "after": "with the fix", "control": "without the fix"}
_MEASURES = {
    "check": "Mistake rate",
    "request": "Requests that went without it",
    "recurrence": "Sessions in which it came up again",
    "recovery": "Sessions that met the error more than once",
}


def fraction(rate: Rate) -> str:
    return f"{rate.mistakes:,}/{rate.opportunities:,}"


def experiment_state(view: ExperimentView) -> str:
    return _state(view).replace("_", " ")


def state_style(view: ExperimentView) -> str:
    colour = VERDICT_COLOURS.get(view.verdict or "", "dim") if view.closed_at is None else "dim"
    return f"bold {colour}" if view.is_due else colour


def _state(view: ExperimentView) -> str:
    if view.closed_at is not None:
        return "ended" if view.ended_by else "undone"
    if view.is_due and view.latest:
        return f"due: {view.suggested or 'too thin'}"
    return "guarded" if view.observed.is_guarded else view.locked or "running"


def experiment_lines(view: ExperimentView) -> Iterator[Paragraph]:
    yield line(view.draft.title, "bold")
    where = view.checkout.rpartition("/")[2] if view.checkout else "all projects"
    yield facts(experiment_state(view), "trial" if view.is_trial else view.form, where)
    heading = f"Suggested: {view.suggested} ({view.proof})" if view.suggested else "No suggestion"
    heading = heading.replace("_", " ")
    reasons = [
        line(reason_for(view)),
        *map(line, next_steps(view)),
        *(line(caveat, "dim") for caveat in caveats_for(view)),
    ]
    yield from section(heading, reasons, f"bold {VERDICT_COLOURS.get(view.suggested or '', '')}")
    yield from section(f"{_MEASURES[view.measure]}, with its 95% interval", _rates(view))
    yield from section("What the job took", _efforts(view.observed))
    yield from section("Timeline", _timeline(view))
    yield from section("Checkpoints", bullets(_history(view)))
    yield from section("Lesson", [line(view.draft.text), *bullets(map(tilde, view.files))])
    for group, opportunities in view.groups.items():
        yield from section(f"Sessions {_GROUPS[group]}", map(_session, reversed(opportunities)))
    yield line()
    yield facts(short_id(view.sig), view.checkout and tilde(view.checkout))


def _rates(view: ExperimentView) -> Iterator[Paragraph]:
    labels = ("Without", "With") if view.is_trial else ("Before", "After")
    for label, rate in zip(labels, (view.without, view.with_fix), strict=True):
        yield Paragraph(
            _bar(rate) if rate.opportunities else Text("no sessions", "dim"), Text(f"{label:8}")
        )
    with_fix = view.with_fix
    yield line(
        f"{with_fix.addressed:,} addressed of {count(with_fix.opportunities, 'opportunity', 'opportunities')}."
    )
    if view.prevented:
        yield line(
            f"Prevented in {count(view.prevented, 'session')}, with {count(view.false_alarms, 'false alarm')}."
        )
    if saved := toll_words(view.saved):
        yield line(f"By ax's estimate it has saved {saved}.")


def _efforts(observed: Observed) -> Iterator[Paragraph]:
    for label, effort in (("Before", observed.effort_before), ("With it", observed.effort_after)):
        if effort:
            took = f"typically {count(effort.calls, 'call')}, with {count(effort.corrections, 'correction')}"
            yield Paragraph(
                Text(f"{took} in {count(effort.sessions, 'session')}"), Text(f"{label:8}")
            )


def _bar(rate: Rate) -> Text:
    low, high = rate.interval
    first, point, last = (round(each * (BAR_WIDTH - 1)) for each in (low, rate.share, high))
    return Text.assemble(
        ("─" * first, "dim"),
        ("━" * (point - first) + "●" + "━" * (last - point), "cyan"),
        ("─" * (BAR_WIDTH - 1 - last), "dim"),
        f" {rate.share:4.0%} ({low:.0%}–{high:.0%}) {fraction(rate)}",
    )


def _timeline(view: ExperimentView) -> Iterator[Paragraph]:
    groups = view.groups
    marks = Text.assemble(
        *map(_mark, groups["baseline"]), (" ┃accepted┃ ", "bold"), *map(_mark, groups["after"])
    )
    yield Paragraph(marks)
    if groups["control"]:
        yield Paragraph(Text.assemble(*map(_mark, groups["control"])), Text("Without: "))
    has_unread = any(opportunity.is_unread for opportunity in groups["after"])
    others = "  ◆ prevented" * bool(view.prevented) + "  ? not read yet" * has_unread
    yield line(f"One mark a session: ✗ mistake  ✓ none{others}", "dim")


def _mark(opportunity: Opportunity) -> Text:
    if opportunity.mistake or opportunity.backfired:
        return Text("✗", "red")
    if opportunity.is_unread:
        return Text("?", "dim")
    return Text("◆", "cyan") if opportunity.prevented else Text("✓", "green")


def _history(view: ExperimentView) -> list[str]:
    events = [(view.accepted_at, "Accepted")]
    events += [
        (checkpoint.at, _checkpoint(checkpoint))
        for checkpoint in view.checkpoints
        if checkpoint.is_reached or view.closed_at is None
    ]
    events += [(lock.at, f"Locked as {lock.verdict}") for lock in view.locks]
    if view.closed_at is not None:
        events.append(
            (view.closed_at, f"Ended by {short_id(view.ended_by)}" if view.ended_by else "Undone")
        )
    return [
        f"{times.local_date(at)}  {what}" for at, what in sorted(events, key=lambda each: each[0])
    ]


def _checkpoint(point: Checkpoint) -> str:
    if not point.is_reached:
        return f"Day {point.day}"
    return f"Day {point.day}: {point.suggested or 'too thin'}, {fraction(point.with_fix)} mistakes"


def _session(opportunity: Opportunity) -> Paragraph:
    note = "  false alarm" * opportunity.false_alarm + "  the fix failed" * opportunity.backfired
    return Paragraph(
        literal(
            f"{times.local_date(opportunity.at)}  {reference(opportunity.session, None)}{note}",
            "dim",
        ),
        _mark(opportunity) + " ",
        (opportunity.session, None),
    )
