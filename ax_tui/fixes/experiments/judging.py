"""From two mistake rates to a verdict, or to none. `tests/bench/calibration.py` tests these numbers."""

from collections.abc import Sequence
from itertools import chain

from ax_tui.core.verdicts import Opportunity, Verdict
from ax_tui.fixes.experiments.statistics import Rate, chance_lower

MIN_OPPORTUNITIES = 10
# A lesson is picked for a run of mistakes, and a run ends by itself. So these get no credit.
SET_ASIDE = 3
FEWEST_TO_BEAT = 2
SURE_LOWER = 0.93
SURE_HIGHER = 0.975
SURE_IN_A_TRIAL = 0.98
SURE_IT_HAD_STOPPED = 0.995
MISTAKES_TO_IGNORE = 3
SHARE_TO_IGNORE = 2 / 3
# What a lesson is held against if nobody broke it before it was accepted.
RARE = Rate(3, 20)
# A fix acts at once, and a rate that drifts down does not.
FIRST_OPPORTUNITIES = 12
BACKFIRES_TO_REVERT, LATEST_TRIES = 3, 5
MAX_FORECAST = 200
_HOPED_FOR_SHARE = 0.2


def judge(without: Rate, with_fix: Rate, is_trial: bool) -> Verdict | None:
    """What the two rates alone say. `without` is the baseline, or a trial's control arm."""
    fewest = min(with_fix.opportunities, without.opportunities if is_trial else MIN_OPPORTUNITIES)
    if fewest >= MIN_OPPORTUNITIES:
        is_lower = chance_lower(with_fix, fair_comparison(without, is_trial))
        is_sure = is_lower >= (SURE_IN_A_TRIAL if is_trial else SURE_LOWER)
        if without.mistakes >= FEWEST_TO_BEAT and is_sure:
            return "adopted" if is_halved(without, with_fix) else "partial"
        is_higher = chance_lower(without, with_fix) if without.opportunities else 0
        if is_higher >= (SURE_IN_A_TRIAL if is_trial else SURE_HIGHER):
            return "regressed"
    return "ignored" if is_being_broken(without, with_fix, is_trial) else None


def is_being_broken(without: Rate, with_fix: Rate, is_trial: bool) -> bool:
    """Whether the mistake goes on much as before. Being wrong about that costs only a proposal."""
    if is_trial and without.mistakes < MISTAKES_TO_IGNORE:
        return False
    usual = without if without.mistakes else RARE
    is_as_often = with_fix.share >= max(usual.share, usual.expected_share) * SHARE_TO_IGNORE
    return with_fix.mistakes >= MISTAKES_TO_IGNORE and is_as_often


def backfires_in(since: Sequence[Opportunity]) -> Rate | None:
    """How often following the fix has lately failed, if that is often enough to call it harmful."""
    tries = [each for each in since if not each.withheld and (each.backfired or not each.mistake)]
    latest = [opportunity.backfired for opportunity in tries[-LATEST_TRIES:]]
    return Rate(sum(latest), len(latest)) if sum(latest) >= BACKFIRES_TO_REVERT else None


def is_halved(without: Rate, with_fix: Rate) -> bool:
    return with_fix.share <= without.share / 2


def acted_at_once(baseline: Rate, since: Sequence[Opportunity]) -> bool:
    return is_halved(baseline, Rate.of(since[:FIRST_OPPORTUNITIES]))


def clean_run_before(baseline: Sequence[Opportunity]) -> int:
    """How many opportunities before the accept the mistake had clearly stopped, or 0 if it had not."""
    last = max((n for n, opportunity in enumerate(baseline, 1) if opportunity.mistake), default=0)
    while_made, since = Rate.of(baseline[:last]), Rate.of(baseline[last:])
    has_stopped = last and chance_lower(since, while_made) >= SURE_IT_HAD_STOPPED
    return since.opportunities if has_stopped else 0


def fair_comparison(without: Rate, is_trial: bool) -> Rate:
    return without if is_trial else without.without_mistakes(SET_ASIDE)


def has_relapsed(baseline: Rate, while_adopted: Rate, since: Rate) -> bool:
    return (
        since.opportunities >= MIN_OPPORTUNITIES
        and not is_halved(baseline, since)
        and chance_lower(while_adopted, since) >= SURE_HIGHER
    )


def more_needed(without: Rate, with_fix: Rate, is_trial: bool, usual_share: float) -> int | None:
    """Opportunities until there is a verdict, if the rates hold. None if that would never do.

    Where there is too little to go on, the fix is taken to work on the `usual_share` of mistakes.
    """
    control = without.share if without.opportunities >= MIN_OPPORTUNITIES else usual_share
    treated = with_fix.share if with_fix.opportunities >= SET_ASIDE else control * _HOPED_FOR_SHARE
    for more in chain(range(30), range(30, MAX_FORECAST + 1, 10)):
        withheld = more // 2 if is_trial else 0
        if judge(
            _grown(without, control, withheld), _grown(with_fix, treated, more - withheld), is_trial
        ):
            return more
    return None


def _grown(rate: Rate, share: float, more: int) -> Rate:
    return Rate(rate.mistakes + round(share * more), rate.opportunities + more)
