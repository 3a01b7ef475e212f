"""The stage that gives each session its clone, checkout and repository."""

import contextlib
import os
from pathlib import Path

from ax_tui.history.repositories.checkouts import checkout_at
from ax_tui.history.repositories.grouping import regroup
from ax_tui.history.repositories.locating import Locator
from ax_tui.history.repositories.observing import observe, observe_what_has_changed
from ax_tui.history.repositories.splitting import keep_fixes_where_written, split_off
from ax_tui.history.repositories.workspaces import is_home
from ax_tui.store.database import graph, ledger
from ax_tui.store.graph import queues, session_places, sessions
from ax_tui.store.ledger import clones, repositories
from ax_tui.store.ledger.models import identity


def place_sessions() -> None:
    _start_again_with_a_new_ledger()
    observe_what_has_changed()
    locator = Locator()
    for numbers in queues.batches("places"):
        unplaced = session_places.unplaced(numbers)
        with ledger.writing():
            places = [
                (*locator.place(cwd, branch, remote, at), number)
                for number, cwd, branch, remote, at in unplaced
            ]
        with graph.writing():
            session_places.save(places)
            queues.done("places", numbers)
            for clone, checkout in {place[:2] for place in places if place[0]}:
                _adopt_strays(clone, checkout)
    stamp = clones.digest()
    if stamp != queues.mark("clones"):
        with ledger.writing():
            regroup()
        keep_fixes_where_written()
        queues.set_mark("clones", stamp)
    _follow_groups()


def notice_renames() -> None:
    """For a command that cannot wait for a catch-up. The current folder may be the new name."""
    observe_what_has_changed()
    with contextlib.suppress(FileNotFoundError), ledger.writing():
        here = checkout_at(os.getcwd())
        if here and clones.born_at(here.born):
            observe(here)
        regroup()


def repository_at(folder: Path) -> tuple[str | None, str | None]:
    """The repository and checkout of a folder that the user names."""
    checkout = checkout_at(str(folder))
    if checkout is None or (is_home(checkout.root) and checkout.root != str(folder)):
        return None, None
    with ledger.writing():
        clone = observe(checkout)
        regroup()
    return repositories.of_clone(clone), checkout.root


def _start_again_with_a_new_ledger() -> None:
    """The graph names clones by the ledger's ids, and a new or restored ledger may lack some."""
    born = identity()
    if queues.mark("ledger") != born:
        with graph.writing():
            session_places.clear()
            numbers = sessions.all_numbers()
            queues.add("places", numbers)
            queues.session_moved(numbers)
            queues.clear_marks("entries", "clones", "records *")
            queues.set_mark("ledger", born)


def _adopt_strays(clone: str | None, checkout: str | None) -> None:
    """Sessions that were read before anything showed their vanished folder to be a checkout."""
    if checkout and not is_home(checkout):
        session_places.adopt_strays(clone, checkout)


def _follow_groups() -> None:
    """Move the sessions whose clone is in another repository than they are."""
    retired = repositories.merged()
    for clone, old in session_places.groups():
        if (new := retired.get(clone, clone)) == old:
            continue
        numbers = session_places.in_group(clone, old)
        if old and retired.get(old, old) != new:
            split_off(numbers, old, new)
        with graph.writing():
            session_places.move(numbers, new)
