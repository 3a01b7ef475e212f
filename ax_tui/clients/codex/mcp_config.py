"""ax's MCP server in Codex's config.toml: adding it, renewing it and taking it out."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from ax_tui.clients.setup.mcp_entry import NAME, wanted_entry
from ax_tui.clients.setup.settings_file import refusal
from ax_tui.core import config, paths
from ax_tui.store.edits.edit import Edit, content_of, resolved

_OWN_TABLE = re.compile(rf"[ \t]*\[ *mcp_servers *\. *[\"']?{NAME}[\"']? *[.\]]")
Json = dict[str, Any]


def config_path(checkout: Path | None) -> Path:
    return (checkout / ".codex" if checkout else paths.client_folder("codex")) / "config.toml"


def edit_for(checkout: Path | None, remove: bool) -> Edit | None:
    path = config_path(checkout)
    edit = _for_codex(resolved(path), remove)
    if edit and edit.after is None and path.is_symlink():  # The link must not be left dangling.
        return Edit(resolved(path), edit.before, b"")
    return edit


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
    wanted = wanted_entry(current, remove, own)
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
