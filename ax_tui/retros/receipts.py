"""Issue a receipt for a retro that cannot be saved, and redeem it during ingest."""

import zlib

import msgspec

from ax_tui.core import receipts
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Retro
from ax_tui.diary.writing import save_retro
from ax_tui.friction.timeline import Timeline
from ax_tui.retros import parsing
from ax_tui.store.database import graph

MAX_CONTENT_BYTES = 1 << 20


class _Receipt(msgspec.Struct):
    session: str
    retro: Retro
    phase: str = ""


def receipt_for(session: str, retro: Retro, phase: str = "") -> str:
    receipt = receipts.issue(zlib.compress(msgspec.json.encode(_Receipt(session, retro, phase))))
    if len(receipt) > receipts.MAX_LENGTH:
        raise AxError(
            "This retro is too long to deliver from inside a sandbox. Shorten it and try again."
        )
    return receipt


def redeem(timeline: Timeline) -> None:
    """Readers keep a receipt as a call's whole output, and only when `ax retro` printed it."""
    for call in timeline.calls:
        if call.output.startswith(receipts.MARK) and receipts.printed_by(call.text, call.output):
            try:
                content = zlib.decompressobj().decompress(
                    receipts.content_of(call.output), MAX_CONTENT_BYTES
                )
                receipt = msgspec.json.decode(content, type=_Receipt)
                retro = parsing.tidied(receipt.retro)
            except (ValueError, zlib.error):
                continue
            named = receipt.session.rpartition(":")[2]
            sessions = graph.column(
                "SELECT id FROM session WHERE ?1 != '' AND instr(id, ?1) = 1", named
            )
            if len(sessions) == 1:
                save_retro(sessions[0], retro, "agent", call.at, receipt.phase)
