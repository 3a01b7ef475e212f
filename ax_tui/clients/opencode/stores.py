"""Find OpenCode's databases, one for each release channel, and its older folder of JSON files."""

import contextlib
import os
import time
from collections.abc import Callable
from fnmatch import fnmatch
from urllib.parse import quote, unquote

from ax_tui.clients.opencode import database, json_storage
from ax_tui.clients.opencode.rows import Header, Row
from ax_tui.clients.transcripts.files import Transcript
from ax_tui.clients.transcripts.stores import Store
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS

# A commit shows a moment after it is written, and a reply's JSON files change as long as it runs.
_DATABASE_SETTLES_SECONDS = 2
_FOLDER_SETTLES_SECONDS = 3600
_LATEST_MS = 2**63 // 1_000_000


def find(on_error: Callable[[str, OSError], None]) -> list[Store]:
    found = []
    for path in _places(on_error):
        is_a_folder = os.path.isdir(path)
        try:
            stamp = json_storage.stamp_of(path) if is_a_folder else database.stamp_of(path)
        except OSError as error:
            on_error(path, error)
            continue
        if stamp:
            age = time.time() - max(stamp)[0] / 1e9
            settles = _FOLDER_SETTLES_SECONDS if is_a_folder else _DATABASE_SETTLES_SECONDS
            found.append(Store("opencode", path, str(stamp), is_settled=age > settles))
    return found


def transcripts_in(store: Store) -> list[Transcript]:
    if os.path.isdir(store.path):
        sessions = json_storage.sessions_in(store.path, without=_sessions_in_databases())
    else:
        sessions = database.sessions_in(store.path)
    return [
        Transcript(
            store.client,
            f"{store.path}/{quote(session, safe='')}",
            messages,
            min(max(updated_ms, 1), _LATEST_MS) * 1_000_000,
            store.path,
        )
        for session, messages, updated_ms in sessions
        if messages
    ]


def session_at(path: str) -> list[Header | Row]:
    """That of a transcript's path. Raises OSError."""
    store, name = os.path.split(path)
    session_of = json_storage.session_of if os.path.isdir(store) else database.session_of
    return session_of(store, unquote(name))


def _places(on_error: Callable[[str, OSError], None]) -> list[str]:
    """Each once, however many names it has."""
    folder = str(paths.client_folder("opencode"))
    try:
        names = sorted(os.listdir(folder), reverse=True)
    except FileNotFoundError:
        names = []
    except OSError as error:
        on_error(folder, error)
        names = []
    names = [name for name in names if name == "storage" or fnmatch(name, "opencode*.db")]
    chosen = os.environ.get(CLIENTS["opencode"].transcripts.store_variable, "")
    if os.path.isfile(os.path.join(folder, chosen)):
        names.append(chosen)
    places: dict[str, str] = {}
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isdir(path) or os.path.isfile(path):
            places.setdefault(os.path.realpath(path), path)
    return list(places.values())


def _sessions_in_databases() -> set[str]:
    """OpenCode copied the JSON files into its database, and left them as they were."""
    found: set[str] = set()
    for path in filter(os.path.isfile, _places(lambda path, error: None)):
        with contextlib.suppress(OSError):  # It is reported as a store of its own.
            found.update(each.id for each in database.sessions_in(path) if each.messages)
    return found
