"""From two mistake rates to a verdict, or to none. `tests/bench/calibration.py` tests these numbers."""

from itertools import chain

from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.statistics import Rate, chance_lower

MIN_OPPORTUNITIES = 10
ENOUGH_TO_IGNORE = 20
# A lesson is picked for a run of mistakes, and a run ends by itself. So these get no credit.
SET_ASIDE = 3
FEWEST_TO_BEAT = 2
SURE_LOWER = 0.93
SURE_HIGHER = 0.975
SURE_IN_A_TRIAL = 0.98
MAX_FORECAST = 200
_HOPED_FOR_SHARE = 0.2


def judge(without: Rate, with_fix: Rate, is_trial: bool) -> Verdict | None:
    """`without` is the baseline, or a trial's control arm."""
    fewest = (
        min(with_fix.opportunities, without.opportunities) if is_trial else with_fix.opportunities
    )
    if fewest < MIN_OPPORTUNITIES:
        return None
    fair = fair_comparison(without, is_trial)
    is_halved = with_fix.share <= without.share / 2
    if without.mistakes >= FEWEST_TO_BEAT and chance_lower(with_fix, fair) >= (
        SURE_IN_A_TRIAL if is_trial else SURE_LOWER
    ):
        return "adopted" if is_halved else "partial"
    if without.opportunities and chance_lower(without, with_fix) >= (
        SURE_IN_A_TRIAL if is_trial else SURE_HIGHER
    ):
        return "regressed"
    cannot_have_halved = with_fix.interval[0] > max(without.share, 1 - without.share) / 2
    is_enough = fewest >= ENOUGH_TO_IGNORE or cannot_have_halved
    return "ignored" if is_enough and not is_halved and with_fix.mistakes >= SET_ASIDE else None


def fair_comparison(without: Rate, is_trial: bool) -> Rate:
    return without if is_trial else without.without_mistakes(SET_ASIDE)


def has_relapsed(baseline: Rate, while_adopted: Rate, since: Rate) -> bool:
    return (
        since.opportunities >= MIN_OPPORTUNITIES
        and since.share > baseline.share / 2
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
