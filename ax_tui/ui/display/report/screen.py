"""A report on one screen. No line wraps, and lists give way until all of it fits."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.text import Text

from ax_tui.core.text import one_line
from ax_tui.core.tolls import Toll
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.knowledge.report.fix_results import FixResult
from ax_tui.knowledge.report.period import Report
from ax_tui.knowledge.report.troubles import Trouble
from ax_tui.ui.display.costs import duration
from ax_tui.ui.display.report import wording
from ax_tui.ui.display.report.wording import Figure
from ax_tui.ui.display.text import (
    VERDICT_COLOURS,
    column,
    literal,
    sparkline,
    told_apart,
    with_code,
    without_ticks,
)

MOST_ROWS = 8
# The order in which the lists of fixes, failures and corrections each get another row.
TURNS = (0, 0, 1, 2)
MOST_BARS = 8
_COLOURS = {"friction": "red", "corrections": "yellow"}


def screen_lines(report: Report, width: int, height: int) -> list[Text]:
    shown = [1, 1, 1]
    for _ in range(MOST_ROWS - 1):
        for section in TURNS:
            more = [number + (index == section) for index, number in enumerate(shown)]
            if len(list(_lines(report, width, *more))) <= height:
                shown = more
    lines = list(_lines(report, width, *shown))
    for text in lines:
        text.rstrip()
        text.truncate(width, overflow="ellipsis")
    return lines


def _lines(report: Report, width: int, fixes: int, failures: int, said: int) -> Iterator[Text]:
    yield literal(wording.title(report), "bold")
    if report.totals.has_work:
        yield from _fixes(report, width, fixes)
        yield from _heading(
            wording.FAILURES, _total(wording.failures(report), report.toll_of_failures)
        )
        yield from _troubles(report.failures[:failures], report, width)
        yield from _heading(
            wording.CORRECTIONS, _total(wording.corrections(report), report.toll_of_corrections)
        )
        yield from _troubles(report.corrections[:said], report, width)
        yield from _work(report, width)
    else:
        yield _prose(wording.summary(report))
    for index, step in enumerate(wording.steps(report)[:2]):
        if not index:
            yield Text()
        lead = column("" if index else wording.NEXT, len(wording.NEXT), "bold")
        yield Text.assemble(lead, column(step.command, 18, "cyan"), step.why)


def _heading(heading: str, note: str) -> list[Text]:
    return [Text(), Text.assemble((heading, "bold"), "  ", literal(note, "dim"))]


def _total(what: str, toll: Toll) -> str:
    """The dollars and the minutes, which is all that a heading has room for."""
    return wording.with_toll(what, replace(toll, model_calls=0, interventions=0))


def _prose(text: str) -> Text:
    return without_ticks(with_code(" ".join(text.split())))


def _fixes(report: Report, width: int, most: int) -> Iterator[Text]:
    met = [fix for fix in report.fixes if fix.was_met]
    if not met:
        yield from _heading(wording.FIXES, wording.unmet(report) or wording.NO_FIXES)
        return
    shown = met[:most]
    cells = [
        ("mistakes", "before", "cost", "verdict"),
        *(
            (_rate(fix.rate), _rate(fix.without), wording.price(fix.toll), wording.verdict(fix))
            for fix in shown
        ),
    ]
    widths = _widths(cells)
    room = max(len(wording.FIXES), width - sum(widths) - 2 * len(widths))
    yield Text()
    yield Text.assemble(column(wording.FIXES, room, "bold"), *map(column, cells[0], widths))
    titles = [_prose(fix.title) for fix in shown]
    for fix, title, own in zip(shown, titles, cells[1:], strict=True):
        cut = told_apart(title, (other.plain for other in titles), room - 2)
        cut.truncate(room, pad=True)
        styles = ("bold", "dim", "", VERDICT_COLOURS.get(fix.verdict or "", "dim"))
        yield Text.assemble(_mark(fix), cut, *map(column, own, widths, styles))
        if asides := wording.asides(fix):
            yield literal(f"    {' · '.join(asides)}", "dim")
    more = f"{len(met) - most} more: `--markdown` has them all. " * (len(met) > most)
    if note := more + wording.unmet(report):
        yield Text.assemble("  ", _prose(note), style="dim")


def _rate(rate: Rate) -> str:
    return wording.of(rate) if rate.opportunities else "–"


def _mark(fix: FixResult) -> Text:
    if fix.rate.mistakes:
        return Text("✗ ", "red")
    return Text("? ", "dim") if fix.unread else Text("✓ ", "green")


def _troubles(troubles: list[Trouble], report: Report, width: int) -> Iterator[Text]:
    titles = [_prose(trouble.title) for trouble in troubles]
    cells = [
        (f"{each.count:,}×", wording.price(each.toll), duration(each.toll.minutes))
        for each in troubles
    ]
    widths = _widths(cells)
    for trouble, title, own in zip(troubles, titles, cells, strict=True):
        figures = zip(own, widths, ("", "dim", "dim"), strict=True)
        lead = Text.assemble("  ", *(column(*each, right=True) for each in figures if each[1]))
        sig = wording.proposal_for(trouble, report)
        tail = Text(f"  proposal {sig}" if sig else "", "yellow")
        room = max(8, width - lead.cell_len - tail.cell_len)
        cut = told_apart(title, (other.plain for other in titles), room)
        cut.truncate(room, pad=True)
        yield Text.assemble(lead, cut, tail)


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(len, cells)) for cells in zip(*rows, strict=True)]


def _work(report: Report, width: int) -> Iterator[Text]:
    yield from _heading(wording.WORK, f"against {wording.period_before(report)}")
    figures = wording.figures(report)
    left, right = _figures(figures[::2], report), _figures(figures[1::2], report)
    paired = [Text.assemble(one, " ", other) for one, other in zip(left, right, strict=True)]
    yield from paired if paired[0].cell_len <= width else _figures(figures, report)
    for caveat in wording.caveats(report):
        yield literal(f"  {one_line(caveat)}", "yellow")


def _figures(figures: list[Figure], report: Report) -> list[Text]:
    """Lines of one length, to stand one above another."""
    now, before = _widths([(f"{each.value} {each.noun}", each.before) for each in figures])
    return [
        Text.assemble(
            "  ",
            sparkline(
                [bar.value for bar in wording.bars(report, figure.field, MOST_BARS)],
                _COLOURS.get(figure.field, "cyan"),
            ),
            (f" {figure.value}", "bold"),
            f" {figure.noun}".ljust(now - len(figure.value)),
            (f"  was {figure.before:{before}}", "dim"),
        )
        for figure in figures
    ]
