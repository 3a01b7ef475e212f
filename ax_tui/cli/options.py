"""Options and set-up that many commands share."""

import functools
import os
from collections.abc import Callable
from typing import ParamSpec

import click

from ax_tui.core.errors import UsageError
from ax_tui.rules import clock
from ax_tui.store import database

Arguments = ParamSpec("Arguments")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    default=30,
    show_default=True,
    metavar="N",
    help="How many; 0 means all.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Write without asking.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show the diff.")


def with_store(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Open the databases around a command, and explain their faults."""

    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            clock.now()
        except ValueError:
            raise UsageError(
                f"AX_NOW is {os.environ['AX_NOW']!r}. Unset it, or give a time like 2026-03-01T09:00:00+00:00."
            ) from None
        try:
            database.open_store()
            function(*args, **kwargs)
        except database.FAULTS as error:
            raise database.explain(error) from error
        except UnicodeEncodeError as error:
            raise UsageError("An argument is not valid UTF-8. Type it again.") from error
        finally:
            database.close_store()

    return run
