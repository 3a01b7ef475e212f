"""Issue a receipt for lessons that cannot be saved, and the stage that redeems each one once."""

from msgspec import Struct

from ax_tui.core import receipts
from ax_tui.fixes.reflect.answer import Report, Submitted
from ax_tui.fixes.reflect.submission import Submission
from ax_tui.history.queries.scope import Scope
from ax_tui.history.session.timeline import timeline_of
from ax_tui.store.graph import queues, sessions
from ax_tui.store.ledger import reflections, repositories


class _Receipt(Struct):
    repository: str | None
    lessons: list[Submitted]
    reports: list[Report] = []
    client: str = ""


def receipt_for(submission: Submission, scope: Scope) -> str:
    content = _Receipt(scope.repository, submission.passed, submission.reports, scope.client)
    return receipts.issue(content)


def redeem_receipts() -> None:
    """Anybody can make one, so its lessons are verified again."""
    for number in queues.waiting("receipts"):
        is_kept = sessions.exists(number)
        for call in timeline_of(number).calls if is_kept else []:
            receipt = receipts.content_of(call, _Receipt)
            if receipt and not reflections.is_redeemed(call.key):
                home = receipt.repository and repositories.current([receipt.repository])[0]
                submission = Submission()
                submission.add(receipt.lessons, Scope(home), call.session)
                submission.add_reports(receipt.reports, Scope(home), call.session)
                submission.save_reports(receipt.client, call.at)
                for repository in submission.repositories or {home or ""}:
                    reflections.record(repository, call.at, was_answered=True, receipt=call.key)
        queues.done("receipts", [number])
