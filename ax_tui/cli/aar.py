"""`ax aar`."""

import sys
from pathlib import Path

import click

from ax_tui.actions import review as action
from ax_tui.actions.retro import likely_author
from ax_tui.actions.surroundings import checkout_or_error, session_meant
from ax_tui.cli import output
from ax_tui.cli.options import (
    dry_run_option,
    json_option,
    read_stdin,
    session_option,
    with_store,
    yes_option,
)
from ax_tui.cli.scopes import current_folder
from ax_tui.core.accounts import Review
from ax_tui.core.errors import AxError
from ax_tui.core.text import count
from ax_tui.display import shapes
from ax_tui.history.periods import sessions_in
from ax_tui.history.scope import Scope
from ax_tui.history.sessions import SessionView
from ax_tui.knowledge import reviews
from ax_tui.lessons.verifier import ensure_specific


@click.command("aar")
@session_option
@yes_option
@dry_run_option
@json_option
@with_store
def command(session_id: str | None, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Do an after-action review. It asks four questions, or takes JSON on stdin:

    {"expected", "actual", "why", "next", "tags": [], "fixes": [{"path", "old", "new"}]}

    Example: ax aar --dry-run < review.json
    """
    checkout, session, is_typed = (
        checkout_or_error(Path(current_folder())),
        session_meant(session_id),
        sys.stdin.isatty(),
    )
    if is_typed:
        session = session or next(iter(sessions_in(Scope(checkout.repository), 1)), None)
    review = _ask(session) if is_typed else reviews.review_from_json(read_stdin())
    plan = action.save_review(review, checkout, session, likely_author(is_typed), keep=not dry_run)
    sig = plan.proposal.sig
    try:
        go = output.confirm(
            plan.edits, plan.notes, yes=yes or not plan.edits, dry_run=dry_run, as_json=as_json
        )
    except AxError as error:
        raise type(error)(
            f"{error} The review is saved, and waits as the proposal {sig}."
        ) from None
    if go:
        action.write(plan)
    written = list(dict.fromkeys(str(each.path) for each in plan.edits)) if go else []
    if as_json:
        output.print_json(
            {
                "lesson": plan.proposal.lesson,
                "proposals": [sig],
                "written": written,
                "edits": shapes.edits(plan.edits),
            }
        )
    elif go:
        waits = (
            f" To put it in force: ax improve accept {sig}"
            if plan.proposal.status == "open"
            else ""
        )
        step = f" To take the fix back: ax improve undo {sig}" if plan.acceptance else waits
        output.say(
            (
                f"Changed {count(len(written), 'file')}."
                if written
                else "This lesson is already written."
            )
            + step
        )


def _ask(session: SessionView | None) -> Review:
    wrong = action.what_went_wrong(session)[:5]
    if session:
        output.warn(
            "\n".join([f"Reviewing “{session.title}”", *(f"• {each}" for each in wrong), ""])
        )
    answers = {}
    for name, question in reviews.QUESTIONS.items():
        default = wrong[0] if wrong and name == "actual" else None
        answers[name] = click.prompt(
            question,
            default,
            err=True,
            prompt_suffix="\n> ",
            value_proc=_checkable if name == "next" else None,
        )
    tags = click.prompt("Tags, with commas between", "", err=True, show_default=False)
    return reviews.checked(Review(**answers, tags=tags.split(","), fixes=[]))


def _checkable(answer: str) -> str:
    try:
        ensure_specific(answer)
    except AxError as error:
        raise click.UsageError(str(error)) from None
    return answer
