"""`ax knowledge`."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path

import click

from ax_tui.actions import knowledge
from ax_tui.actions.current_context import checkout_or_error
from ax_tui.core.ids import short_id
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import dry_run_option, json_option, model_option, with_store, yes_option
from ax_tui.ui.cli.scopes import current_folder
from ax_tui.ui.display import shapes


@click.group("knowledge")
def command() -> None:
    """Find stale documents, and roll up the manual in .ax/."""


@command.command("drift")
@model_option
@click.option(
    "--since",
    metavar="REV",
    help="The start of the diff that a model is shown. The default is HEAD~1.",
)
@json_option
@with_store
def drift(model: str, since: str | None, as_json: bool) -> None:
    """Find lines of the guidance, skills, other documents and records that are no longer true.

    The lines with one cause become one proposal, with exact edits. It exits 0 whatever it finds.

    Example: ax knowledge drift
    """
    found, warnings = knowledge.find_drift(checkout_or_error(Path(current_folder())), model, since)
    for warning in warnings:
        output.warn(warning)
    findings = [
        {
            "path": e.claim.path,
            "line": e.claim.line,
            "claim": clean(e.claim.text.strip()),
            "evidence": e.evidence,
            "sig": sig,
        }
        for e, sig in found
    ]
    if as_json:
        output.print_json({"findings": findings})
        return
    for sig, group in groupby(found, key=itemgetter(1)):
        lines = [stale for stale, _ in group]
        output.say(lines[0].evidence)
        for claim in (stale.claim for stale in lines):
            output.say(f"  {claim.path}:{claim.line}: {one_line(claim.text, 100)}")
        output.say(f"  ax improve accept {short_id(sig)}")
    if not found:
        output.say("Found nothing stale.")


@command.command("release")
@yes_option
@dry_run_option
@json_option
@with_store
def release(yes: bool, dry_run: bool, as_json: bool) -> None:
    """Build the manual, and the pages under it, from the records and your locked verdicts.

    Example: ax knowledge release
    """
    plan = knowledge.plan_release(checkout_or_error(Path(current_folder())))
    go = output.confirm(
        plan.edits, plan.notes, yes=yes or not plan.edits, dry_run=dry_run, as_json=as_json
    )
    if go:
        knowledge.write(plan)
    if as_json:
        output.print_json(shapes.changes(plan.edits, go))
    elif go:
        output.say("Rebuilt .ax/: commit it to share it." if plan.edits else ".ax/ is up to date.")
