"""Find single turns by what they say or did."""

from collections.abc import Iterable

from ax_tui.store.database import array, graph


def with_request(key: int) -> tuple[float, str, str]:
    """A turn's time and text, and the request that it was serving."""
    at, text, asked = graph.rows(
        """SELECT at, text, (SELECT text FROM event WHERE session = own.session AND number < own.number
                               AND own.kind != 'prompt' AND kind IN ('prompt', 'brief') ORDER BY number DESC LIMIT 1)
           FROM event AS own WHERE key = ?""",
        key,
    ).fetchone()
    return at, text, asked or ""


def last_edits(sessions: Iterable[str], files: list[str], until: float) -> list[tuple[int, str]]:
    """The key and text of the last edit of each of those files in the sessions' families."""
    rows = graph.rows(
        """SELECT key, text, max(event.number) FROM event JOIN session ON session.number = event.session
           WHERE family IN (SELECT family FROM session WHERE id IN (SELECT value FROM json_each(?1)))
             AND tool = 'edit' AND outcome = 'ok' AND at <= ?2
             AND EXISTS (SELECT 1 FROM json_each(?3) WHERE instr(text, value))
           GROUP BY text ORDER BY 3""",
        *(array(sessions), until, array(files)),
    )
    return [(key, text) for key, text, _ in rows]
