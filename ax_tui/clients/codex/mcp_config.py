"""ax's MCP server in each client's configuration: adding it, renewing it and taking it out."""

import codecs
import copy
import os
import re
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ax_tui.clients.setup import worktrees
from ax_tui.clients.setup.settings_file import SettingsFile, refusal
from ax_tui.core import config, paths
from ax_tui.core.paths import Client
from ax_tui.store.edits.edit import Edit, content_of, resolved
from ax_tui.store.edits.splices import Splice, is_made_by_ax

NAME = "ax"
_OWN_TABLE = re.compile(rf"[ \t]*\[ *mcp_servers *\. *[\"']?{NAME}[\"']? *[.\]]")
Json = dict[str, Any]


def config_path(client: Client, checkout: Path | None) -> Path:
    """Claude Code keeps a project's private servers in the user's file too."""
    if client == "codex":
        return (checkout / ".codex" if checkout else paths.client_folder("codex")) / "config.toml"
    is_moved = os.environ.get(paths.CLIENT_VARIABLES["claude"])
    return (paths.client_folder("claude") if is_moved else Path.home()) / ".claude.json"


def edit_for(
    client: Client, checkout: Path | None, remove: bool, history: Sequence[Splice] = ()
) -> Edit | None:
    """None if all is as it should be. A server of that name which ax did not add is left alone.

    Claude Code's file is deleted only if `history` shows that ax made it.
    """
    path = config_path(client, checkout)
    real = resolved(path)
    if client == "claude":
        is_own_file = is_made_by_ax(real, history) and not path.is_symlink()
        return _for_claude(real, checkout, remove, is_own_file)
    edit = _for_codex(real, remove)
    if edit and edit.after is None and path.is_symlink():  # The link must not be left dangling.
        return Edit(real, edit.before, b"")
    return edit


def _wanted(current: object, remove: bool, own: Json) -> object:
    if current is not None and not (
        isinstance(current, dict) and "ax_tui" in str(current.get("args"))
    ):
        return current
    if remove:
        return None
    # Codex gives a server few of its own variables.
    moved = {
        paths.CLIENT_VARIABLES[client]: str(paths.client_folder(client)) for client in paths.CLIENTS
    }
    env = {name: folder for name, folder in moved.items() if os.environ.get(name)}
    env |= {"AX_DATA_DIR": str(paths.data_folder()), "AX_CONFIG_FILE": str(paths.config_file())}
    known: Json = current or {}
    start = {"command": sys.executable, "args": ["-P", "-m", "ax_tui", "mcp"]}
    return (
        known
        | own
        | start
        | {"env": (theirs if isinstance(theirs := known.get("env"), dict) else {}) | env}
    )


def _for_claude(path: Path, checkout: Path | None, remove: bool, is_own_file: bool) -> Edit | None:
    settings = SettingsFile.read(path)
    values = copy.deepcopy(settings.values)
    if checkout:
        project = worktrees.claude_project(checkout)
        _set_server(path, values, ["projects", str(project)], remove)
        if resolved(checkout) != project:  # Claude Code never reads an entry for a worktree.
            _set_server(path, values, ["projects", str(resolved(checkout))], remove=True)
    else:
        _set_server(path, values, [], remove)
    if values == settings.values:
        return None
    return (
        settings.edit_to(values)
        if values or not is_own_file
        else Edit(path, settings.content, None)
    )


def _set_server(path: Path, values: Json, under: list[str], remove: bool) -> None:
    keys, tables = [*under, "mcpServers"], [values]
    for key in keys:
        tables.append(tables[-1].get(key, {}))
        if not isinstance(tables[-1], dict):
            raise refusal(path, f"{key!r} is not an object")
    value = _wanted(tables[-1].get(NAME), remove, {"type": "stdio"})
    if value == tables[-1].get(NAME):
        return
    for table, key in zip(tables[::-1], [NAME, *keys[::-1]], strict=True):
        if value:
            table[key] = value
        else:
            del table[key]
        value = table


def _for_codex(path: Path, remove: bool) -> Edit | None:
    import tomli_w

    before = content_of(path)
    try:
        text = (before or b"").decode("utf-8-sig")
        current, theirs = _own_and_theirs(text)
    except (ValueError, AttributeError, TypeError) as error:
        raise refusal(path, f"it is not valid UTF-8 TOML ({error})") from None
    # Codex would give up on a tool after a minute.
    own = {} if remove else {"tool_timeout_sec": config.load().models.optimize_seconds + 30}
    wanted = _wanted(current, remove, own)
    if wanted == current:
        return None
    end = "\r\n" if "\r\n" in text else "\n"
    # A line end parts ax's tables from whatever was there, so only a file that ax made starts with them.
    is_own_file = before is None or _OWN_TABLE.match(text) is not None
    if current is not None:
        text = _without_own_tables(text)
    is_own_file &= not text
    if wanted is not None:
        tables = tomli_w.dumps({"mcp_servers": {NAME: wanted}})
        tables = tables if text.endswith("\n") or not text else tables.rstrip("\n")
        text += ("" if is_own_file else end) + tables.replace("\n", end)
    try:
        if _own_and_theirs(text) != (wanted, theirs):
            raise ValueError
    except ValueError:
        raise refusal(
            path, "`mcp_servers` is written inline, or in another way that ax cannot edit"
        ) from None
    bom = codecs.BOM_UTF8 if (before or b"").startswith(codecs.BOM_UTF8) else b""
    return Edit(path, before, None if is_own_file and not text else bom + text.encode())


def _own_and_theirs(text: str) -> tuple[object, Json]:
    values = tomllib.loads(text)
    return values.setdefault("mcp_servers", {}).pop(NAME, None), values


def _without_own_tables(text: str) -> str:
    """Comments stay, as one at the end of a table is usually about the next. tomlkit would drop it."""
    kept: list[str] = []
    for table in re.split(r"(?m)^(?=[ \t]*\[[ \t]*[\w\"'\[])", text):
        is_own = _OWN_TABLE.match(table)
        kept += re.findall(r"(?m)^[ \t]*#.*\n?", table) if is_own else [table]
    rest = "".join(kept)
    if not (is_own and text.startswith(rest)):
        return rest
    # They came last, so the line end that parted them goes too, unless it ends the user's line.
    parting = r"(?:\A|(?<=\n))\r?\n\Z" if text.endswith("\n") else r"\r?\n\Z"
    return re.sub(parting, "", rest)
