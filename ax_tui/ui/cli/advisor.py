"""`ax advisor`."""

import signal
import sys
import threading
from typing import BinaryIO

import click
from msgspec.structs import asdict

from ax_tui.actions.retro import likely_author
from ax_tui.core import times
from ax_tui.core.text import one_line
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.advisor import answering, checkpoints, optimizing, traces
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, limit_of, read_text, with_store
from ax_tui.ui.cli.scopes import (
    listing_everywhere,
    nothing_listed,
    scope_for,
    with_scope,
)
from ax_tui.ui.cli.tables import print_table
from ax_tui.ui.display import shapes


@click.group("advisor")
def command() -> None:
    """Ask what ax knows, score the answers, and improve them."""


@command.command("ask")
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option(
    "--code-context",
    "code",
    type=click.File("rb"),
    metavar="FILE",
    help="Code that it is about, or -.",
)
@click.option("--model", default="", help="Instead of the `models.student` setting.")
@json_option
@with_scope
def ask(
    words: tuple[str, ...], code: BinaryIO | None, model: str, as_json: bool, scope: Scope
) -> None:
    """Answer from lessons, the diary, history and guidance, with the sources.

    Example: ax advisor ask "How do I regenerate the API clients?"
    """
    author = likely_author(sys.stdin.isatty())
    answer = answering.ask(" ".join(words), read_text(code) if code else "", scope, author, model)
    if as_json:
        output.print_json(shapes.answer(answer))
        return
    from ax_tui.ui.display.diary import answer_lines

    output.print_lines(answer_lines(answer))
    if answer.note:
        output.warn(answer.note)


@command.command("feedback")
@click.argument("score", type=click.FloatRange(0, 1))
@click.option(
    "--trace",
    "index",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="The default is the latest here.",
)
@click.option("--label", default="", help="A word for it, such as outdated.")
@click.option("--comment", default="", help="The right answer.")
@json_option
@with_store
def feedback(score: float, index: int | None, label: str, comment: str, as_json: bool) -> None:
    """Score an answer from 0 to 1. The next similar question sees the comment.

    Example: ax advisor feedback 0.2 --comment "Run make clients, which builds both"
    """
    done = traces.give_feedback(
        index, scope_for(None), score, label, comment, likely_author(sys.stdin.isatty())
    )
    if as_json:
        output.print_json(shapes.scored(done))
    else:
        output.say(f"Scored trace {done.trace.index}: {one_line(done.trace.question, 80)}")


@command.command("traces")
@limit_of(10)
@json_option
@listing_everywhere
def list_traces(limit: int, as_json: bool, scope: Scope) -> None:
    """List the questions asked, newest first.

    Example: ax advisor traces --limit 5
    """
    found = traces.asked_in(scope, limit)
    if as_json:
        output.print_json({"traces": list(map(shapes.scored, found))})
        return
    rows = [
        (
            scored_trace.trace.index,
            times.local(scored_trace.at),
            f"{scored_trace.feedback.score:g}" if scored_trace.feedback else "",
            one_line(scored_trace.trace.question),
        )
        for scored_trace in found
    ]
    print_table(
        ("Trace", "When", "Score", "Question"),
        rows,
        nothing_listed(scope, "questions", "None yet. Try `ax advisor ask`."),
    )


@command.command("status")
@json_option
@with_store
def status(as_json: bool) -> None:
    """Show the checkpoint in use, the traces and their average score.

    Example: ax advisor status
    """
    found = traces.status()._asdict()
    if as_json:
        output.print_json(found | {"uptime_seconds": None})
        return
    for name, value in found.items():
        output.say(f"{name.replace('_', ' ').capitalize():<15}{'none' if value is None else value}")


@command.command("optimize")
@click.option(
    "--budget",
    type=int,
    metavar="CALLS",
    help=f"Model calls; the default is {optimizing.DEFAULT_CALLS}.",
)
@click.option("--model", default="", help="Instead of the `models.teacher` setting.")
@json_option
@with_store
def optimize(budget: int | None, model: str, as_json: bool) -> None:
    """Have the teacher improve the student's instruction. Ctrl+C cancels it.

    Example: ax advisor optimize --budget 40
    """
    cancel = threading.Event()
    earlier = {
        signals: signal.signal(signals, lambda *_: cancel.set())
        for signals in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        outcome = optimizing.optimize(
            budget,
            model,
            lambda done, total, doing: output.warn(f"[{done + 1}/{total}] {doing}"),
            cancel,
        )
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    output.print_json(asdict(outcome)) if as_json else output.say(outcome.reason)
    sys.exit(1 if outcome.interrupted else 0)


@command.command("checkpoints")
@json_option
@with_store
def list_checkpoints(as_json: bool) -> None:
    """List the instruction's versions. The first is in use.

    Example: ax advisor checkpoints
    """
    found = checkpoints.history()[::-1]
    if as_json:
        shaped = [
            asdict(saved.checkpoint)
            | {"id": saved.id or None, "at": saved.at and times.iso(saved.at)}
            for saved in found
        ]
        output.print_json({"checkpoints": shaped})
        return
    rows = [
        (
            own.version,
            f"{own.score_before:.2f} → {own.score:.2f}" if own.cases else "",
            own.instruction,
        )
        for _, _, own in found
    ]
    print_table(("Version", "Held-out score", "Instruction"), rows)


@command.command("rollback")
@click.argument("version", type=int, required=False)
@json_option
@with_store
def rollback(version: int | None, as_json: bool) -> None:
    """Go back to an earlier VERSION of the instruction; by default, one step.

    Example: ax advisor rollback 1
    """
    now = checkpoints.roll_back(version)
    if as_json:
        output.print_json(asdict(now))
    else:
        output.say(f"Version {now.version} is in use: {now.instruction}")
