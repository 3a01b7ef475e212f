"""`ax lessons`."""

import sys
from pathlib import Path

import click

from ax_tui.core.errors import UsageError
from ax_tui.core.ids import short_id
from ax_tui.core.times import iso
from ax_tui.fixes.lesson_list import STAGES, LessonView, find_lesson, list_lessons
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import (
    dry_run_option,
    json_option,
    limit_option,
    phase_option,
    with_store,
    yes_option,
)
from ax_tui.ui.cli.scopes import (
    current_folder,
    explain_if_empty,
    listing_here,
)
from ax_tui.ui.cli.tables import print_titles
from ax_tui.ui.display import shapes

_lesson = click.argument("given", metavar="ID", shell_complete=completion.lessons)


@click.group("lessons")
def command() -> None:
    """List, add, reword and retire lessons. ID may be a prefix, or a proposal's sig."""


@command.command("list")
@click.option("--retired", is_flag=True, help="Include those that were retired or rejected.")
@limit_option
@json_option
@listing_here
def list_(retired: bool, limit: int, as_json: bool, scope: Scope) -> None:
    """List this repository's lessons and your own, those in force first.

    Example: ax lessons list --all
    """
    found = list_lessons(scope.repository, with_retired=retired, since=scope.since)[: limit or None]
    explain_if_empty(found, scope, "lessons", "`ax lessons add TEXT` adds one.")
    if as_json:
        output.print_json({"lessons": list(map(_shape, found))})
        return
    rows = [
        (
            short_id(lesson.id),
            lesson.standing,
            lesson.confidence,
            lesson.sessions,
            (lesson.verdict or "").replace("_", " "),
            lesson.draft.title,
        )
        for lesson in found
    ]
    print_titles(
        ("Id", "Standing", "Confidence", "Sessions", "Verdict", "Lesson"),
        rows,
        spare=("Confidence",),
    )


@command.command("show")
@_lesson
@json_option
@with_store
def show(given: str, as_json: bool) -> None:
    """Show a lesson with its verdict and its evidence.

    Example: ax lessons show 292666ce
    """
    _print(find_lesson(given), as_json)


@command.command("add")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--scope",
    type=click.Choice(["project", "user"]),
    help="The default is this project, if in one.",
)
@phase_option("The phase of work that it belongs to.")
@json_option
@with_store
def add(words: tuple[str, ...], scope: str | None, phase: str | None, as_json: bool) -> None:
    """Add a lesson. It is proposed at once, and in force when you accept that.

    Example: ax lessons add 'Run `make lint` before committing'
    """
    from ax_tui.actions import current_context, lessons, retro

    folder = None if scope == "user" else Path(current_folder())
    if folder and scope:
        current_context.checkout_or_error(folder)
    _print(
        lessons.add(" ".join(words), folder, retro.likely_author(sys.stdin.isatty()), phase),
        as_json,
    )


@command.command("edit")
@_lesson
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--text", help="The new words. With none, your editor opens.")
@yes_option
@dry_run_option
@json_option
@with_store
def edit(
    given: str, words: tuple[str, ...], text: str | None, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Reword a lesson. One that is in force is rewritten where it stands, after a diff.

    Example: ax lessons edit 292666ce --text 'Run tests with `uv run pytest`.'
    """
    from ax_tui.actions.reword import editable_text

    lesson, text = find_lesson(given), text or " ".join(words)
    if not (text or sys.stdin.isatty()):
        raise UsageError("There is no terminal for an editor. Give the words with --text.")
    if typed := text or click.edit(editable_text(lesson.draft), extension=".md"):
        _change(lesson, typed, yes, dry_run, as_json)


@command.command("retire")
@_lesson
@yes_option
@dry_run_option
@json_option
@with_store
def retire(given: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Stop giving a lesson, remove what ax wrote for it, and never propose it again.

    Example: ax lessons retire 292666ce
    """
    _change(find_lesson(given), None, yes, dry_run, as_json)


def _change(lesson: LessonView, words: str | None, yes: bool, dry_run: bool, as_json: bool) -> None:
    from ax_tui.actions import lessons

    planned = lessons.plan_change(lesson, words)
    if output.confirm(
        planned.edits, planned.notes, yes=yes or not planned.edits, dry_run=dry_run, as_json=as_json
    ):
        lesson = lessons.change(planned)
    if as_json or not dry_run:
        _print(lesson, as_json)


def _print(lesson: LessonView, as_json: bool) -> None:
    from ax_tui.knowledge.evidence import turns_behind

    if as_json:
        shape = _shape(lesson) | {
            "check": lesson.draft.check,
            "evidence": shapes.cited(turns_behind(lesson.id)),
        }
        output.print_json(shape | {"lessons": [_shape(lesson)]})
        return
    from ax_tui.ui.display.lessons import lesson_lines

    output.print_lines(lesson_lines(lesson))


def _shape(lesson: LessonView) -> dict[str, object]:
    return {
        "id": lesson.id,
        "text": lesson.draft.text,
        "confidence": lesson.confidence,
        "stage": STAGES[lesson.confidence],
        "sessions": lesson.sessions,
        "repository": lesson.repository,
        "standing": lesson.standing,
        "sig": lesson.sig,
        "verdict": lesson.verdict,
        "phases": lesson.draft.phases,
        "last_seen_at": iso(lesson.last_at),
    }
