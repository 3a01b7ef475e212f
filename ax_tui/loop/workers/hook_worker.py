"""The worker that a hook starts. It catches up, makes the model calls that are due, and exits."""

import os
import signal
import sys

from ax_tui.core import config, faults, paths
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.core.redaction import clean
from ax_tui.history.ingest import spool
from ax_tui.knowledge.drift.stage import judge_new_commits
from ax_tui.lessons.retros.jobs import write_next_retro
from ax_tui.loop.catch_up import catch_up
from ax_tui.store import backing_up, database


def main() -> None:
    """The hook passes the worker lock, already held, as an open descriptor."""
    inherited = int(sys.argv[1])
    # A pipe of the client's, left open here, would keep it waiting for the hook.
    os.closerange(3, inherited)
    os.closerange(inherited + 1, 1024)
    os.set_inheritable(inherited, False)
    os.chdir("/")
    os.nice(5)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinds, and so ends any child too.
    try:
        database.open_store()
        _work()
        os.close(inherited)
        # A hook that came as the lock was let go saw it held, and started nobody.
        while spool.waiting():
            with lock("worker", wait=False) as held:
                if not held:
                    break
                _work()
    except Exception as error:  # noqa: BLE001  # Nobody is watching, so it goes to the log.
        known = database.explain(error) if isinstance(error, database.FAULTS) else error
        problem = clean(str(known)) if isinstance(known, AxError) else faults.locate(known)
        faults.log(str(paths.data_folder()), "worker", problem)
    finally:
        backing_up.close_store()


def _work() -> None:
    catch_up(is_background=True)
    while write_next_retro():
        catch_up(is_background=True)
    if model := config.model_in_use():
        judge_new_commits(model)
    if config.load_or_default().reflect.background:
        from ax_tui.fixes.reflect.background import reflect_on_what_is_due  # Slow to import.

        if reflect_on_what_is_due():
            catch_up(is_background=True)
    spool.sweep_hook_state()
