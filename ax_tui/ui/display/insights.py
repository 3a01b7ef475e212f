"""Each insight as a chart of bars."""

from collections.abc import Iterator

from msgspec.structs import replace
from rich.text import Text

from ax_tui.core.next_steps import step
from ax_tui.core.text import compact, dollars, reference
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.insights import VIEWS, Insight
from ax_tui.ui.display.costs import toll_words
from ax_tui.ui.display.text import Paragraph, facts, line, literal, with_code

BAR_WIDTH = 10
_EIGHTHS = " ▏▎▍▌▋▊▉"


def overview_lines(found: dict[str, list[Insight]], scope: Scope) -> Iterator[Paragraph]:
    for index, name in enumerate(each for each in found if found[each]):
        if index:
            yield line()
        yield from insight_lines(name, found[name], scope, with_references=True)


def insight_lines(
    name: str, findings: list[Insight], scope: Scope, with_references: bool = False
) -> Iterator[Paragraph]:
    view = VIEWS[name]
    yield line(view.title, "bold")
    yield facts(view.unit, scope.label)
    yield line(view.advice.format(open_fix=step("open_fix")) if findings else "Nothing so far.")
    yield line()
    measures = [_measure(insight) for insight in findings]
    most = max((size for size, _ in measures), default=0)
    width = max([4, *(len(figure) for _, figure in measures)])
    for insight, (size, figure) in zip(findings, measures, strict=True):
        place = insight.place
        cited = reference(*place) if place and with_references else ""
        note = " · ".join(filter(None, [_beyond_dollars(insight), insight.note, cited]))
        lead = Text.assemble((bar(size / (most or 1)), "cyan"), (f" {figure:>{width}}  ", "bold"))
        yield Paragraph(
            Text.assemble(with_code(insight.label), literal(f"\n{note}", "dim")), lead, place
        )


def _measure(insight: Insight) -> tuple[float, str]:
    """The length of its bar, and the figure beside that."""
    cost = insight.spend or insight.toll
    if cost is None:
        return insight.value, compact(insight.value)
    if cost.dollars:
        return cost.dollars, dollars(cost.dollars)
    return 0, "unpriced" if cost.unpriced_tokens else "-"


def _beyond_dollars(insight: Insight) -> str:
    if insight.toll:
        return toll_words(replace(insight.toll, dollars=0.0))
    spend = insight.spend
    is_partly_priced = spend and spend.dollars and spend.unpriced_tokens
    return f"{compact(spend.unpriced_tokens)} unpriced tokens" if spend and is_partly_priced else ""


def bar(share: float) -> str:
    full, part = divmod(max(1, round(share * BAR_WIDTH * 8)), 8)
    return ("█" * full + _EIGHTHS[part].strip()).ljust(BAR_WIDTH)
