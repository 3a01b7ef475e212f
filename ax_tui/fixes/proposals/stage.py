"""The stage that keeps one proposal, with a current backtest, for each lesson."""

from functools import cache

from ax_tui.core import clock
from ax_tui.core.events import id_of
from ax_tui.core.findings import Backtest, Form
from ax_tui.fixes.proposals.backtests import backtest, why_no_guard
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.fixes.proposals.coverage import SetUp
from ax_tui.store import queues, repositories
from ax_tui.store.database import ledger
from ax_tui.store.ledger import Lesson, Proposal

SKIP_DAYS = 7


def propose() -> None:
    stale = set(queues.waiting("backtests"))
    checkouts, set_up_of = repositories.main_checkouts(), cache(SetUp)
    with ledger.writing():
        proposals = {
            proposal.lesson: proposal
            for proposal in Proposal.select().where(Proposal.purpose == "fix")
        }
        for lesson in list(Lesson.select().where(Lesson.merged_into.is_null(), Lesson.supported)):
            scoped = ScopedCheck.for_lesson(lesson)
            proposal = proposals.get(lesson.id)
            if proposal is None and lesson.witnesses < lesson.draft.needs_witnesses:
                continue
            proposal = proposal or _mint(lesson)
            if scoped and (scoped.key in stale or lesson.id not in proposals):
                proposal.backtest = backtest(scoped.key)
            if proposal.status == "open" and not (lesson.draft.fixes or lesson.draft.record):
                _fit_to_set_up(proposal, lesson, set_up_of(checkouts.get(lesson.repository or "")))
            if proposal.is_dirty():
                proposal.save()
        _follow_merged_lessons()
        _end_expired_skips()
    queues.done("backtests", stale)


def propose_now(lesson_id: str) -> str:
    """Its sig, without waiting for a catch-up. The backtest follows with the next one."""
    with ledger.writing():
        known = Proposal.get_or_none(Proposal.lesson == lesson_id, Proposal.purpose == "fix")
        return (known or _mint(Lesson.get_by_id(lesson_id))).sig


def _mint(lesson: Lesson) -> Proposal:
    return Proposal.create(
        sig=f"{lesson.draft.form}__{id_of(lesson.id, 'fix')}",
        lesson=lesson.id,
        purpose="fix",
        form=lesson.draft.form,
        status="open",
        backtest=Backtest(),
        follow_up=None,
        created_at=clock.now(),
    )


def _fit_to_set_up(proposal: Proposal, lesson: Lesson, set_up: SetUp) -> None:
    """A rule that the user has already written, and that is still broken, needs a guard."""
    file = set_up.file_that_covers(lesson.draft)
    covered_by = str(file) if file else None
    can_be_a_guard = not why_no_guard(lesson.draft, proposal.backtest)
    form: Form = "hook" if file and can_be_a_guard else lesson.draft.form
    if (proposal.covered_by, proposal.form) != (covered_by, form):
        proposal.covered_by, proposal.form = covered_by, form


def _follow_merged_lessons() -> None:
    ledger.rows(
        """UPDATE proposal SET merged_into = kept.sig
           FROM lesson JOIN proposal AS kept ON kept.lesson = lesson.merged_into
           WHERE lesson.id = proposal.lesson AND kept.purpose = 'fix'
             AND proposal.merged_into IS NOT kept.sig"""
    )


def _end_expired_skips() -> None:
    """A skipped proposal returns after a week, and only if there is a new witness."""
    now = clock.now()
    expired = ledger.rows(
        """SELECT decision.id, sig FROM decision JOIN proposal USING (sig)
           JOIN lesson ON lesson.id = proposal.lesson
           WHERE decision.status = 'skipped' AND ended_at IS NULL AND decision.at <= ?
             AND lesson.witnesses > decision.witnesses""",
        now - SKIP_DAYS * clock.DAY,
    ).fetchall()
    for decision, sig in expired:
        ledger.rows("UPDATE decision SET ended_at = ? WHERE id = ?", now, decision)
        ledger.rows("UPDATE proposal SET status = 'open' WHERE sig = ?", sig)
