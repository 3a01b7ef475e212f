"""ax's MCP server in Codex's config.toml: adding it, renewing it and taking it out."""

import tomllib
from pathlib import Path
from typing import Any

from ax_tui.clients.setup.mcp_entry import NAME, wanted_entry
from ax_tui.clients.setup.settings_file import refusal
from ax_tui.core import config, paths, utf8
from ax_tui.store.edits.edit import Edit, content_of, resolved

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

    from ax_tui.core import toml_text

    before = content_of(path)
    text = utf8.decode(before or b"", paths.tilde(path))
    try:
        current, theirs = _own_and_theirs(text)
    except (ValueError, AttributeError, TypeError) as error:
        raise refusal(path, f"it is not valid TOML ({error})") from None
    # Codex would give up on a tool after a minute.
    own = {} if remove else {"tool_timeout_sec": config.load().models.optimize_seconds + 30}
    wanted = wanted_entry(current, remove, own)
    if wanted == current:
        return None
    values = {"mcp_servers": {NAME: wanted}}
    if before is None:
        return Edit(path, None, tomli_w.dumps(values).encode())
    # A line end parts ax's table from whatever was there, so only a file that ax made starts with it.
    is_own_file = text.startswith(f"[mcp_servers.{NAME}]")
    try:
        if wanted is None:
            text = toml_text.without_table(text, ["mcp_servers", NAME])
        elif current is None:
            text = toml_text.with_table(text, values)
        else:
            text = toml_text.with_values(text, values)
        if _own_and_theirs(text) != (wanted, theirs):
            raise ValueError
    except ValueError:
        raise refusal(
            path, "`mcp_servers` is written inline, or in another way that ax cannot edit"
        ) from None
    return Edit(path, before, None if is_own_file and not text else utf8.encode_like(before, text))


def _own_and_theirs(text: str) -> tuple[object, Json]:
    values = tomllib.loads(text)
    return values.setdefault("mcp_servers", {}).pop(NAME, None), values
