"""What a session that starts in a folder is told."""

import os
from pathlib import Path

from ax_tui.clients.setup.starts import start_in
from ax_tui.core import config, paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.fixes.delivery.hook_files import primer
from ax_tui.hook.priming import Priming, prime


def priming_for(folder: Path, client: Client | None, phase: str | None = None) -> Priming:
    """What a session that starts here is told.

    With no client named, the one that is running this, or else the first that the user has.
    """
    config.load()
    # A root's id is also inherited by any client that was started from its session.
    running = [
        name
        for name, record in CLIENTS.items()
        if not record.session_is_root and os.environ.get(record.session_variable)
    ]
    client = client or next(iter([*running, *paths.present_clients(), *CLIENTS]))
    compiled = primer()
    if phase:
        own = [each for each in compiled["lessons"] if phase in each["phases"]]
        compiled["lessons"] = own + [each for each in compiled["lessons"] if not each["phases"]]
    # Only the start hook may give out a trial's lesson, as only it records who got it.
    trials = {each["experiment"] for each in compiled["lessons"] if each["trial"]}
    return prime(compiled, start_in(folder, client), withheld=trials)
