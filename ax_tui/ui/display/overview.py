"""The home screen: what is new, what to do next, how the fixes fare, and the trends."""

from collections.abc import Callable, Iterator, Mapping

from msgspec.structs import replace
from rich.text import Text

from ax_tui.actions.overview import Overview, Period
from ax_tui.core import paths, times
from ax_tui.core.text import compact, count, dollars, series
from ax_tui.core.tolls import Toll
from ax_tui.fixes.experiments.checkpoints import GOOD_NEWS
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.history.queries.sessions import SessionView
from ax_tui.ui.display.columns import toll_column
from ax_tui.ui.display.costs import spend_words, toll_words
from ax_tui.ui.display.layout import LEAST_FOR_TWO_COLUMNS, Bars, OneLine, Rule, SideBySide
from ax_tui.ui.display.sessions import title_of
from ax_tui.ui.display.text import (
    VERDICT_COLOURS,
    Paragraph,
    column,
    line,
    literal,
    verdict_words,
    with_code,
)

_LABEL_WIDTH = 18
# The heading, the gaps, and the first rule.
_FIXED_LINES = 8


def overview_lines(
    found: Overview, is_reading: bool, keys: Mapping[str, str], size: tuple[int, int]
) -> Iterator[Paragraph]:
    """`keys` has the key for each step that can be offered, the best first. Lists fill the `size`."""
    if is_a_demo := paths.demo_mark().exists():
        yield line(
            "Demo: invented sessions, and a scripted answer in place of a model's.", "yellow"
        )
    yield from _headline(found, is_reading)
    yield line()
    yield from _steps(found, keys)
    if not found.sessions:
        return
    is_wide, room = size[0] >= LEAST_FOR_TWO_COLUMNS, size[1] - _FIXED_LINES - len(keys) - is_a_demo
    if is_wide:
        fixes = min(len(found.fixes), max(2, room - 13))
        bar_rows, listed = max(1, min(10, (room - fixes - 3) // 3)), room + 1
    else:
        fixes, bar_rows = min(len(found.fixes), max(2, room // 4)), 1
        listed = max(2, room - 4 - fixes - 2 * bool(fixes))
    right = [*_fixes(found.fixes, fixes), *_trends(found.period, bar_rows)]
    yield line()
    left = list(_waiting(found, listed))
    left += _latest(found.latest, listed - len(left))
    yield SideBySide(left[1:], right[1:])


def _headline(found: Overview, is_reading: bool) -> Iterator[Paragraph]:
    if not (found.sessions or is_reading):
        yield line(
            "ax finds the mistakes that your coding agent repeats, and offers fixes.", "bold"
        )
        yield line()
        yield line(found.why_no_sessions)
        return
    places = [found.scope.path] if found.scope.path else found.projects
    where = places[0].rpartition("/")[2] if len(places) == 1 else count(len(places), "project")
    read = count(found.sessions, "session") + f" in {where}" * bool(found.projects)
    if is_reading:
        yield line(f"Reading your transcripts… {read} so far.", "bold")
    elif news := found.news:
        counts = {"session": news.sessions, "new proposal": len(news.proposals)}
        told = series([count(number, noun) for noun, number in counts.items() if number])
        yield line(
            f"Since you looked on {times.brief(news.since)}: {told or 'nothing new'}.", "bold"
        )
    else:
        yield line(f"ax has read {read}.", "bold")
    if period := found.period:
        yield from _cost(found, period, where if places else "your sessions")


def _cost(found: Overview, period: Period, where: str) -> Iterator[Paragraph]:
    days, last = len(period.days), period.days[-1].date
    when = f"the last {days} days" if period.is_recent else f"the {days} days to {last:%b %d}"
    if spent := spend_words(period.spend):
        basis = " at API prices" * bool(period.spend.dollars and not period.spend.unpriced_tokens)
        yield line(f"In {when}, {where} used {spent}{basis}.")
    ever, took = spend_words(found.spend), toll_words(replace(found.toll, model_calls=0))
    mistakes = "Mistakes" if ever == spent else f"In all, {ever}. All mistakes"
    if took:
        yield line(f"{mistakes}, estimated: {took.removeprefix('about ')}.")


def _steps(found: Overview, keys: Mapping[str, str]) -> Iterator[Paragraph]:
    steps = {
        "verdicts": f"Decide on {count(found.due, 'verdict')}",
        "reflect": f"Have your own model write lessons from {count(found.unreflected, 'session')}. It asks first",
        "review": "Review the top fix. You see the diff before anything is written",
        "install": "Install the hooks: sessions then get your lessons",
        "demo": "Try the demo: an invented project in a temporary folder",
    }
    for number, (step, key) in enumerate(keys.items()):
        lead = Text.assemble(
            ("Next " if number == 0 else "     ", "bold yellow"), (f"{key:>5}  ", "bold cyan")
        )
        yield OneLine(Text(steps[step], "" if number else "bold"), lead)
    if not keys:
        yield line("Nothing needs you just now.", "green")


def _heading(title: str, note: str = "") -> list[Paragraph]:
    return [line(), Rule(Text.assemble((title, "bold"), (note and f"  {note}", "dim")))]


def _waiting(found: Overview, room: int) -> Iterator[Paragraph]:
    """The proposals, and then what recurs with none, as far as there is room."""
    shown = found.proposals[: max(2, room - 5 if found.unfixed and room > 10 else room)]
    notes = [f"{len(shown)} of {len(found.proposals)}"] * (len(shown) < len(found.proposals))
    notes += [f"{found.elsewhere} more in other projects"] * bool(found.elsewhere)
    if shown or found.elsewhere:
        yield from _heading("Proposed", " · ".join([*notes, "sessions, cost"]))
    for proposal in shown:
        is_new = found.news and proposal.sig in found.news.proposals
        here = found.scope.repository
        is_wider = here and not proposal.repository and proposal.repository_ids != [here]
        title = Text.assemble(
            ("new " if is_new else "", "yellow"),
            ("all projects: " if is_wider else "", "dim"),
            with_code(proposal.headline),
        )
        yield OneLine(title, _weight(proposal.sessions, proposal.toll))
    if unfixed := found.unfixed[: max(0, room - len(shown) - 2 * bool(shown))]:
        yield from _heading("Recurs, with no fix yet")
    for pattern in unfixed:
        yield OneLine(with_code(pattern.headline), _weight(pattern.sessions, pattern.toll))


def _latest(sessions: list[SessionView], room: int) -> Iterator[Paragraph]:
    if sessions and room > 1:
        yield from _heading("Latest sessions")
        for session in sessions[:room]:
            yield OneLine(literal(title_of(session)), column(times.brief(session.started_at), 12))


def _weight(sessions: int, toll: Toll) -> Text:
    return Text.assemble((f"{compact(sessions):>3} ", "dim"), toll_column(toll))


def _fixes(fixes: list[ExperimentView], room: int) -> Iterator[Paragraph]:
    """Those that are being broken come first."""
    broken = [fix for fix in fixes if fix.is_being_broken]
    working = [fix for fix in fixes if fix.verdict in GOOD_NEWS]
    others = [fix for fix in fixes if not (fix.is_being_broken or fix.verdict in GOOD_NEWS)]
    groups = {"being broken": broken, "working": working}
    if fixes:
        yield from _heading(
            "Fixes",
            " · ".join(
                [*(f"{len(own)} {name}" for name, own in groups.items() if own), "mistake rate"]
            ),
        )
    shown = [*broken, *working, *others][:room]
    verdicts = [verdict_words(fix.verdict, fix.observed.is_guarded) for fix in shown]
    for fix, verdict in zip(shown, verdicts, strict=True):
        colour = VERDICT_COLOURS.get(fix.verdict or "", "dim")
        lead = column(verdict, max(map(len, verdicts)), colour) + column(_rates(fix), 11, "")
        yield OneLine(with_code(fix.draft.title), lead)


def _rates(fix: ExperimentView) -> str:
    """No rate is given for sessions that are not there, or that nobody has read for breaches."""
    if not (after := fix.groups["after"]):
        return ""
    is_known = any(each.mistake or not each.is_unread for each in after)
    before = f"{fix.without.share:.0%}" if fix.without.opportunities else "–"
    return f"{before:>4} → {f'{fix.with_fix.share:.0%}' if is_known else '?':>4}"


def _trends(period: Period | None, rows: int) -> Iterator[Paragraph]:
    if period is None:
        return
    days = period.days
    yield from _heading("By day", f"{days[0].date:%b %d} to {days[-1].date:%b %d}")
    charts: list[tuple[str, list[float], Callable[[float], str], str]] = [
        ("Failures", [day.friction for day in days], compact, "red"),
        ("Corrections", [day.corrections for day in days], compact, "yellow"),
        ("Cost", [day.dollars for day in days], dollars, "cyan"),
    ]
    for number, (name, values, amount, style) in enumerate(charts):
        total = amount(sum(values)) if sum(values) or name != "Cost" else "–"
        labels = [Text.assemble(name, (total.rjust(_LABEL_WIDTH - len(name)), "bold"), "  ")]
        notes = _per_session(values, [day.sessions for day in days], name == "Cost")
        labels += [
            column(note, _LABEL_WIDTH)
            for note in [*notes * (rows > len(notes)), *[""] * rows][: rows - 1]
        ]
        if number and rows > 1:
            yield line()
        yield Bars(labels, values, style)


def _per_session(values: list[float], sessions: list[int], is_money: bool) -> list[str]:
    """For the last week and for the time before, as totals mostly follow how much work was done."""
    parts = {"last 7 days": slice(-7, None), "before": slice(-7)}
    rates = {
        name: sum(values[part]) / n for name, part in parts.items() if (n := sum(sessions[part]))
    }
    amounts = {name: dollars(rate) if is_money else f"{rate:.1f}" for name, rate in rates.items()}
    notes = [name + amount.rjust(_LABEL_WIDTH - len(name)) for name, amount in amounts.items()]
    return ["a session:", *notes] if any(values) and notes else []
