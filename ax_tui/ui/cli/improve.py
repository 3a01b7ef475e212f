"""`ax improve`."""

import sys
from pathlib import Path
from typing import Literal, get_args

import click

from ax_tui.core.errors import UsageError
from ax_tui.core.findings import Form, Status
from ax_tui.core.text import count
from ax_tui.fixes.proposals.queue import find_proposal, list_proposals
from ax_tui.history.queries.scope import scope_named
from ax_tui.ui.cli import output, verdict
from ax_tui.ui.cli.options import (
    dry_run_option,
    json_option,
    limit_option,
    model_option,
    naming_clients,
    with_store,
    yes_option,
)
from ax_tui.ui.cli.tables import print_table
from ax_tui.ui.display import shapes

_sig = click.argument("sig")
_forms = click.Choice(get_args(Form))


@click.group("improve")
def command() -> None:
    """Triage proposals. SIG may be any unique prefix, with or without its form."""


command.add_command(verdict.command)


@command.command("list")
@click.option(
    "--status",
    type=click.Choice([*get_args(Status), "all"]),
    default="open",
    show_default=True,
    help="Which proposals.",
)
@click.option("--form", type=_forms, help="Only this form.")
@click.option("--repo", metavar="DIR|NAME", help="Only those that would apply in this repository.")
@limit_option
@json_option
@with_store
def list_(
    status: Status | Literal["all"], form: Form | None, repo: str | None, limit: int, as_json: bool
) -> None:
    """List proposals, best first.

    Example: ax improve list --status skipped
    """
    repository = scope_named(repo).repository if repo else None
    found = list_proposals(None if status == "all" else status, form, repository=repository)[
        : limit or None
    ]
    if as_json:
        output.print_json({"proposals": list(map(shapes.proposal, found))})
        return
    rows = [
        (p.sig.partition("__")[2][:8], p.status, p.form, p.sessions, p.project, p.headline)
        for p in found
    ]
    empty = (
        f"No {status} proposals. ".replace("all ", "")
        + "`ax ingest` reads new sessions, and `ax reflect` has your own model write lessons."
    )
    print_table(("Sig", "Status", "Form", "Sessions", "Scope", "Lesson"), rows, empty)


@command.command("show")
@_sig
@json_option
@with_store
def show(sig: str, as_json: bool) -> None:
    """Show a proposal with its evidence, its backtest and the edits that it would make.

    Example: ax improve show 292666ce
    """
    _show(sig, as_json)


def _show(sig: str, as_json: bool) -> None:
    from ax_tui.actions.accept import outlook
    from ax_tui.fixes.proposals.detail import detail_of

    proposal = find_proposal(sig)
    detail, (edits, notes) = detail_of(proposal), outlook(proposal)
    if not as_json:
        from ax_tui.ui.display.proposals import proposal_lines

        output.print_lines(proposal_lines(detail, edits, notes))
        return
    tested = proposal.backtest
    output.print_json(
        shapes.proposal(proposal)
        | {
            "evidence": shapes.quotes(detail.evidence),
            "would_stop": shapes.quotes(detail.would_stop),
            "conflicts": [proposal.sig for proposal in detail.conflicts],
            "covered_by": proposal.covered_by,
            "backtest": {
                "opportunities": tested.opportunities,
                "mistakes": tested.mistakes,
                "false_alarms": tested.false_alarms,
            },
            "check": proposal.draft.check,
            "unproven": proposal.draft.unproven,
            "name": proposal.draft.name,
            "when": proposal.draft.when,
            "steps": proposal.draft.steps,
            "edits": shapes.edits(edits),
            "notes": notes,
        }
    )


