"""A report as one HTML page, which has no script and fetches nothing."""

from pathlib import Path

import jinja2

from ax_tui.core import text, times
from ax_tui.core.markdown import runs_in
from ax_tui.knowledge.report.period import Report
from ax_tui.ui.display.report import wording


def as_page(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "runs": runs_in,
        "dollars": text.dollars,
        "compact": text.compact,
        "brief_date": times.brief_date,
        "date": times.local_date,
    }
    page = templates.get_template("page.html").render(
        report=report, wording=wording, count=text.count
    )
    return text.plain(page)
