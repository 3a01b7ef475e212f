"""The replies' tokens and prices, and each model's rates."""

from collections.abc import Iterable
from itertools import starmap
from typing import Literal

from msgspec import Struct

from ax_tui.store.database import AMONG, array, as_json, graph
from ax_tui.store.graph import queues, sessions
from ax_tui.store.graph.sessions import Within

Grouping = Literal["day", "model", "project", "session"]
# For a query on `session` and a table `own` that has times, with a `Within` as its first parameters.
IN_PERIOD = (
    "(?1 IS NULL OR repository = ?1) AND ?2 IN ('', client) AND own.at >= ?3 AND own.at < ?4"
)
LOCAL_DAY = "date(at, 'unixepoch', 'localtime')"
_TOKENS = "input + output + cache_read + cache_write"
_SPEND = f"total(dollars), sum({_TOKENS}), sum(iif(dollars IS NULL, {_TOKENS}, 0))"
_REPLIES = f"""SELECT key, at, model, input, output, cache_read, cache_write, cache_write_1h, dollars
               FROM usage WHERE {_TOKENS} > 0"""
_KEYS: dict[Grouping, str] = {
    "day": LOCAL_DAY,
    "model": "model",
    "project": "coalesce(repository, '')",
    "session": "id",
}


class Reply(Struct, frozen=True, gc=False):
    """One model call. `dollars` is None if it is unpriced."""

    key: int
    at: float
    model: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    dollars: float | None

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


def of_session(number: int, since: float = 0) -> list[Reply]:
    """In order of time."""
    sql = f"{_REPLIES} AND session = ? AND at >= ? ORDER BY at, key"
    return list(starmap(Reply, graph.rows(sql, number, since)))


def unpriced(sessions: Iterable[int]) -> list[Reply]:
    """A reply loses its price whenever it is saved."""
    sql = f"{_REPLIES} AND session {AMONG} AND dollars IS NULL"
    return list(starmap(Reply, graph.rows(sql, array(sessions))))


def set_prices(prices: Iterable[tuple[float | None, int]]) -> None:
    graph.run_many("UPDATE usage SET dollars = ? WHERE key = ?", prices)


def rates_of(model: str) -> str | None:
    rates: str | None = graph.value("SELECT rates FROM model_rates WHERE model = ?", model)
    return rates


def save_rates(model: str, rates: object) -> None:
    graph.rows("INSERT OR REPLACE INTO model_rates VALUES (?, ?)", model, as_json(rates))


def reprice_on_new_list(version: str) -> None:
    """Drop the stored rates and prices and queue every session, once, after the price list has changed."""
    if queues.mark("price list") != version:
        with graph.writing():
            graph.rows("DELETE FROM model_rates")
            graph.rows("UPDATE usage SET dollars = NULL WHERE dollars NOT NULL")
            queues.add("prices", numbers := sessions.all_numbers())
            queues.analyse_afresh(numbers)
            queues.set_mark("price list", version)


def spend_by(within: Within, by: Grouping) -> list[tuple[str, float, int, int]]:
    """Each group's key, dollars, tokens and unpriced tokens."""
    sql = f"""SELECT {_KEYS[by]}, {_SPEND} FROM session CROSS JOIN usage AS own ON own.session = number
              WHERE {IN_PERIOD} AND {_TOKENS} > 0 GROUP BY 1"""
    return graph.rows(sql, *within).fetchall()


def spend_of(session: str) -> tuple[float, int, int]:
    """The dollars, tokens and unpriced tokens of a session with all its sub-agents."""
    sql = f"""WITH RECURSIVE team (id, number) AS (
                  SELECT id, number FROM session WHERE id = ?
                  UNION SELECT session.id, session.number FROM session JOIN team ON parent = team.id)
              SELECT {_SPEND} FROM usage WHERE session IN (SELECT number FROM team)"""
    dollars, tokens, unpriced = graph.rows(sql, session).fetchone()
    return dollars, tokens or 0, unpriced or 0


def parents() -> dict[str, str]:
    """The parent of each sub-agent whose parent is stored."""
    sql = "SELECT own.id, own.parent FROM session AS own JOIN session ON session.id = own.parent"
    return dict(graph.rows(sql))
