"""A client's JSON settings, read strictly and written back in their own style."""

import json
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from ax_tui.clients.setup import json_comments
from ax_tui.core import utf8
from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.store.edits.edit import Edit, content_of, resolved

_INDENT = re.compile(rb'^([ \t]+)"', re.MULTILINE)


class SettingsFile(Struct, frozen=True):
    path: Path
    content: bytes | None
    values: dict[str, Any]
    has_comments: bool = False

    @classmethod
    def read(cls, path: Path, allows_comments: bool = False) -> "SettingsFile":
        """A file that cannot be understood is refused, since guessing would lose settings."""
        path = resolved(path)
        content = content_of(path)
        written = utf8.decode(content or b"", tilde(path))
        text = json_comments.without_comments(written) if allows_comments else written
        try:
            values = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise refusal(
                path, f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
            ) from None
        except (ValueError, RecursionError) as error:
            raise refusal(path, str(error)) from None
        if not isinstance(values, dict):
            raise refusal(path, "it is not a JSON object")
        return cls(path, content, values, has_comments=text != written)

    def edit_to(self, values: dict[str, Any]) -> Edit:
        old = self.content or b""
        indent = found[1].decode() if (found := _INDENT.search(old)) else "  "
        if self.has_comments:
            text = json_comments.changed_to(utf8.mended(old), values, indent)
        else:
            text = json.dumps(values, indent=indent, ensure_ascii=False)
            text += "\n" if old.endswith(b"\n") or not old.strip() else ""
            text = text.replace("\n", "\r\n") if b"\r\n" in old else text
        return Edit(self.path, self.content, utf8.encode_like(old, text, "backslashreplace"))


def refusal(path: Path, problem: str) -> AxError:
    return AxError(
        f"Cannot use {tilde(path)}: {problem}. Nothing was changed; fix it and try again."
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(
            f"the key {next(key for key in keys if keys.count(key) > 1)!r} is there twice"
        )
    return values
