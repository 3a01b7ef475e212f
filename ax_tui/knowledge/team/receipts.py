"""Receipts for a flag or a review that cannot be saved, and the stage that redeems each one once."""

import contextlib
from pathlib import Path

import msgspec
from msgspec import Struct

from ax_tui.core import receipts
from ax_tui.core.entry_bodies import Review
from ax_tui.core.errors import AxError
from ax_tui.core.redaction import clean
from ax_tui.history.queries.sessions import SessionView, find_session
from ax_tui.history.repositories.stage import repository_at
from ax_tui.history.session.timeline import timeline_of
from ax_tui.knowledge.team import incidents, reviews, saving_reports
from ax_tui.knowledge.team.saving_reports import Scene
from ax_tui.store.database import as_json
from ax_tui.store.graph import queues, sessions
from ax_tui.store.ledger import entries


class FlagReceipt(Struct, tag="flag"):
    """With no `session`, it is about the one that printed it."""

    text: str
    scene: Scene
    session: str


class ReviewReceipt(Struct, tag="review"):
    """`lesson` is the id behind the sig that was printed."""

    review: Review
    folder: str
    session: str
    lesson: str


def redeem_reports() -> None:
    """Anybody can make one, so it is checked again, counts as an agent's, and writes no file."""
    for number in queues.waiting("receipts"):
        is_kept = sessions.exists(number)
        for call in timeline_of(number).calls if is_kept else []:
            with contextlib.suppress(AxError):
                if flag := receipts.content_of(call, FlagReceipt):
                    _redeem_flag(flag, find_session(flag.session or call.session))
                elif review := receipts.content_of(call, ReviewReceipt):
                    _redeem_review(review, find_session(review.session or call.session))


def _redeem_flag(receipt: FlagReceipt, session: SessionView) -> None:
    text, told = clean(receipt.text[: incidents.MAX_LENGTH]), receipt.scene
    changed = list(map(clean, told.changed[: saving_reports.MAX_FILES]))
    if not _is_saved("incident", "raw", text, session):
        scene = Scene(told.folder, clean(told.branch), changed)
        saving_reports.save_flag(text, incidents.account_of(text), scene, session, "agent")


def _redeem_review(receipt: ReviewReceipt, session: SessionView) -> None:
    review, folder = reviews.checked(receipt.review), Path(receipt.folder)
    if saving_reports.is_excluded(folder):
        saving_reports.save_only_the_answers(review, "agent")
    elif not _is_saved("review", "review", msgspec.json.decode(as_json(review)), session):
        # A worktree may be gone by now.
        repository = repository_at(folder)[0] if folder.is_dir() else None
        repository = repository or sessions.with_number(session.number).repository
        own_id = receipt.lesson if receipt.lesson.isalnum() else ""
        saving_reports.save_review(review, repository or "", session.id, "agent", own_id)


def _is_saved(form: str, key: str, value: object, session: SessionView) -> bool:
    saved = entries.of_session(session.id, form)
    return any(entry.body.get(key) == value for entry in saved)
