"""Find the folder of a session, of which its transcript holds only a hash."""

import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from ax_tui.core import utf8
from ax_tui.core.lazy_regex import lazy

_SEARCHED_BYTES = 1 << 20
_PATH = lazy(r"(?<![\w/.:<])/[^\s\"'\\`:,;()<>]{2,400}")
_QUOTED_PATH = lazy(r'"(/[^"\\]{2,400})"')


def folder_of(transcript: Path, project_hash: str) -> str:
    """Empty if nothing names it."""
    project = next((each.parent for each in transcript.parents if each.name == "chats"), None)
    if project is None:
        return ""
    if marked := _start_of(project / ".project_root").strip():
        return marked
    profile = project.parent.parent
    registered = _object_in(profile / "projects.json").get("projects")
    names = registered if isinstance(registered, dict) else {}
    for folder, name in names.items():
        if name == project.name:
            return str(folder)
    for folder in _candidates(transcript, [*names, *_object_in(profile / "trustedFolders.json")]):
        if sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    return ""


def _candidates(transcript: Path, known: list[str]) -> Iterator[str]:
    yield from known
    text, seen = _start_of(transcript), set()
    for path in (*_QUOTED_PATH.findall(text), *_PATH.findall(text.replace("\\n", "\n"))):
        path = path.rstrip("./")
        while path and path not in seen:
            seen.add(path)
            yield path
            path = path.rpartition("/")[0]


def _start_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return utf8.mended(stream.read(_SEARCHED_BYTES))
    except OSError:
        return ""


def _object_in(file: Path) -> dict[str, object]:
    try:
        value = json.loads(_start_of(file))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
