"""Find single turns by what they say or did."""

from collections.abc import Iterable

from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph.frictions import HAS_READ_NO_DOSSIER

_FILING_A_RETRO = "outcome = 'pending' AND tool = 'shell' AND text LIKE '%ax% retro%' AND at > ?"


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


def last_runs(session: int, command: str) -> list[tuple[int, str]]:
    """The key and text of a session's last few shell calls that held a command and worked."""
    sql = """SELECT key, text FROM event WHERE session = ? AND tool = 'shell' AND outcome = 'ok'
             AND instr(text, ?) ORDER BY number DESC LIMIT 5"""
    return graph.rows(sql, session, command).fetchall()


def runs_holding(
    words: list[str], repositories: Iterable[str], limit: int
) -> list[tuple[str, str, str]]:
    """The family, text and output of witnesses' shell and web calls that held every word and worked."""
    return graph.rows(
        f"""SELECT family, text, output FROM session JOIN event ON event.session = session.number
            WHERE coalesce(repository, '') IN (SELECT value FROM json_each(?)) AND {HAS_READ_NO_DOSSIER}
              AND outcome = 'ok' AND tool IN ('shell', 'web') {"AND instr(text, ?) " * len(words)}
            LIMIT ?""",
        *(array(repositories), *words, limit),
    ).fetchall()


def keys_of(sessions: Iterable[str]) -> list[int]:
    sql = f"SELECT key FROM session JOIN event ON session = session.number WHERE id {AMONG}"
    return graph.column(sql, array(sessions))


def session_with_call(call_id: str) -> str | None:
    """The session that made a call. It looks only in the sessions that were last active."""
    sql = """SELECT id FROM session JOIN event ON event.session = session.number
             WHERE session.number IN (SELECT number FROM session ORDER BY ended_at DESC LIMIT 50) AND call_id = ?"""
    session: str | None = graph.value(sql, call_id)
    return session


def sessions_filing_a_retro(relative: str, since: float) -> list[str]:
    """Those of a session's family in which a call of `ax retro` is still open."""
    return graph.column(
        f"""SELECT DISTINCT id FROM session JOIN event ON event.session = session.number
           WHERE family = (SELECT family FROM session WHERE id = ?) AND {_FILING_A_RETRO}""",
        *(relative, since),
    )


def sessions_filing_a_retro_in(checkout: str, client: str, since: float) -> list[str]:
    """Those of a client's in which a call of `ax retro` is still open."""
    return graph.column(
        f"""SELECT DISTINCT id FROM session JOIN event ON event.session = session.number
           WHERE checkout = ? AND client = ? AND {_FILING_A_RETRO}""",
        *(checkout, client, since),
    )


def sessions_with_rows(rows: Iterable[int]) -> list[int]:
    sql = f"SELECT DISTINCT session FROM event WHERE number {AMONG}"
    return graph.column(sql, array(rows))
