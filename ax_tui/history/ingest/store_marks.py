"""Remember which stores were read to their end, so that an unchanged one is not even opened."""

from ax_tui.clients.transcripts.reader import reader_of
from ax_tui.clients.transcripts.stores import Store
from ax_tui.core.events import id_of
from ax_tui.store.database import graph
from ax_tui.store.graph import queues, source_files


def is_read(store: Store) -> bool:
    return queues.mark(_name(store)) == _standing(store)


def note_read(store: Store) -> None:
    if store.is_settled:
        with graph.writing():
            queues.set_mark(_name(store), _standing(store))


def _name(store: Store) -> str:
    return f"store {id_of(store.path)}"


def _standing(store: Store) -> str:
    """It changes too when one of the store's sessions is set to be read again."""
    version = reader_of(store.client).VERSION
    return f"{store.stamp} {version} {source_files.tally_below(store.path)}"
