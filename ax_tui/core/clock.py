"""The one clock, in seconds since the epoch. `AX_NOW` replaces it for tests and replays."""

import os
import time

DAY = 86_400.0


def now() -> float:
    """Raises ValueError when `AX_NOW` is not an ISO time."""
    fixed = os.environ.get("AX_NOW")
    if not fixed:
        return time.time()
    from datetime import datetime

    return datetime.fromisoformat(fixed).timestamp()
