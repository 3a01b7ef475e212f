"""`ax reflect`."""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.ids import short_id
from ax_tui.core.text import compact, count, plain
from ax_tui.fixes.reflect.patterns import find_pattern, has_no_current_patterns, list_patterns
from ax_tui.history.queries.scope import Scope
from ax_tui.store import database
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import (
    Function,
    json_option,
    limit_of,
    naming_clients,
    read_stdin,
    with_store,
)
from ax_tui.ui.cli.scopes import (
    listing_here,
    nothing_in,
    with_scope,
)
from ax_tui.ui.cli.tables import print_table
from ax_tui.ui.display import shapes

if TYPE_CHECKING:
    from ax_tui.fixes.reflect.planning import Plan
    from ax_tui.fixes.reflect.submission import Outcome


def _only_with_no_subcommand(function: Function) -> Function:
    @functools.wraps(function)
    def run(**options: Any) -> None:
        if not (subcommand := click.get_current_context().invoked_subcommand):
            function(**options)
        elif any(options.values()):
            raise UsageError(f"Put the options after `{subcommand}`.")

    return run


def _after_catching_up(always: bool) -> Callable[[Function], Function]:
    """Before the scope is worked out, as this may be the first that ax hears of the repository."""

    def decorate(function: Function) -> Function:
        @with_store
        @functools.wraps(function)
        def run(**options: Any) -> None:
            if always or (has_no_current_patterns() and database.prepare_folder()):
                from ax_tui.loop.catch_up import catch_up
                from ax_tui.ui.cli.progress import reading_bar

                with reading_bar() as on_progress:
                    catch_up(on_progress)
            function(**options)

        return run

    return decorate


