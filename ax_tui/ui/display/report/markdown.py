"""A report as Markdown to paste, in which nothing from a transcript can become markup."""

import re
from collections.abc import Iterator

from ax_tui.core.markdown import runs_in
from ax_tui.core.text import code, count, one_line
from ax_tui.knowledge.report.period import Report
from ax_tui.knowledge.report.troubles import Trouble
from ax_tui.ui.display.report import wording

MOST_ROWS = 5
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#!]|^[-+=]|(?<=\d)[.)](?= |$)")
# Sites make links of addresses, mentions and issue numbers even when they are escaped.
_LINKED = re.compile(r"([^\s“”]*(?:://|www\.|@|#\d)[^\s“”]*)", re.IGNORECASE)


def as_markdown(report: Report) -> str:
    return "\n".join(_lines(report))


def _lines(report: Report) -> Iterator[str]:
    yield f"# {_inert(wording.title(report))}"
    yield from ("", wording.summary(report))
    if report.totals.has_work:
        yield from _section(wording.FIXES, _fixes(report))
        total = wording.with_toll(wording.failures(report), report.toll_of_failures)
        yield from _section(wording.FAILURES, _troubles(total, report.failures, report))
        total = wording.with_toll(wording.corrections(report), report.toll_of_corrections)
        yield from _section(wording.CORRECTIONS, _troubles(total, report.corrections, report))
        yield from _section(wording.WORK, _work(report))
    if steps := wording.steps(report):
        yield from _section(wording.NEXT, (f"- `{step.command}`: {step.why}" for step in steps))


def _section(heading: str, lines: Iterator[str]) -> list[str]:
    body = "\n".join(lines).strip()
    return ["", f"## {heading}", *(["", body] if body else [])]


def _fixes(report: Report) -> Iterator[str]:
    for fix in report.fixes:
        if fix.was_met:
            facts = "; ".join(
                [wording.outcome(fix), *wording.cost_of_mistakes(fix), *wording.asides(fix)]
            )
            yield f"- {_inert(fix.title)} — **{wording.verdict(fix)}**: {facts}"
    yield ""
    yield wording.unmet(report) if report.fixes else wording.NO_FIXES


def _troubles(total: str, troubles: list[Trouble], report: Report) -> Iterator[str]:
    yield from (f"{total.capitalize()}.", "")
    for trouble in troubles[:MOST_ROWS]:
        sig = wording.proposal_for(trouble, report)
        offer = f"; a fix is proposed (`{sig}`)" * bool(sig)
        yield f"- {_inert(trouble.title)} — {wording.with_toll(wording.spread(trouble), trouble.toll)}{offer}"
    if rest := sum(trouble.count for trouble in troubles[MOST_ROWS:]):
        yield f"- {count(rest, 'other')}"


def _work(report: Report) -> Iterator[str]:
    yield f"| | This period | {wording.period_before(report).capitalize()} |"
    yield "|---|--:|--:|"
    for figure in wording.figures(report):
        yield f"| {figure.label} | {figure.value} | {figure.before} |"
    yield ""
    yield _inert(" ".join(wording.caveats(report)))


def _inert(text: str) -> str:
    """Code spans stay code, and all else is escaped."""
    written = ""
    for run, is_code in runs_in(one_line(text, 400)):
        for index, part in enumerate([run] if is_code else _LINKED.split(run)):
            if not (is_code or index % 2):
                written += _MARKUP.sub(r"\\\g<0>", part)
            elif part.strip():  # Two spans that touched would be read as one.
                written += " " * written.endswith("`") + code(part, 400)
    return written
