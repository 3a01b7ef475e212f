"""A session, its sub-agents, its forks and its copies are one family."""

from ax_tui.store.database import AMONG, array, graph, rows_of
from ax_tui.store.graph import queues
from ax_tui.store.graph.sessions import Session


def lineage_of(number: int) -> list[str]:
    """A session's id, then those of its ancestors, the last of which may have no transcript."""
    lineage = graph.column("SELECT id FROM session WHERE number = ?", number)
    sql = "SELECT coalesce(parent, forked_from) FROM session WHERE id = ?"
    while (above := graph.value(sql, lineage[-1])) and above not in lineage:
        lineage.append(above)
    return lineage


def join_family(number: int) -> None:
    """Make a session one witness with whatever it was spawned, forked or copied from."""
    lineage = lineage_of(number)
    if len(lineage) == 1:
        return
    condition = "family != ?1 AND family IN (?2, (SELECT family FROM session WHERE id = ?2))"
    family, own = lineage[-1], lineage[0]
    moved = graph.column(f"SELECT number FROM session WHERE {condition}", family, own)
    graph.run_many("UPDATE session SET family = ? WHERE number = ?", ((family, n) for n in moved))
    queues.session_moved(moved)


def note_copy(copy: int, original: int) -> None:
    graph.rows(
        """UPDATE session SET forked_from = (SELECT id FROM session WHERE number = ?)
           WHERE number = ? AND forked_from IS NULL AND parent IS NULL""",
        original,
        copy,
    )


def correct_origin(session: str, origin: str | None) -> None:
    """Whatever descends from the session changes family with it."""
    sql = "UPDATE session SET forked_from = ?1 WHERE id = ?2 AND forked_from IS NOT ?1"
    if graph.rows(sql, origin, session).rowcount:
        sql = "SELECT number FROM session WHERE family = (SELECT family FROM session WHERE id = ?)"
        members = graph.column(sql, session)
        families = [(lineage_of(member)[-1], member) for member in members]
        graph.run_many("UPDATE session SET family = ? WHERE number = ?", families)
        queues.session_moved(members)


def of_number(number: int) -> str:
    family: str = graph.value("SELECT family FROM session WHERE number = ?", number)
    return family


def children_of(session: str) -> list[Session]:
    """Its sub-agents that have turns, oldest first."""
    return rows_of(Session, "parent = ? AND turns > 0 ORDER BY started_at, id", session)


def members_of(family: str) -> list[Session]:
    return rows_of(Session, "family = ?", family)


def family_of(session: str) -> str | None:
    family: str | None = graph.value("SELECT family FROM session WHERE id = ?", session)
    return family


def relatives_of(session: str) -> list[Session]:
    """Its whole family, itself included."""
    return members_of(family_of(session) or "")


def with_descendants(ids: list[str]) -> list[str]:
    """Add their sub-agents and forks, whose briefs and histories are these sessions' words."""
    found, newest = set(ids), ids
    sql = f"SELECT id FROM session WHERE parent {AMONG} OR forked_from {AMONG}"
    while newest := [each for each in graph.column(sql, *[array(newest)] * 2) if each not in found]:
        found.update(newest)
    return sorted(found)
