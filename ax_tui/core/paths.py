"""Where ax and the clients keep their files. Nothing here creates a folder unasked."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ax_tui.core.clients import CLIENTS, of_every_client, titles
from ax_tui.core.errors import AxError
from ax_tui.core.places import profile_of

# A client's name. Whatever is decoded into this type is checked against the table.
if TYPE_CHECKING:
    Client = str
else:
    Client = Literal[tuple(CLIENTS)]
# The folders of a checkout that hold its worktrees.
WORKTREE_FOLDERS = (*of_every_client(lambda record: record.worktree_folders), ".worktrees")
_VARIABLES = "one of " + ", ".join(record.profile_variable for record in CLIENTS.values())


def _from_variable(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().absolute() if value else None


def data_folder() -> Path:
    # The launcher pins both places, because an agent's environment may differ from the shell's.
    if folder := _from_variable("AX_DATA_DIR") or _from_variable("AX_HOME"):
        return folder
    import platformdirs

    return platformdirs.user_data_path("ax", appauthor=False)


def config_file() -> Path:
    if file := _from_variable("AX_CONFIG_FILE"):
        return file
    if home := _from_variable("AX_HOME"):
        return home / "config.toml"
    import platformdirs

    return platformdirs.user_config_path("ax", appauthor=False) / "config.toml"


def client_folder(client: Client) -> Path:
    return Path(profile_of(client))


def present_clients() -> list[Client]:
    return [client for client in CLIENTS if client_folder(client).is_dir()]


def clients_in_view() -> list[Client]:
    """Those whose guidance and skills count: the ones on this machine, and the assumed ones."""
    present = present_clients()
    return [name for name, record in CLIENTS.items() if record.is_assumed or name in present]


def clients_or_error() -> list[Client]:
    if clients := present_clients():
        return clients
    raise AxError(
        f"Found no {titles('or')} folder to write for. Run one of them once, or set {_VARIABLES}."
    )


def where_ax_looked() -> str:
    *others, last = (tilde(client_folder(client)) for client in CLIENTS)
    return (
        f"Found no sessions in {', '.join(others)} or {last}. Use {titles('or')} once, "
        f"or set {_VARIABLES} if they keep their files elsewhere."
    )


def shipped(folder: str) -> Path:
    """`styles/` or `hooks/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def demo_mark() -> Path:
    """It exists where the history is invented, and a script stood in for the model."""
    return data_folder() / "demo"


def make_private(folder: Path) -> None:
    """Create a folder that only this user can enter, or make an existing one so."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise AxError(
            f"Cannot use {folder} for ax's data: {error.strerror}. "
            "Set AX_HOME to a folder that you own."
        ) from error


def write_private(path: Path, content: bytes, durably: bool = False) -> None:
    """Replace one of ax's own files in a single step."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}")
    with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
        if durably:
            file.flush()
            os.fsync(file.fileno())
    scratch.replace(path)


def tilde(path: Path | str) -> str:
    """A path as people write it."""
    text, home = str(path), str(Path.home())
    return "~" + text[len(home) :] if (text + os.sep).startswith(home + os.sep) else text
