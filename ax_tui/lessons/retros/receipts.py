"""Issue a receipt for a retro that cannot be saved, and redeem it during ingest."""

import msgspec

from ax_tui.core import receipts
from ax_tui.core.findings import Retro
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.retros import parsing
from ax_tui.store.diary.writing import save_retro
from ax_tui.store.graph import queues, sessions


class _Receipt(msgspec.Struct):
    session: str
    retro: Retro
    phase: str = ""


def receipt_for(session: str, retro: Retro, phase: str = "") -> str:
    return receipts.issue(_Receipt(session, retro, phase))


def redeem_retros() -> None:
    for number in filter(sessions.exists, queues.waiting("receipts")):
        for call in timeline_of(number).calls:
            if receipt := receipts.content_of(call, _Receipt):
                _redeem(receipt, call.at)


def _redeem(receipt: _Receipt, at: float) -> None:
    try:
        retro = parsing.tidied(receipt.retro)
    except ValueError:
        return
    found = sessions.with_prefix(receipt.session.rpartition(":")[2])
    if len(found) == 1:
        save_retro(found[0].id, retro, "agent", at, receipt.phase)
