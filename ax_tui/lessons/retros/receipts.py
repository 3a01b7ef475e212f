"""Issue a receipt for a retro that cannot be saved, and redeem it during ingest."""

import msgspec

from ax_tui.core import receipts
from ax_tui.core.findings import Retro
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.retros import parsing
from ax_tui.store.diary.writing import save_retro
from ax_tui.store.graph import sessions


class _Receipt(msgspec.Struct):
    session: str
    retro: Retro
    phase: str = ""


def receipt_for(session: str, retro: Retro, phase: str = "") -> str:
    return receipts.issue(_Receipt(session, retro, phase))


def redeem(timeline: Timeline) -> None:
    for call in timeline.calls:
        if receipt := receipts.content_of(call, _Receipt):
            try:
                retro = parsing.tidied(receipt.retro)
            except ValueError:
                continue
            named = receipt.session.rpartition(":")[2]
            found = sessions.with_prefix(named)
            if len(found) == 1:
                save_retro(found[0].id, retro, "agent", call.at, receipt.phase)
