"""The places that a call goes to or names. In doubt, a word counts as a path."""

import os
import re
import unicodedata
from collections.abc import Set

from ax_tui.core.events import Event
from ax_tui.core.shell import parser as shell

_HOME = re.compile(r"\A(?:~|\$HOME|\$\{HOME\})(?=/|\Z)")
# A path may follow an option's letter, or stand in a redirection, an assignment or a script.
_WORD = re.compile(r"(?:-[A-Za-z])?([^\s'\"`;&|()<>:,=\[\]]+)")


def composed(name: str) -> str:
    """macOS may hand back an accented name in another Unicode form than the one that was typed."""
    return unicodedata.normalize("NFC", name)


def places_of(call: Event, cwd: str, names: Set[str]) -> set[str]:
    """Folders, as many paths share one. `names` are in lower case, and count with no slash."""
    given = [each for each in (call.arguments or {}).values() if isinstance(each, str)]
    text = " ".join([call.text, *given])
    has_a_name = any(map(composed(text).lower().__contains__, names))
    is_worth_parsing = call.tool == "shell" and (has_a_name or "cd " in text or "pushd " in text)
    commands = shell.parse(call.text) if is_worth_parsing else []
    folders = {_joined(cwd, command.folder) for command in commands} or {cwd}
    places = {cwd, *folders}
    for word in {*_WORD.findall(text), *call.paths, *given, *(w for c in commands for w in c.argv)}:
        if has_a_name and composed(os.path.basename(word.rstrip("/"))).lower() in names:
            places |= {_joined(folder, word) for folder in folders}
        elif "/" in word:
            places |= {_joined(folder, os.path.dirname(word)) for folder in folders}
    return places


def _joined(folder: str, path: str) -> str:
    path = _HOME.sub(lambda _: os.path.expanduser("~"), path)
    return os.path.normpath(os.path.join(folder, path))
