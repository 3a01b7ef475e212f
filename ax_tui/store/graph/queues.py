"""The work that each stage still has to do. An item leaves its queue once its work is saved."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from ax_tui.store.database import array, graph
from ax_tui.store.graph import chapters

# `lessons` holds causes of friction, `backtests` keys of checks, `commits` and `drift` ids of repositories,
# and the others session numbers.
Stage = Literal[
    "places",
    "prices",
    "friction",
    "lessons",
    "commits",
    "sightings",
    "backtests",
    "search",
    "retros",
    "drift",
    "receipts",
]
BATCH = 200


def add(stage: Stage, items: Iterable[int | str]) -> None:
    graph.run_many("INSERT OR IGNORE INTO pending VALUES (?, ?)", ((stage, each) for each in items))


def session_changed(numbers: Iterable[int]) -> None:
    numbers = list(numbers)
    add("friction", numbers)
    add("sightings", numbers)
    add("search", numbers)


def session_moved(numbers: list[int]) -> None:
    """To another family or repository, which changes what its friction counts towards."""
    chapters.drop(numbers)
    session_changed(numbers)
    causes_changed(numbers)


def analyse_afresh(numbers: list[int]) -> None:
    """Their turns are as they were, but something else that the analysis rests on is not."""
    chapters.drop(numbers)
    add("friction", numbers)


def causes_changed(numbers: list[int]) -> None:
    graph.rows(
        """INSERT OR IGNORE INTO pending SELECT 'lessons', cause FROM friction
           WHERE session IN (SELECT value FROM json_each(?)) AND length(cause)""",
        array(numbers),
    )


def waiting(stage: Stage) -> list[Any]:
    return graph.column("SELECT item FROM pending WHERE stage = ?", stage)


def waiting_turns(stage: Stage) -> list[tuple[int, int]]:
    """Each waiting session's number, and how many turns it has."""
    sql = """SELECT item, coalesce(turns, 0) FROM pending LEFT JOIN session ON number = item
             WHERE stage = ? ORDER BY item"""
    return graph.rows(sql, stage).fetchall()


def batches(stage: Stage) -> Iterator[list[Any]]:
    """Yield the queue a batch at a time. The caller marks each one `done`."""
    while items := graph.column("SELECT item FROM pending WHERE stage = ? LIMIT ?", stage, BATCH):
        yield items


def done(stage: Stage, items: Iterable[int | str]) -> None:
    graph.rows(
        "DELETE FROM pending WHERE stage = ? AND item IN (SELECT value FROM json_each(?))",
        stage,
        array(items),
    )


def mark(name: str) -> str | None:
    value: str | None = graph.value("SELECT value FROM mark WHERE name = ?", name)
    return value


def set_mark(name: str, value: str) -> None:
    graph.rows("INSERT OR REPLACE INTO mark VALUES (?, ?)", name, value)


def requeue_on_new_version(version: int) -> None:
    """Derive every session and lesson again, once, after the analysis has changed."""
    if mark("friction version") != str(version):
        with graph.writing():
            session_moved(graph.column("SELECT number FROM session"))
            set_mark("friction version", str(version))


def clear_marks(*patterns: str) -> None:
    """Remove the marks whose names match, where `*` stands for any text."""
    graph.run_many("DELETE FROM mark WHERE name GLOB ?", zip(patterns))