@command.command("accept")
@_sig
@click.option("--form", type=_forms, help="Instead of the proposal's own form.")
@click.option(
    "--scope", type=click.Choice(["project", "user"]), help="Instead of the lesson's own scope."
)
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="Write to this checkout."
)
@click.option(
    "--trial",
    is_flag=True,
    help="Write nothing yet: give it to a random half of sessions, and compare.",
)
@yes_option
@dry_run_option
@json_option
@with_store
def accept(
    sig: str,
    form: Form | None,
    scope: Literal["project", "user"] | None,
    repo: Path | None,
    trial: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Show the diff, write it, and start an experiment.

    Example: ax improve accept 292666ce --form guidance --scope project
    """
    from ax_tui.actions import accept as action

    plan = action.plan_accept(find_proposal(sig), form, scope, repo, trial)
    go = output.confirm(plan.edits, plan.notes, yes=yes, dry_run=dry_run, as_json=as_json)
    sig, written = plan.proposal.sig, action.accept(plan) if go else []
    if as_json:
        output.print_json(
            {"sig": sig, "written": list(map(str, written)), "edits": shapes.edits(plan.edits)}
        )
    elif go:
        done = (
            "The trial has started"
            if trial
            else f"Accepted, and changed {count(len(written), 'file')}"
        )
        output.say(f"{done}. To take it back: ax improve undo {sig}")


@command.command("edit")
@_sig
@click.option("--text", help="The new words. Without this, your editor opens.")
@click.option("--name", default="", help="Its name as a skill.")
@click.option("--when", default="", help='When to use it as a skill: "when the user asks for...".')
@click.option("--reset", is_flag=True, help="Go back to the words that were proposed.")
@json_option
@with_store
def edit(sig: str, text: str | None, name: str, when: str, reset: bool, as_json: bool) -> None:
    """Reword a proposal before you accept it. Numbered lines become a skill's steps.

    Example: ax improve edit 292666ce --text 'Run tests with `uv run pytest`.'
    """
    from ax_tui.actions import reword

    proposal = find_proposal(sig)
    if text is None and not (reset or name or when):
        if not sys.stdin.isatty():
            raise UsageError("There is no terminal for an editor. Give the words with --text.")
        text = click.edit(reword.editable_text(proposal.draft), extension=".md")
    if reset:
        reword.reset(proposal)
    elif text is not None or name or when:
        reword.edit(proposal, text, name, when)
    _show(proposal.sig, as_json)


@command.command("redraft")
@_sig
@model_option
@json_option
@with_store
@naming_clients
def redraft(sig: str, model: str, as_json: bool) -> None:
    """Have a model reword a proposal, write its steps and suggest a check.

    Example: ax improve redraft 292666ce --model {model}
    """
    from ax_tui.actions import reword

    reword.by_model(find_proposal(sig), model)
    _show(sig, as_json)


@command.command("reject")
@_sig
@click.option("--reason", default="", help="Why, for the record.")
@json_option
@with_store
def reject(sig: str, reason: str, as_json: bool) -> None:
    """Reject a proposal. It never comes back by itself.

    Example: ax improve reject 292666ce --reason "we are moving off uv"
    """
    from ax_tui.actions import decide

    decide.reject(find_proposal(sig), reason)
    _report(sig, as_json, "Rejected. It will not come back unless you undo this.")


@command.command("skip")
@_sig
@json_option
@with_store
def skip(sig: str, as_json: bool) -> None:
    """Put a proposal aside until seven days have passed and it has happened again.

    Example: ax improve skip 292666ce
    """
    from ax_tui.actions import decide

    decide.skip(find_proposal(sig))
    _report(sig, as_json, "Skipped. It comes back after seven days, if it happens again.")


@command.command("undo")
@_sig
@yes_option
@dry_run_option
@json_option
@with_store
def undo(sig: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Take back an accept, a reject or a skip, and reopen the proposal.

    Example: ax improve undo 292666ce
    """
    from ax_tui.actions import undo as action

    plan = action.plan_undo(find_proposal(sig))
    yes = yes or not plan.edits
    if go := output.confirm(plan.edits, plan.notes, yes=yes, dry_run=dry_run, as_json=as_json):
        action.undo(plan)
    _report(sig, as_json, "Undone. The proposal is open again." if go else "Nothing was changed.")


def _report(sig: str, as_json: bool, message: str) -> None:
    if as_json:
        proposal = find_proposal(sig)
        output.print_json({"sig": proposal.sig, "status": proposal.status})
    else:
        output.say(message)
