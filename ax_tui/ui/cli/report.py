"""`ax report`."""

from pathlib import Path

import click

from ax_tui.core.errors import UsageError
from ax_tui.core.paths import tilde
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.report.period import Report, report_on
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option
from ax_tui.ui.cli.scopes import explain_if_empty, with_filters
from ax_tui.ui.display.report.markdown import as_markdown
from ax_tui.ui.display.report.shape import as_shape

LEAST_HEIGHT = 24
PIPE_WIDTH, MOST_WIDTH = 80, 110


@click.command("report")
@click.option("--markdown", is_flag=True, help="Print Markdown, to paste.")
@click.option("--html", metavar="FILE", help="Write one self-contained page; - prints it.")
@click.option("--yes", "-y", is_flag=True, help="Replace FILE even if it is not an ax report.")
@json_option
@with_filters
def command(markdown: bool, html: str | None, yes: bool, as_json: bool, scope: Scope) -> None:
    """Tell what your fixes did, what went wrong and what it cost, over 7 days unless told.

    Example: ax report --since 30d --html month.html
    """
    if markdown + as_json + (html == "-") > 1:
        raise UsageError("--markdown, --json and `--html -` each take stdout. Choose one.")
    report = report_on(scope)
    explain_if_empty(report.totals.has_work or report.last_active, scope, "sessions")
    if html is not None:
        _write_page(report, html, yes)
    if as_json:
        output.print_json(as_shape(report))
    elif markdown:
        output.say(as_markdown(report))
    elif html is None:
        _draw(report)


def _write_page(report: Report, file: str, yes: bool) -> None:
    from ax_tui.actions.save_page import save_page
    from ax_tui.ui.display.report.page import as_page

    if file == "-":
        click.echo(as_page(report), nl=False)
    else:
        output.warn(f"Wrote {tilde(save_page(as_page(report), Path(file).expanduser(), yes))}.")


def _draw(report: Report) -> None:
    from ax_tui.ui.display.report.screen import screen_lines

    console = output.console()
    width, height = console.size if console.is_terminal else (PIPE_WIDTH, LEAST_HEIGHT)
    # The shell's prompt takes the last line.
    for text in screen_lines(report, min(width, MOST_WIDTH), max(height, LEAST_HEIGHT) - 1):
        console.print(text, soft_wrap=True)
