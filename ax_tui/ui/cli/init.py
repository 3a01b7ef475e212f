"""`ax init`."""

from pathlib import Path

import click

from ax_tui.actions import knowledge
from ax_tui.actions.current_context import checkout_or_error
from ax_tui.core.ids import short_id
from ax_tui.core.text import count
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import dry_run_option, json_option, with_store, yes_option
from ax_tui.ui.cli.scopes import current_folder
from ax_tui.ui.display import shapes


@click.command("init")
@yes_option
@dry_run_option
@json_option
@with_store
def command(yes: bool, dry_run: bool, as_json: bool) -> None:
    """Keep this repository's lessons in .ax/, and propose what it already knows.

    In a clone that has .ax/, load your team's lessons.

    Example: ax init
    """
    checkout = checkout_or_error(Path(current_folder()))
    plan = knowledge.plan_init(checkout)
    is_idle = not (plan.edits or plan.arrivals)
    go = output.confirm(
        plan.edits, plan.notes, yes=yes or is_idle, dry_run=dry_run, as_json=as_json
    )
    if go:
        knowledge.write(plan)
    proposed = knowledge.propose_discoveries(checkout) if go else []
    if as_json:
        loaded = [proposal.lesson for proposal in plan.arrivals] if go else []
        output.print_json(
            shapes.changes(plan.edits, go)
            | {"loaded": loaded, "proposals": [proposal.sig for proposal in proposed]}
        )
    elif go:
        team = (
            f" Loaded {count(len(plan.arrivals), 'lesson')} of your team's."
            if plan.arrivals
            else ""
        )
        output.say(
            ("Wrote .ax/: commit it to share it." if plan.edits else ".ax/ is up to date.") + team
        )
        for proposal in proposed:
            output.say(f"Proposed {short_id(proposal.sig)}: {proposal.draft.text}")
        if proposed:
            output.say("Triage them in `ax tui`.")
