"""`ax doctor`."""

import sys

import click

from ax_tui.actions.doctor.examine import examine
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_explained_faults
from ax_tui.ui.display.text import Paragraph, line, literal, with_code


@click.command("doctor")
@click.option(
    "--repair", is_flag=True, help="First replace a damaged database, keeping what it can."
)
@json_option
@with_explained_faults
def command(repair: bool, as_json: bool) -> None:
    """Check the databases, transcripts, hooks and model, and say how to fix each fault.

    It exits 1 if something is broken, and 0 if something is only not set up.

    Example: ax doctor
    """
    repaired = _repair(as_json) if repair else {}
    findings = list(examine())
    if as_json:
        checks = [
            {"name": f.name, "ok": f.ok, "detail": f"{f.detail} {f.fix}".strip()} for f in findings
        ]
        output.print_json({"checks": checks, **repaired})
    else:
        width = max(len(probe.name) for probe in findings) + 2
        for probe in findings:
            mark, style = (
                ("✓", "green") if probe.ok else ("✗", "red") if probe.is_broken else ("!", "yellow")
            )
            lead = literal(f"{mark} {probe.name:<{width}}", style)
            fix = [line(probe.fix, "bold", lead=" " * (width + 2))] if probe.fix else []
            output.print_lines([Paragraph(with_code(probe.detail), lead), *fix])
    sys.exit(1 if any(probe.is_broken for probe in findings) else 0)


def _repair(as_json: bool) -> dict[str, list[str]]:
    from ax_tui.actions.doctor.repair import repair

    report = repair()
    if not as_json:
        said = [*report.done, *(f"Lost: {each}" for each in report.lost)]
        output.say("\n".join(said or ["Neither database is damaged."]) + "\n")
    return {"repaired": report.done, "lost": report.lost}
