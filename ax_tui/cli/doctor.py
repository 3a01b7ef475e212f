"""`ax doctor`."""

import sys

import click

from ax_tui.cli import output
from ax_tui.cli.options import json_option, with_explained_faults
from ax_tui.display.text import Paragraph, line, literal, with_code
from ax_tui.doctor.examine import examine


@click.command("doctor")
@json_option
@with_explained_faults
def command(as_json: bool) -> None:
    """Check the databases, transcripts, hooks and model, and say how to fix each fault.

    It exits 1 if something is broken, and 0 if something is only not set up.

    Example: ax doctor
    """
    findings = list(examine())
    if as_json:
        checks = [
            {"name": f.name, "ok": f.ok, "detail": f"{f.detail} {f.fix}".strip()} for f in findings
        ]
        output.print_json({"checks": checks})
    else:
        width = max(len(each.name) for each in findings) + 2
        for each in findings:
            mark, style = (
                ("✓", "green") if each.ok else ("✗", "red") if each.is_broken else ("!", "yellow")
            )
            lead = literal(f"{mark} {each.name:<{width}}", style)
            fix = [line(each.fix, "bold", lead=" " * (width + 2))] if each.fix else []
            output.print_lines([Paragraph(with_code(each.detail), lead), *fix])
    sys.exit(1 if any(each.is_broken for each in findings) else 0)
