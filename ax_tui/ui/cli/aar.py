"""`ax aar`."""

import sys
from pathlib import Path

import click
from msgspec.structs import replace

from ax_tui.actions import review as action
from ax_tui.actions.current_context import checkout_or_error, session_meant
from ax_tui.actions.retro import likely_author
from ax_tui.core import receipts
from ax_tui.core.entry_bodies import Review
from ax_tui.core.errors import AxError
from ax_tui.core.ids import short_id
from ax_tui.core.text import count
from ax_tui.history.queries.periods import sessions_in
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import SessionView
from ax_tui.knowledge.team import reviews, saving_reports
from ax_tui.lessons.learning.verifier import ensure_specific
from ax_tui.store import database
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import (
    dry_run_option,
    json_option,
    read_stdin,
    session_option,
    with_explained_faults,
    yes_option,
)
from ax_tui.ui.cli.scopes import current_folder
from ax_tui.ui.display import shapes


@click.command("aar")
@session_option
@yes_option
@dry_run_option
@json_option
@with_explained_faults
def command(session_id: str | None, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Do an after-action review. It asks four questions, or takes JSON on stdin:

    {"expected", "actual", "why", "next", "tags": [], "fixes": [{"path", "old", "new"}]}

    Example: ax aar --dry-run < review.json
    """
    folder, is_typed = Path(current_folder()), sys.stdin.isatty()
    if not database.prepare_folder():
        _in_a_sandbox(_read(None), folder, session_id, dry_run, as_json)
        return
    database.open_store()
    if saving_reports.is_excluded(folder):
        _in_an_excluded_folder(_read(None), dry_run, as_json)
        return
    checkout, session = checkout_or_error(folder), session_meant(session_id)
    if is_typed and session is None:
        latest = next(iter(sessions_in(Scope(checkout.repository), 1)), None)
        session = saving_reports.unless_excluded(latest)
    review = _read(session)
    plan = action.save_review(review, checkout, session, likely_author(is_typed), keep=not dry_run)
    sig = plan.proposal.sig
    try:
        go = output.confirm(
            _shown(plan), plan.notes, yes=yes or not plan.edits, dry_run=dry_run, as_json=as_json
        )
    except AxError as error:
        raise type(error)(
            f"{error} The review is saved, and waits as the proposal {short_id(sig)}."
        ) from None
    if go:
        action.write(plan)
    written = list(dict.fromkeys(str(edit.path) for edit in plan.edits)) if go else []
    if as_json:
        output.print_json(_shape(plan, written))
    elif go:
        changed = f"Changed {count(len(written), 'file')}."
        undo = f" To take the fix back: ax improve undo {short_id(sig)}"
        output.say(
            (changed if written else "This lesson is already written.")
            + (undo if plan.acceptance else _next_step(plan))
        )


def _in_a_sandbox(
    review: Review, folder: Path, session_id: str | None, dry_run: bool, as_json: bool
) -> None:
    plan, receipt = action.review_by_receipt(review, folder, session_id)
    output.confirm(_shown(plan), plan.notes, yes=False, dry_run=True, as_json=as_json)
    if as_json:
        output.print_json(_shape(plan, []) | ({} if dry_run else {"receipt": receipt}))
    elif not dry_run:
        output.say(receipts.explained(receipt, "ax aar"))
        output.say(
            "No file is changed from a sandbox. The review is saved when ax next reads this session, "
            f"as `ax ingest` does.{_next_step(plan)}"
        )


def _in_an_excluded_folder(review: Review, dry_run: bool, as_json: bool) -> None:
    if not dry_run:
        saving_reports.save_only_the_answers(review, likely_author(sys.stdin.isatty()))
    output.warn(f"{saving_reports.EXCLUDED} No file is read or changed, and nothing is proposed.")
    if as_json:
        output.print_json({"lesson": None, "proposals": [], "written": [], "edits": []})


def _next_step(plan: action.ReviewPlan) -> str:
    is_open = plan.proposal.status == "open"
    return (
        f" To put it in force: ax improve accept {short_id(plan.proposal.sig)}" if is_open else ""
    )


def _shape(plan: action.ReviewPlan, written: list[str]) -> dict[str, object]:
    return {
        "lesson": plan.proposal.lesson,
        "proposals": [plan.proposal.sig],
        "written": written,
        "edits": shapes.edits(_shown(plan)),
    }


def _shown(plan: action.ReviewPlan) -> list[Edit]:
    return [
        replace(edit, before=receipts.defused(edit.before), after=receipts.defused(edit.after))
        for edit in plan.edits
    ]


def _read(session: SessionView | None) -> Review:
    return _ask(session) if sys.stdin.isatty() else reviews.review_from_json(read_stdin())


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
