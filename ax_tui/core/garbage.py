"""Spare the cycle collector work that would find nothing."""

import atexit
import gc


def collect_rarely() -> None:
    """Imports and ingest make millions of objects and few cycles, and an exit frees them all anyway."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
