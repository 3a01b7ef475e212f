"""`ax project`."""

import click
from msgspec.structs import asdict

from ax_tui.core.errors import AxError
from ax_tui.core.times import iso
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_store
from ax_tui.ui.cli.scopes import repo_option, scope_for
from ax_tui.ui.display import shapes

_NO_CHECKOUT = "This is not a git checkout. Run it in one, or name one with --repo DIR."


@click.group("project")
def command() -> None:
    """Context before work, checks before done, and an audit of the set-up."""


@command.command("context")
@repo_option
@json_option
@with_store
def context(repo: str | None, as_json: bool) -> None:
    """Show the stack, the state of git, the commands that work here, lessons and recent friction.

    Example: ax project context
    """
    from ax_tui.knowledge.project.context import context_of

    if (scope := scope_for(repo)).repository is None:
        raise AxError(_NO_CHECKOUT)
    found = context_of(scope)
    if not as_json:
        from ax_tui.ui.display.project import context_lines

        output.print_lines(context_lines(found))
        return
    output.print_json(shapes.context(found))


@command.command("verify")
@click.option("--base", metavar="REV", help="Include the commits since this branch or commit.")
@repo_option
@json_option
@with_store
def verify(base: str | None, repo: str | None, as_json: bool) -> None:
    """Show which checks the changes call for, and which have passed since the last edit.

    It runs none of them.

    Example: ax project verify --base main
    """
    from ax_tui.knowledge.project.verify import verify

    scope = scope_for(repo)
    if scope.checkout is None:
        raise AxError(f"{scope.label} is not on this machine." if scope.path else _NO_CHECKOUT)
    found = verify(scope, scope.checkout, base)
    if not as_json:
        from ax_tui.ui.display.project import verification_lines

        output.print_lines(verification_lines(found))
        return
    checks = [
        {
            "command": check.command,
            "kind": check.kind,
            "folder": check.folder,
            "reason": check.reason,
            "files": check.files,
            "covers": check.covers,
            "status": check.status,
            "run": check.run
            and {"command": check.run.typed, "at": iso(check.run.at), "session": check.run.session},
        }
        for check in found.checks
    ]
    output.print_json(
        {
            "verified": found.is_verified,
            "changed": found.changed,
            "checks": checks,
            "unchecked": found.unchecked,
        }
    )


@command.command("harness")
@click.option("--full", is_flag=True, help="List every item.")
@repo_option
@json_option
@with_store
def harness(full: bool, repo: str | None, as_json: bool) -> None:
    """Audit each rule, skill and hook: its cost in tokens, and whether sessions keep to it.

    Outside a repository, it audits your own set-up against every project.

    Example: ax project harness
    """
    from ax_tui.knowledge.project.harness import audit

    found = audit(scope_for(repo))
    if not as_json:
        from ax_tui.ui.display.project import harness_lines

        output.print_lines(harness_lines(found, full))
        return
    items = [
        asdict(audited)
        | {
            "since": audited.since and iso(audited.since),
            "evidence": shapes.cited(audited.evidence),
        }
        for audited in found.items
    ]
    output.print_json(
        {
            "repository": found.scope.path,
            "sessions": found.sessions,
            "tokens": found.tokens,
            "never_loaded": list(found.never_loaded),
            "items": items,
        }
    )
