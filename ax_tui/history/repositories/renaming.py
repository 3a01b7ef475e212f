"""When a checkout is renamed, what ax wrote there goes with it."""

import msgspec
from msgspec.structs import replace

from ax_tui.store import clones
from ax_tui.store.database import as_json, ledger
from ax_tui.store.ledger import Clone, Experiment, Journal, StoredSplice


def follow_rename(clone: Clone, old_root: str, new_root: str) -> None:
    def moved(path: str) -> str:
        is_inside = f"{path}/".startswith(f"{old_root}/")
        return new_root + path.removeprefix(old_root) if is_inside else path

    for path in clones.checkouts_of(clone.id):
        if moved(path) != path:
            clones.record_move(clone.id, path, moved(path))
    for experiment in list(Experiment.select()):
        if experiment.checkout and moved(experiment.checkout) != experiment.checkout:
            experiment.checkout = moved(experiment.checkout)
            removed_from = list(map(moved, experiment.observed.removed_from))
            experiment.observed = replace(experiment.observed, removed_from=removed_from, stamp="")
            experiment.save()
    for entry in list(Journal.select()):
        splices = msgspec.json.decode(entry.splices, type=list[StoredSplice])
        now = [
            replace(
                splice, path=moved(splice.path), new_folders=list(map(moved, splice.new_folders))
            )
            for splice in splices
        ]
        if now != splices:
            ledger.rows("UPDATE journal SET splices = ? WHERE id = ?", as_json(now), entry.id)
    for path in ledger.column("SELECT path FROM installation"):
        ledger.rows("UPDATE OR REPLACE installation SET path = ? WHERE path = ?", moved(path), path)
