import os

from ax_tui.core import faults

try:
    from ax_tui.core.garbage import collect_rarely

    collect_rarely()
    from ax_tui.loop.workers.hook_worker import main
except ImportError as error:  # A half-finished upgrade, which nobody would otherwise hear of.
    faults.log(os.environ["AX_DATA_DIR"], "worker", f"{error}. Install ax again.")
else:
    main()
