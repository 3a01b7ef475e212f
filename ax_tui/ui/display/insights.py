"""Each insight as a chart of bars."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core.text import compact, reference
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.insights import VIEWS, Insight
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
    yield facts(view.unit, scope.label, f"ax insights {name}")
    yield line(view.advice if findings else "Nothing so far.")
    yield line()
    most = max((insight.value for insight in findings), default=0)
    for insight in findings:
        place = insight.place
        note = " · ".join(
            [insight.note, reference(*place)] if place and with_references else [insight.note]
        )
        lead = Text.assemble(
            (bar(insight.value / (most or 1)), "cyan"), (f" {compact(insight.value):>4}  ", "bold")
        )
        yield Paragraph(
            Text.assemble(with_code(insight.label), literal(f"\n{note}", "dim")), lead, place
        )


def bar(share: float) -> str:
    full, part = divmod(max(1, round(share * BAR_WIDTH * 8)), 8)
    return ("█" * full + _EIGHTHS[part].strip()).ljust(BAR_WIDTH)
