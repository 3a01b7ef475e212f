"""`ax improve`."""

import sys
from pathlib import Path
from typing import Literal, get_args

import click

from ax_tui.core.errors import UsageError
from ax_tui.core.findings import Form, Status
from ax_tui.core.ids import short_id
from ax_tui.core.text import count
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal, list_proposals
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.cli import completion, output, verdict
from ax_tui.ui.cli.options import (
    dry_run_option,
    json_option,
    limit_option,
    model_option,
    naming_clients,
    with_store,
    yes_option,
)
from ax_tui.ui.cli.scopes import listing_everywhere, nothing_listed
from ax_tui.ui.cli.tables import print_titles
from ax_tui.ui.display import shapes

_sig = click.argument("sig", shell_complete=completion.proposals())
_undecided = completion.proposals("open", "skipped")
_forms = click.Choice(get_args(Form))


@click.group("improve")
def command() -> None:
    """Triage proposals. SIG may be any unique prefix, with or without its form, or a lesson's id."""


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
@limit_option
@json_option
@listing_everywhere
def list_(
    status: Status | Literal["all"], form: Form | None, limit: int, as_json: bool, scope: Scope
) -> None:
    """List proposals, best first.

    Example: ax improve list --status skipped
    """
    wanted = None if status == "all" else status
    found = list_proposals(wanted, form, "", scope.repository, scope.since)[: limit or None]
    if as_json:
        output.print_json({"proposals": list(map(shapes.proposal, found))})
        return
    rows = [(short_id(p.sig), p.status, p.form, p.sessions, p.project, p.headline) for p in found]
    what = f"{wanted} proposals" if wanted else "proposals"
    advice = "`ax ingest` reads new sessions, and `ax reflect` has your own model write lessons."
    empty = nothing_listed(scope, what, f"No {what}. {advice}")
    print_titles(
        ("Sig", "Status", "Form", "Sessions", "Scope", "Lesson"),
        rows,
        empty,
        ("Status", "Form") if wanted else ("Form",),
    )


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
@click.argument("sig", shell_complete=_undecided)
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
        changed = f", and changed {count(len(plan.edited), 'file')}" if plan.edited else ""
        done = "The trial has started" if trial else f"Accepted{changed}"
        output.say(f"{done}. To take it back: ax improve undo {short_id(sig)}")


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
@click.argument("sigs", metavar="SIG...", nargs=-1, required=True, shell_complete=_undecided)
@click.option("--reason", default="", help="Why, for the record.")
@json_option
@with_store
def reject(sigs: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Reject proposals, all or none. They never come back by themselves.

    Example: ax improve reject 292666ce 4be1c07a --reason "we are moving off uv"
    """
    from ax_tui.actions import several

    several.reject(found := several.named(sigs), reason)
    _report(sigs, found, as_json, "Rejected", "A rejection stands until you undo it.")


@command.command("skip")
@click.argument("sigs", metavar="SIG...", nargs=-1, required=True, shell_complete=_undecided)
@json_option
@with_store
def skip(sigs: tuple[str, ...], as_json: bool) -> None:
    """Put proposals aside, all or none, until seven days have passed and each has happened again.

    Example: ax improve skip 292666ce 4be1c07a
    """
    from ax_tui.actions import several

    several.skip(found := several.named(sigs))
    _report(sigs, found, as_json, "Skipped", "A skip ends after seven days, if it happens again.")


@command.command("undo")
@click.argument(
    "sigs",
    metavar="SIG...",
    nargs=-1,
    required=True,
    shell_complete=completion.proposals("accepted", "rejected", "skipped"),
)
@yes_option
@dry_run_option
@json_option
@with_store
def undo(sigs: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Take back accepts, rejects or skips, and reopen the proposals.

    Example: ax improve undo 292666ce
    """
    from ax_tui.actions import several

    plans = several.plan_undo(found := several.named(sigs))
    edits = [edit for plan in plans for edit in plan.edits]
    notes = [note for plan in plans for note in plan.notes]
    if go := output.confirm(edits, notes, yes=yes or not edits, dry_run=dry_run, as_json=as_json):
        several.undo(plans)
    if go or as_json:
        _report(sigs, found, as_json, "Undone:")
    else:
        output.say("Nothing was changed.")


def _report(
    given: tuple[str, ...], found: list[ProposalView], as_json: bool, done: str, note: str = ""
) -> None:
    if as_json:
        shaped = [{"sig": each.sig, "status": find_proposal(each.sig).status} for each in found]
        output.print_json(shaped[0] if len(given) == 1 else {"proposals": shaped})
        return
    for each in found:
        output.say(f"{done} {short_id(each.sig)}  {each.headline}")
    if note:
        ids = " ".join(short_id(each.sig) for each in found)
        output.say(f"{note} To take it back: ax improve undo {ids}")
