"""Options and set-up that many commands share."""

import functools
import os
import sys
from collections.abc import Callable
from typing import BinaryIO, ParamSpec, TypeVar, get_args

import click

from ax_tui.core import clock, utf8
from ax_tui.core.clients import CLIENTS, EXAMPLES, titles
from ax_tui.core.errors import UsageError
from ax_tui.core.findings import Phase
from ax_tui.core.text import plain
from ax_tui.store import backing_up, database
from ax_tui.ui.cli import completion

Arguments = ParamSpec("Arguments")
Function = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Write without asking.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show the diff.")


_Command = TypeVar("_Command")

client_option = click.option("--client", type=click.Choice(list(CLIENTS)), help="Only this client.")

session_option = click.option(
    "--session",
    "session_id",
    metavar="ID",
    shell_complete=completion.sessions,
    help="The default is the session that runs this.",
)
model_option = click.option("--model", default="", help="Instead of the `models.retro` setting.")

MAX_STDIN_BYTES = 1 << 20


def limit_of(default: int, what: str = "How many") -> Callable[[Function], Function]:
    return click.option(
        "--limit",
        type=click.IntRange(0, 10**9),
        default=default,
        show_default=True,
        metavar="N",
        help=f"{what}; 0 means all.",
    )


limit_option = limit_of(30)


def phase_option(meaning: str) -> Callable[[Function], Function]:
    return click.option(
        "--phase", type=click.Choice(get_args(Phase), case_sensitive=False), help=meaning
    )


def with_store(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @with_explained_faults
    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        database.open_store()
        function(*args, **kwargs)

    return run


def with_explained_faults(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Turn what the machine or the databases may raise into errors that name the next step."""

    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            clock.now()
        except ValueError:
            raise UsageError(
                f"AX_NOW is {os.environ['AX_NOW']!r}. Unset it, or give a time like 2026-03-01T09:00:00+00:00."
            ) from None
        try:
            function(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (*database.FAULTS, OSError) as error:
            raise database.explain(error) from error
        except UnicodeEncodeError as error:
            raise UsageError("An argument is not valid UTF-8. Type it again.") from error
        except (ValueError, TypeError, LookupError, AttributeError, database.NoSuchRow) as error:
            from ax_tui.actions.doctor.damage import damage_as_an_error

            # A stored value of the wrong shape can break anything that reads it.
            if damage := damage_as_an_error():
                raise damage from error
            raise
        finally:
            if problem := backing_up.close_store():
                click.echo(f"ax: The ledger was not backed up. {problem}", err=True)

    return run


def read_stdin() -> str:
    return read_text(sys.stdin.buffer)


def read_text(stream: BinaryIO) -> str:
    data = stream.read(MAX_STDIN_BYTES + 1)
    if len(data) > MAX_STDIN_BYTES:
        raise UsageError("The input is over 1 MiB. Shorten it and try again.")
    try:
        return utf8.decode(data, name_of(stream))
    except utf8.NotUtf8 as error:
        raise UsageError(str(error)) from None


def name_of(stream: BinaryIO) -> str:
    return "the input" if stream is sys.stdin.buffer else plain(stream.name)


def naming_clients(command: _Command) -> _Command:
    """Fill `{clients}` and the keys of `EXAMPLES` into a command's help."""
    command.__doc__ = (command.__doc__ or "").format(clients=titles("and"), **EXAMPLES)
    return command
