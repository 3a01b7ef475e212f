"""`ax diary`."""

import sys
from pathlib import Path
from typing import BinaryIO, get_args

import click

from ax_tui.core import times
from ax_tui.core.errors import UsageError
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.history.queries.diary import entries_in
from ax_tui.history.queries.scope import Scope
from ax_tui.store.diary import packs, reading, sealing, verifying
from ax_tui.store.ledger.entries import EntryForm, Kind
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import (
    dry_run_option,
    json_option,
    limit_option,
    name_of,
    with_store,
    yes_option,
)
from ax_tui.ui.cli.scopes import (
    current_folder,
    listing_everywhere,
    nothing_listed,
    with_scope,
)
from ax_tui.ui.cli.tables import print_table, print_titles
from ax_tui.ui.display import shapes


@click.group("diary")
def command() -> None:
    """Read, verify and share the signed entries."""


@command.command("list")
@click.option(
    "--kind",
    type=click.Choice([*get_args(Kind), *get_args(EntryForm)]),
    metavar="KIND",
    help="Only this kind or form, such as semantic or retro.",
)
@click.option("--tag", help="Only those with this tag.")
@limit_option
@json_option
@listing_everywhere
def list_entries(
    kind: str | None, tag: str | None, limit: int, as_json: bool, scope: Scope
) -> None:
    """List entries, newest first.

    Example: ax diary list --kind incident
    """
    found = entries_in(scope, kind, tag, limit)
    if as_json:
        output.print_json({"entries": list(map(shapes.entry, found))})
        return
    rows = [
        (
            entry.id[: reading.SHORT_ID],
            times.local(entry.at),
            entry.kind,
            entry.form,
            reading.summary(entry),
        )
        for entry in found
    ]
    empty = "No such entry. They come from written retros, `ax aar`, `ax flag` and `ax advisor`."
    print_titles(
        ("Id", "When", "Kind", "Form", "Summary"),
        rows,
        nothing_listed(scope, "such entry", empty),
        ("Kind",),
    )


@command.command("show")
@click.argument("given", metavar="ID", shell_complete=completion.entries)
@json_option
@with_store
def show(given: str, as_json: bool) -> None:
    """Show an entry, and all that is behind it. ID may also be trace:N or checkpoint:N.

    Example: ax diary show trace:7
    """
    entry = reading.find(given)
    behind, led_to = reading.behind(entry), reading.led_to(entry)
    if as_json:
        links = {"behind": list(map(shapes.link, behind)), "led_to": list(map(shapes.link, led_to))}
        output.print_json(shapes.entry(entry) | links | {"verified": not sealing.fault_in(entry)})
        return
    from ax_tui.ui.display.diary import entry_lines

    output.print_lines(entry_lines(entry, behind, led_to))


@command.command("verify")
@json_option
@with_store
def verify(as_json: bool) -> None:
    """Check every id and signature, and name any entry that is altered or missing.

    Example: ax diary verify
    """
    number, problems = verifying.verify()
    if as_json:
        shaped = [problem._asdict() for problem in problems]
        output.print_json({"ok": not problems, "entries": number, "problems": shaped})
    else:
        for problem in problems:
            output.say(f"{problem.id} is {problem.kind}: {problem.detail}.")
        verdict = count(len(problems), "problem") if problems else "none altered or missing"
        output.say(f"{count(number, 'entry', 'entries')}, {verdict}.")
    sys.exit(1 if problems else 0)


@command.command("pack")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="learnings.axpack")
@click.option(
    "--budget",
    type=click.IntRange(1, 10**6),
    default=4_000,
    metavar="TOKENS",
    show_default=True,
    help="The most to include.",
)
@yes_option
@dry_run_option
@json_option
@with_scope
def pack(file: Path, budget: int, yes: bool, dry_run: bool, as_json: bool, scope: Scope) -> None:
    """Write learnings and their incidents to one signed, redacted file, after showing them.

    Example: ax diary pack team.axpack --budget 2000
    """
    from ax_tui.actions import packs as action
    from ax_tui.ui.display.diary import pack_lines

    made = action.plan_pack(scope, budget)
    edit = action.edit_for(made, file)
    output.print_lines(pack_lines(made), stderr=as_json)
    note = f"This {'replaces' if edit.before else 'creates'} {tilde(edit.path)}."
    if go := output.confirm([], [note], yes=yes, dry_run=dry_run, as_json=as_json):
        action.write_pack(edit)
    if as_json:
        written, learnings = [str(edit.path)] * go, len(list(made.learnings()))
        output.print_json(
            {
                "written": written,
                "signer": made.signer,
                "learnings": learnings,
                "tokens": made.tokens,
            }
        )
    elif go:
        output.say(f"Wrote {tilde(edit.path)}.")


@command.command("import")
@click.argument("file", type=click.File("rb"))
@json_option
@with_store
def import_pack(file: BinaryIO, as_json: bool) -> None:
    """Verify a pack, and propose its lessons for this repository.

    Example: ax diary import team.axpack
    """
    from ax_tui.actions import packs as action
    from ax_tui.actions.current_context import checkout_at

    came = action.import_pack(
        file.read(packs.MAX_BYTES + 1), name_of(file), checkout_at(Path(current_folder()))
    )
    for note in came.notes:
        output.warn(note)
    if as_json:
        output.print_json({"signer": came.signer, "weight": came.weight, "proposals": came.sigs})
        return
    output.say(
        f"Verified. {count(len(came.sigs), 'proposal')} from {came.signer}: see `ax improve list`."
    )
    if not came.weight:
        output.say(
            f"Their evidence weighs nothing until you run `ax diary trust {came.signer[-8:]} 1`."
        )


@command.command("trust")
@click.argument("key", required=False)
@click.argument("weight", type=click.FloatRange(0, 1), required=False)
@click.option("--name", help="What to call this author.")
@json_option
@with_store
def trust(key: str | None, weight: float | None, name: str | None, as_json: bool) -> None:
    """Give an author's key a WEIGHT from 0 to 1. With no KEY, list the authors and your own key.

    Example: ax diary trust did:key:z6Mk… 0.5 --name platform-team
    """
    from ax_tui.actions import packs as action

    if key is not None:
        if weight is None:
            raise UsageError("Give the key a weight from 0 to 1, as in `ax diary trust KEY 1`.")
        action.trust(key, weight, name)
    authors, own = action.list_authors(), sealing.own_signer()
    if as_json:
        output.print_json({"own": own, "authors": [author._asdict() for author in authors]})
        return
    output.say(f"Your key: {own}")
    rows = [
        (author.signer, f"{author.weight:g}", author.entries, author.name) for author in authors
    ]
    print_table(("Author", "Weight", "Entries", "Name"), rows)