@click.group("reflect", invoke_without_command=True)
@click.option("--model", default="", help="Instead of `models.reflect`, or your usual client.")
@click.option("--yes", "-y", is_flag=True, help="Call the model without asking.")
@click.option("--dry-run", is_flag=True, help="Only say what would be sent.")
@json_option
@_only_with_no_subcommand
@_after_catching_up(always=True)
@with_scope
@naming_clients
def command(scope: Scope, model: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Have your own model write lessons from what recurs. It asks before it sends anything.

    Example: ax reflect --model {client}
    """
    from ax_tui.actions import reflect as action
    from ax_tui.ui.cli.progress import spinner
    from ax_tui.ui.display.reflect import plan_lines

    planned = action.plan(scope, model, will_ask=not yes)
    output.print_lines(plan_lines(planned), stderr=as_json or not dry_run)
    told = {
        "model": planned.backend.name,
        "provider": planned.terms.provider,
        "payer": planned.terms.payer,
    }
    if dry_run:
        if as_json:
            output.print_json({"proposals": [], "refused": [], "tokens": planned.tokens} | told)
        return
    if not yes:
        _ask(planned)
    with spinner() as show:
        done, outcome = action.run(planned, show)
    _report(outcome, as_json, told | {"tokens": done.tokens})
    output.warn(f"{planned.backend.name} used {compact(done.tokens)} tokens.")
    if done.problems:
        raise AxError(f"Not all of it was read. {done.problems[-1]}")


def _ask(planned: "Plan") -> None:
    if not sys.stdin.isatty():
        raise UsageError("Nothing was sent: there is no terminal to ask on. Add --yes to go ahead.")
    question = "Send it? y for yes, n for no, r to read it first"
    choices = click.Choice(["y", "n", "r"], case_sensitive=False)
    while (
        answer := click.prompt(question, "n", type=choices, show_choices=False, err=True)
    ) == "r":
        click.echo_via_pager(plain(planned.text))
    if answer == "n":
        raise AxError("Nothing was sent.")


def _report(outcome: "Outcome", as_json: bool, more: shapes.Json) -> None:
    if as_json:
        refused = [refusal._asdict() for refusal in outcome.refused]
        sigs = [proposal.sig for proposal in outcome.proposals]
        in_force = [
            {"lesson": report.lesson, "broken_in": sorted({c.event.session for c in report.cited})}
            for report in outcome.inspected
        ]
        output.print_json({"proposals": sigs, "refused": refused, "in_force": in_force} | more)
        return
    from ax_tui.ui.display.reflect import outcome_lines

    output.print_lines(outcome_lines(outcome))
    if outcome.proposals:
        output.say("\nTriage them with `ax`, or `ax improve list`.")


@command.command("patterns")
@click.argument("pattern_id", metavar="[ID]", default="", shell_complete=completion.patterns)
@limit_of(0)
@json_option
@_after_catching_up(always=False)
@listing_here
def patterns(scope: Scope, pattern_id: str, limit: int, as_json: bool) -> None:
    """List what recurs, costliest first, or show one pattern with its evidence.

    Example: ax reflect patterns --limit 10
    """
    from ax_tui.ui.display.reflect import cost_of, fate_of, pattern_lines

    found = (
        [find_pattern(pattern_id, scope)] if pattern_id else list_patterns(scope)[: limit or None]
    )
    if as_json:
        output.print_json({"patterns": list(map(shapes.pattern, found))})
    elif pattern_id:
        output.print_lines(
            pattern_lines(found[0], f"`ax reflect fix {pattern_id}` takes your own words.")
        )
    else:
        rows = [
            (
                short_id(pattern.id),
                pattern.kind,
                pattern.sessions,
                cost_of(pattern),
                f"{pattern.headline} → {fate_of(pattern)}",
            )
            for pattern in found
        ]
        columns = ("Id", "Kind", "Sessions", "Cost", "Pattern → its proposal, or why it has none")
        print_table(columns, rows, nothing_in(scope, "recurring friction"))


@command.command("fix")
@click.argument("pattern_id", metavar="ID", shell_complete=completion.patterns)
@click.option("--text", help="Your words. Without this, your editor opens.")
@json_option
@_after_catching_up(always=False)
@with_scope
def fix(scope: Scope, pattern_id: str, text: str | None, as_json: bool) -> None:
    """Word a pattern's fix yourself. Numbered lines make it a skill.

    Example: ax reflect fix 4be1c07a --text 'Run `make assets` before `make page`.'
    """
    from ax_tui.actions.reflect import word_a_fix
    from ax_tui.fixes.proposals.queue import find_proposal
    from ax_tui.loop.catch_up import catch_up

    pattern = find_pattern(pattern_id, scope)
    if text is None and not sys.stdin.isatty():
        raise UsageError("There is no terminal for an editor. Give the words with --text.")
    sig = word_a_fix(
        pattern, text if text is not None else click.edit("", extension=".md") or ""
    ).sig
    catch_up()
    if as_json:
        output.print_json(shapes.proposal(find_proposal(sig)))
    else:
        output.say(f"Proposed. To see it: ax improve show {short_id(sig)}")


@command.command("dossier")
@click.option(
    "--page", type=click.IntRange(1), metavar="N", help="One page that fits an agent's output."
)
@json_option
@_after_catching_up(always=False)
@with_scope
def dossier(scope: Scope, page: int | None, as_json: bool) -> None:
    """Print exactly what the model is given, with its instruction.

    Example: ax reflect dossier --page 1
    """
    from ax_tui.actions.reflect import subjects
    from ax_tui.fixes.reflect.dossier import dossier_of, pages_of, tokens_in

    texts = [(subject.path, dossier_of(subject).text) for subject in subjects(scope)]
    if as_json:
        shaped = [
            {"repository": path, "text": text, "tokens": tokens_in(text)} for path, text in texts
        ]
        output.print_json({"dossiers": shaped})
        return
    if not texts:
        raise AxError(nothing_in(scope, "sessions"))
    if len(texts) > 1 and not click.get_current_context().params["everywhere"]:
        raise UsageError(
            "A dossier is about one repository. Run this in one, or name one with --repo."
        )
    whole = "\n\n".join(text for _, text in texts)
    if page is None:
        output.say(whole)
        return
    if page > len(pages := pages_of(whole)):
        raise UsageError(f"The dossier has only {count(len(pages), 'page')}.")
    after = f"Go on with --page {page + 1}." if page < len(pages) else "That is all of it."
    output.say(f"{pages[page - 1]}\n\n[Page {page} of {len(pages)}. {after}]")


@command.command("submit")
@json_option
@_after_catching_up(always=False)
@with_scope
def submit(scope: Scope, as_json: bool) -> None:
    """Verify the lessons on stdin, as the dossier describes them, and propose those that pass.

    Example: ax reflect submit < lessons.json
    """
    from ax_tui.actions import reflect as action

    if sys.stdin.isatty():
        output.warn("Paste the lessons, then press Ctrl+D.")
    if database.prepare_folder():
        _report(action.submit(read_stdin(), scope), as_json, {})
        return
    from ax_tui.core.receipts import explained
    from ax_tui.ui.display.reflect import refusal_lines

    done = action.submit_read_only(read_stdin(), scope)
    if as_json:
        refused = [refusal._asdict() for refusal in done.refused]
        output.print_json(
            {"proposals": [], "refused": refused, "passed": done.passed, "receipt": done.receipt}
        )
        return
    output.say(f"{count(len(done.passed), 'lesson')} passed.")
    output.print_lines(refusal_lines(done.refused))
    if done.receipt:
        output.say(explained(done.receipt, "ax reflect submit"))
