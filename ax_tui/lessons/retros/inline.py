"""Take a retro from the conversation, where the Stop hook asked for it."""

from ax_tui.core import clock
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.retros import parsing
from ax_tui.store.diary.writing import save_retro
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import hook_reports

REPLIES_TO_TRY = 3


def collect_inline_answers() -> None:
    for job in hook_reports.awaiting("inline"):
        session = sessions.with_id(job.session)
        events = timeline_of(session.number).events if session else []
        # The answer before the request may bear the same second, and is simply not a retro.
        replies = [
            event
            for event in events
            if event.kind == "reply" and event.at >= (job.asked_at or 0) - 1
        ]
        answered = any(
            _save(job.session, reply.text, reply.at) for reply in replies[:REPLIES_TO_TRY]
        )
        if answered or len(replies) >= REPLIES_TO_TRY or clock.now() - job.heard_at > clock.DAY:
            hook_reports.stop_waiting(job)


def _save(session: str, reply: str, at: float) -> bool:
    try:
        save_retro(session, parsing.from_json(reply), "agent", at)
    except ValueError:
        return False
    return True
