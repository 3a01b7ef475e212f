"""What a check would have caught in the history, counted in independent sessions."""

import math
from collections.abc import Sequence

from ax_tui.core.checks.duties import orders_of
from ax_tui.core.checks.matcher import can_guard
from ax_tui.core.findings import Backtest, Draft
from ax_tui.core.text import count
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.learning.verifier import (
    NEARLY_EVERY_SESSION,
    is_made_nearly_always,
    is_mostly_harmless,
    is_too_noisy_to_guard,
)
from ax_tui.store.graph import check_matches, families

MAX_SESSIONS_TRIED = 300


def backtest(scoped: ScopedCheck, witnesses: int, accepted_at: float = math.inf) -> Backtest:
    """`witnesses` saw an ill result. To go on after a lesson was accepted does not make it normal."""
    rows = check_matches.results_of(scoped.key)
    tested, before = _counted(rows), _counted([row for row in rows if row[1] < accepted_at])
    if not scoped.symptom and is_mostly_harmless(before, witnesses):
        too_many = int(before.mistakes / NEARLY_EVERY_SESSION) + 2
        # Only the sessions that commit can skip what is owed before a commit.
        sessions = (
            before.opportunities
            if orders_of(scoped.check)
            else check_matches.families_with_commands(scoped.repositories, accepted_at, too_many)
        )
        tested.is_normal_work = is_made_nearly_always(before, sessions)
    return tested


def try_out(scoped: ScopedCheck) -> Backtest:
    """For a check that is not stored yet. It only reads."""
    rows = [
        (families.of_number(number), seen.at, seen.result)
        for number in scoped.candidates()[:MAX_SESSIONS_TRIED]
        for seen in scoped.matches_in(timeline_of(number, only_steps=True))
    ]
    return _counted(sorted(rows, key=lambda row: row[1]))


def _counted(rows: Sequence[tuple[str, float, str]]) -> Backtest:
    mistakes = [(family, at) for family, at, result in rows if result == "mistake"]
    mistaken = {family for family, _ in mistakes}
    # Before its onset the command really did work, so those calls say nothing about today.
    onset, last = (mistakes[0][1], mistakes[-1][1]) if mistakes else (0, 0)
    false_alarms = sum(result == "harmless" and at >= onset for _, at, result in rows)
    return Backtest(
        opportunities=len({family for family, _, _ in rows}),
        mistakes=len(mistaken),
        matched_calls=len(mistakes) + false_alarms,
        false_alarms=false_alarms,
        clean_since=len({family for family, at, _ in rows if at > last} - mistaken),
    )


def why_no_guard(draft: Draft, tested: Backtest) -> str | None:
    if not (draft.check and can_guard(draft.check)):
        return "this mistake cannot be seen before the call runs"
    if is_too_noisy_to_guard(tested):
        return f"it would have stopped {count(tested.false_alarms, 'call')} that worked, of {tested.matched_calls}"
    if tested.is_normal_work:
        return "nearly every session does this with no ill result, so it is normal work"
    return None
