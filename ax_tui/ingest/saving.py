"""Save a reader's batch. A row that two sessions share goes to the original."""

from functools import cache

from ax_tui.core.events import Batch, Event, SessionFacts, Usage
from ax_tui.store import events, queues
from ax_tui.store.database import graph

_SAVE_SESSION = """
    INSERT INTO session (id, family, client, file, parent, forked_from, role, title, cwd, branch,
                         remote, interactive, opened_at, provider)
    VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
    ON CONFLICT (id) DO UPDATE SET
        file = ?3, parent = coalesce(?4, parent), forked_from = coalesce(?5, forked_from),
        role = ?6, title = iif(?7 = '', title, ?7), cwd = iif(?8 = '', cwd, ?8), branch = ?9,
        remote = ?10, interactive = ?11, opened_at = ?12
"""


def save(batch: Batch, file: int) -> set[int]:
    """Returns the numbers of the sessions that changed, which are now queued for later stages."""
    numbers = {each.id: _save_session(each, file) for each in batch.sessions.values()}
    changed = {numbers[each.session] for each in batch.events.values()}
    changed |= {numbers[each.session] for each in batch.usage.values()}
    events.delete("event", batch.retracted)
    changed |= _settle_ownership("event", batch.events, numbers)
    changed |= _settle_ownership("usage", batch.usage, numbers)
    events.save_events(batch.events.values(), numbers, file)
    events.save_usage(batch.usage.values(), numbers)
    events.tally(changed)
    queues.add("places", changed)
    queues.session_changed(changed)
    for number in {*numbers.values(), *changed}:
        _join_family(number)
    return changed


def _save_session(s: SessionFacts, file: int) -> int:
    graph.rows(
        _SAVE_SESSION,
        *(s.id, s.client, file, s.parent, s.forked_from, s.role, s.title, s.cwd, s.branch),
        *(s.remote, s.interactive, s.opened_at, s.provider),
    )
    number: int = graph.value("SELECT number FROM session WHERE id = ?", s.id)
    return number


def _settle_ownership(
    table: events.Table, rows: dict[int, Event] | dict[int, Usage], numbers: dict[str, int]
) -> set[int]:
    """Drop the copies from `rows`, and take from other sessions the rows that they copied."""

    @cache
    def takes_over(newcomer: int, owner: int) -> bool:
        original, copy = _original_first(newcomer, owner)
        if table == "event":
            graph.rows(
                """UPDATE session SET forked_from = (SELECT id FROM session WHERE number = ?)
                   WHERE number = ? AND forked_from IS NULL AND parent IS NULL""",
                original,
                copy,
            )
        return original == newcomer

    losers, taken = set(), []
    for key, owner in events.owners(table, rows):
        newcomer = numbers[rows[key].session]
        if newcomer == owner:
            continue
        if takes_over(newcomer, owner):
            losers.add(owner)
            taken.append(key)
        else:
            del rows[key]
    events.delete(table, taken)
    return losers


def _original_first(one: int, other: int) -> tuple[int, int]:
    """An ancestor is the original. Failing that, the file that was begun first is."""
    lineages = {number: _lineage(number) for number in (one, other)}

    def rank(number: int, rival: int) -> tuple[bool, bool, float, str]:
        lineage = lineages[number]
        opened_at = graph.value("SELECT opened_at FROM session WHERE number = ?", number)
        return lineages[rival][0] in lineage, len(lineage) > 1, opened_at, lineage[0]

    return (one, other) if rank(one, other) < rank(other, one) else (other, one)


def _lineage(number: int) -> list[str]:
    """A session's id, then those of its ancestors, the last of which may have no transcript."""
    lineage = graph.column("SELECT id FROM session WHERE number = ?", number)
    sql = "SELECT coalesce(parent, forked_from) FROM session WHERE id = ?"
    while (above := graph.value(sql, lineage[-1])) and above not in lineage:
        lineage.append(above)
    return lineage


def _join_family(number: int) -> None:
    lineage = _lineage(number)
    if len(lineage) == 1:
        return
    condition = "family != ?1 AND family IN (?2, (SELECT family FROM session WHERE id = ?2))"
    family, own = lineage[-1], lineage[0]
    moved = graph.column(f"SELECT number FROM session WHERE {condition}", family, own)
    graph.run_many("UPDATE session SET family = ? WHERE number = ?", ((family, n) for n in moved))
    queues.session_moved(moved)
