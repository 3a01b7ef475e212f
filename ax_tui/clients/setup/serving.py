"""Which clients ax writes for. `checkout` is None for the user's own set-up."""

from pathlib import Path

from ax_tui.clients.setup.worktrees import main_checkout
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.store.graph import session_places
from ax_tui.store.ledger import repositories


def served_clients(checkout: Path | None) -> list[Client]:
    """Those on this machine that have sessions in the repository, or all of them if none has.

    Where only assumed clients have worked, all the assumed ones on this machine are served.
    """
    present = paths.present_clients()
    assumed = [client for client in present if CLIENTS[client].is_assumed]
    if checkout is None or assumed == present:
        return present
    seen = _seen_in(checkout)
    used = [client for client in present if client in seen]
    return assumed if used and set(used) <= set(assumed) else used or present


def protected_clients(checkout: Path | None) -> list[Client]:
    """Those from which no guidance may be hidden: the assumed ones, and any that has worked there."""
    present = paths.present_clients()
    if checkout is None or all(CLIENTS[client].is_assumed for client in present):
        return present
    seen = _seen_in(checkout)
    return [client for client in present if CLIENTS[client].is_assumed or client in seen]


def team_clients(checkout: Path) -> list[Client]:
    """Those for which shared files are written: a teammate may have an assumed one."""
    served = served_clients(checkout)
    return [name for name, record in CLIENTS.items() if record.is_assumed or name in served]


def _seen_in(checkout: Path) -> list[Client]:
    main = str(main_checkout(checkout))
    ids = [each for each, path in repositories.main_checkouts().items() if path == main]
    return session_places.clients_in(ids, str(checkout))
