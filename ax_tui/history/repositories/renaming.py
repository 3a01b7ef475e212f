"""When a checkout is renamed, what ax wrote there goes with it."""

import msgspec
from msgspec.structs import replace

from ax_tui.store.edits import journal
from ax_tui.store.ledger import clones, experiments, installations
from ax_tui.store.ledger.models import Clone, StoredSplice


def follow_rename(clone: Clone, old_root: str, new_root: str) -> None:
    def moved(path: str) -> str:
        is_inside = f"{path}/".startswith(f"{old_root}/")
        return new_root + path.removeprefix(old_root) if is_inside else path

    for path in clones.checkouts_of(clone.id):
        if moved(path) != path:
            clones.record_move(clone.id, path, moved(path))
    for experiment in experiments.listed():
        if experiment.checkout and moved(experiment.checkout) != experiment.checkout:
            experiment.checkout = moved(experiment.checkout)
            removed_from = list(map(moved, experiment.observed.removed_from))
            experiment.observed = replace(experiment.observed, removed_from=removed_from, stamp="")
            experiment.save()
    for entry in journal.listed():
        splices = msgspec.json.decode(entry.splices, type=list[StoredSplice])
        now = [
            replace(
                splice, path=moved(splice.path), new_folders=list(map(moved, splice.new_folders))
            )
            for splice in splices
        ]
        if now != splices:
            journal.set_splices(entry.id, now)
    for path in installations.by_path():
        installations.move(path, moved(path))
