"""How far each transcript has been read, and the state from which its reader goes on."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ax_tui.core.paths import Client
from ax_tui.store.database import AMONG, array, graph

# The `read_to` of a file that was passed over whole.
EXCLUDED = -1


class SourceFile(NamedTuple):
    """It has no `id` until it is saved."""

    id: int | None
    path: bytes
    client: Client
    size: int
    modified_ns: int
    reader_version: int
    read_to: int
    fingerprint: bytes
    skipped_lines: int


def save(file: SourceFile, state: bytes) -> int:
    """Store a file's record with its reader's state, and return its id."""
    sql = "INSERT OR REPLACE INTO source_file VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    saved = graph.rows(sql, *file).lastrowid or 0
    graph.rows("INSERT OR REPLACE INTO reader_state VALUES (?, ?)", saved, state)
    return saved


def with_state(file: int | None) -> tuple[SourceFile, bytes] | None:
    sql = f"""SELECT state, {", ".join(SourceFile._fields)}
              FROM source_file JOIN reader_state ON file = id WHERE id = ?"""
    for state, *record in graph.rows(sql, file).fetchall():
        return SourceFile._make(record), state
    return None


def stamps() -> dict[str, tuple[int, tuple[int, int, int]]]:
    """By path, each file's id, and the size, time and reader's version with which it was read."""
    rows = graph.rows("SELECT path, id, size, modified_ns, reader_version FROM source_file")
    return {
        os.fsdecode(path): (file, (size, at, version)) for path, file, size, at, version in rows
    }


def tally_below(store: str) -> tuple[int, int]:
    """How many of a store's transcripts have a record, and how many are to be read again."""
    sql = """SELECT count(*), count(*) FILTER (WHERE NOT modified_ns) FROM source_file
             WHERE path > ? AND path < ?"""
    # "0" is the character after the slash.
    tally: tuple[int, int] = graph.rows(sql, *(os.fsencode(store + e) for e in "/0")).fetchall()[0]
    return tally


def reader_versions() -> list[tuple[int, Client, int]]:
    """Each file's id and client, and the version of the reader that last read it."""
    return graph.rows("SELECT id, client, reader_version FROM source_file").fetchall()


def is_outdated(file: int | None, reader_version: int) -> bool:
    """Whether a transcript must be read again. It was read by another version, or passed over."""
    sql = "SELECT 1 FROM source_file WHERE id = ? AND (reader_version != ? OR read_to = ?)"
    return bool(graph.value(sql, file, reader_version, EXCLUDED))


def has_excluded() -> bool:
    """Whether any file is passed over, and is not waiting to be looked at again."""
    sql = "SELECT 1 FROM source_file WHERE read_to = ? AND modified_ns LIMIT 1"
    return bool(graph.value(sql, EXCLUDED))


def reconsider_excluded() -> None:
    """Clear the times of the files that were passed over, so that they are looked at again."""
    graph.rows("UPDATE source_file SET modified_ns = 0 WHERE read_to = ?", EXCLUDED)


def drop_states(files: Iterable[int]) -> None:
    """Forget where readers had got to. Without its state, a file that grows is read from its start."""
    graph.rows(f"DELETE FROM reader_state WHERE file {AMONG}", array(files))
