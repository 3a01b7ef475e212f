"""The stage that keeps one proposal, with a current backtest, for each lesson."""

from functools import cache

from ax_tui.core import clock
from ax_tui.core.events import id_of
from ax_tui.core.findings import Backtest, Form
from ax_tui.fixes.proposals.backtests import backtest, why_no_guard
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.fixes.proposals.coverage import SetUp
from ax_tui.store.database import ledger
from ax_tui.store.graph import queues, sessions
from ax_tui.store.ledger import decisions, evidence, lessons, proposals, repositories
from ax_tui.store.ledger.models import Lesson, Proposal

SKIP_DAYS = 7


def propose() -> None:
    stale = set(queues.waiting("backtests"))
    checkouts, set_up_of = repositories.main_checkouts(), cache(SetUp)
    with ledger.writing():
        fixes = proposals.fixes()
        for lesson in lessons.supported():
            scoped = ScopedCheck.for_lesson(lesson)
            proposal = fixes.get(lesson.id)
            if proposal is None and lesson.witnesses < lesson.draft.needs_witnesses:
                continue
            proposal = proposal or _mint(lesson)
            if scoped and (scoped.key in stale or lesson.id not in fixes):
                proposal.backtest = backtest(scoped, lesson.witnesses)
            if proposal.status == "open" and not (lesson.draft.fixes or lesson.draft.record):
                _fit_to_set_up(proposal, lesson, set_up_of(checkouts.get(lesson.repository or "")))
            if proposal.is_dirty():
                proposal.save()
        proposals.follow_merged_lessons()
        _end_expired_skips()
    queues.done("backtests", stale)


def propose_now(lesson_id: str) -> str:
    """Its sig, without waiting for a catch-up. The backtest follows with the next one."""
    with ledger.writing():
        known = proposals.fix_for(lesson_id)
        return (known or _mint(lessons.get(lesson_id))).sig


def _mint(lesson: Lesson) -> Proposal:
    return proposals.add(
        Proposal(
            sig=f"{lesson.draft.form}__{id_of(lesson.id, 'fix')}",
            lesson=lesson.id,
            purpose="fix",
            form=lesson.draft.form,
            status="open",
            backtest=Backtest(),
            follow_up=None,
            created_at=clock.now(),
        )
    )


def _fit_to_set_up(proposal: Proposal, lesson: Lesson, set_up: SetUp) -> None:
    """A rule that the user has already written, and that is still broken, needs a guard."""
    file = set_up.file_that_covers(
        lesson.draft, lambda: sessions.clients_of(evidence.families_of(lesson.id))
    )
    covered_by = str(file) if file else None
    can_be_a_guard = not why_no_guard(lesson.draft, proposal.backtest)
    form: Form = "hook" if file and can_be_a_guard else lesson.draft.form
    if (proposal.covered_by, proposal.form) != (covered_by, form):
        proposal.covered_by, proposal.form = covered_by, form


def _end_expired_skips() -> None:
    """A skipped proposal returns after a week, and only if there is a new witness."""
    for sig in decisions.outgrown_skips(made_by=clock.now() - SKIP_DAYS * clock.DAY):
        decisions.reopen(sig)
