"""Save a reader's batch. A row that two sessions share goes to the original."""

from functools import cache

from ax_tui.core.clients import CLIENTS
from ax_tui.core.events import Batch, Event, Usage
from ax_tui.history.ingest import imports, revising
from ax_tui.store.graph import events, families, queues, sessions

# Of a session in several files, the first says where and when it began.


def save(batch: Batch, file: int) -> set[int]:
    """Returns the numbers of the sessions that changed, which are now queued for later stages."""
    numbers = {session.id: sessions.save(session, file) for session in batch.sessions.values()}
    changed = {numbers[event.session] for event in batch.events.values()}
    changed |= {numbers[usage.session] for usage in batch.usage.values()}
    events.delete("event", batch.retracted)
    revising.replace_former_usage(batch.usage, numbers)
    changed |= _settle_ownership("event", batch.events, numbers)
    changed |= _settle_ownership("usage", batch.usage, numbers)
    events.save_events(batch.events.values(), numbers, file)
    events.save_usage(batch.usage.values(), numbers)
    for session in batch.sessions.values():
        if CLIENTS[session.client].transcripts.span_files and events.has_several_files(
            numbers[session.id]
        ):
            events.put_in_order(numbers[session.id], {})
    changed |= imports.drop_copied_turns(changed)
    count_again(changed)
    for number in {*numbers.values(), *changed}:
        families.join_family(number)
    return changed


def count_again(changed: set[int]) -> None:
    events.tally(changed)
    queues.add("places", changed)
    queues.add("prices", changed)
    queues.session_changed(changed)


def _settle_ownership(
    table: events.Table, rows: dict[int, Event] | dict[int, Usage], numbers: dict[str, int]
) -> set[int]:
    """Drop the copies from `rows`, and take from other sessions the rows that they copied."""

    @cache
    def takes_over(newcomer: int, owner: int) -> bool:
        original, copy = _original_first(newcomer, owner)
        if table == "event":
            families.note_copy(copy, original)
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
    lineages = {number: families.lineage_of(number) for number in (one, other)}

    def rank(number: int, rival: int) -> tuple[bool, bool, float, str]:
        lineage = lineages[number]
        opened_at = sessions.opened_at(number)
        return lineages[rival][0] in lineage, len(lineage) > 1, opened_at, lineage[0]

    return (one, other) if rank(one, other) < rank(other, one) else (other, one)
