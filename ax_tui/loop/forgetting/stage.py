"""The stage that carries out new tombstones. Each step can be repeated after a crash."""

import shutil

from ax_tui.core.errors import AxError
from ax_tui.history.queries.indexing import index_documents
from ax_tui.loop.analysing import analyse_sessions
from ax_tui.loop.commits import follow_commits
from ax_tui.loop.forgetting.from_graph import remove_from_graph
from ax_tui.loop.forgetting.from_ledger import remove_from_ledger
from ax_tui.loop.forgetting.wiping import wipe_what_was_deleted
from ax_tui.store import ledger_backup
from ax_tui.store.ledger import tombstones


def carry_out_tombstones() -> None:
    if not (waiting := tombstones.unfinished()):
        return
    for tombstone in waiting:
        remove_from_graph(tombstone.covers)
        list(analyse_sessions())
        list(follow_commits())
        remove_from_ledger(tombstone.covers)
    list(index_documents())
    _wipe()
    for tombstone in waiting:
        tombstones.mark_carried_out(tombstone)


def _wipe() -> None:
    if busy := wipe_what_was_deleted():
        raise AxError(
            f"Another program is reading {busy.path}, so what was forgotten cannot be "
            "wiped from the disk yet. Close it, and run `ax ingest`."
        )
    if ledger_backup.damaged_folder().exists():
        shutil.rmtree(ledger_backup.damaged_folder())
