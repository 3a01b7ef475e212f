"""How often ax's verdicts are wrong, in a seeded simulation that runs ax's own statistics.

python -m tests.bench.calibration [RUNS]
"""

import random
import sys

from ax_tui.core.clock import DAY
from ax_tui.core.verdicts import Observed, Opportunity
from ax_tui.fixes.experiments.baseline import BASELINE_SIZE
from ax_tui.fixes.experiments.checkpoints import CHECKPOINT_DAYS, Evidence
from ax_tui.fixes.experiments.judging import judge
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.hook.trials import is_withheld

PICKED_AT = 3
STEADY_RATES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
COMMON_RATES = (0.5, 0.7, 0.9)
# Opportunities reached by each of the three checkpoints.
PACES = ((10, 20, 30), (10, 30, 90), (20, 90, 270))
# What the rate is multiplied by at the last checkpoint.
FALLING = 0.25
DRIFTS = (1.0, FALLING, 2.0)


def picked_baseline(chance, rate, is_full):
    """A user accepts as soon as the mistake has been seen in 3 of the last 20 opportunities."""
    seen = [chance.random() < rate for _ in range(BASELINE_SIZE if is_full else 0)]
    while sum(seen[-BASELINE_SIZE:]) < PICKED_AT:
        seen.append(chance.random() < rate)
    return [Opportunity("", -1, mistake) for mistake in seen[-BASELINE_SIZE:]]


def simulated(chance, rate, pace, cut=0.0, drift=1.0, is_trial=False, is_full=True):
    baseline, seed, opportunities = picked_baseline(chance, rate, is_full), str(chance.random()), []
    for number in range(pace[-1]):
        day = next(day for day, count in zip(CHECKPOINT_DAYS, pace, strict=True) if number < count)
        withheld = is_trial and is_withheld(seed, str(number))
        now = rate * (1 + (drift - 1) * number / pace[-1]) * (1 if withheld else 1 - cut)
        opportunities.append(Opportunity("", day * DAY, chance.random() < now, withheld=withheld))
    return Evidence(baseline, Observed(opportunities), 0, is_trial)


def is_ever_adopted(evidence):
    checkpoints = evidence.checkpoints(CHECKPOINT_DAYS[-1] * DAY)
    return any(checkpoint.suggested == "adopted" for checkpoint in checkpoints)


def is_ever_ignored(evidence):
    """With a catch-up after every opportunity."""
    arms = {
        False: Rate(0, 0),
        True: Rate(0, 0) if evidence.is_trial else Rate.of(evidence.baseline),
    }
    for opportunity in evidence.observed.opportunities:
        mistakes, seen = arms[opportunity.withheld]
        arms[opportunity.withheld] = Rate(mistakes + opportunity.mistake, seen + 1)
        if judge(arms[True], arms[False], evidence.is_trial) in ("ignored", "regressed"):
            return True
    return False


def share(is_so, runs, rate, pace, **scenario):
    chance = random.Random(repr((rate, pace, scenario)))
    return sum(is_so(simulated(chance, rate, pace, **scenario)) for _ in range(runs)) / runs


def worst_useless(runs, rate, drifts=(1.0,), is_trial=False):
    return max(
        share(is_ever_adopted, runs, rate, pace, drift=drift, is_trial=is_trial, is_full=is_full)
        for pace in PACES
        for drift in drifts
        for is_full in ((True,) if is_trial else (True, False))
    )


def useful(runs, rate, is_trial=False):
    pace = (20, 40, 60) if is_trial else (10, 20, 30)
    return share(is_ever_adopted, runs, rate, pace, cut=0.8, is_trial=is_trial)


def useless_caught_early(runs, rate):
    return share(is_ever_ignored, runs, rate, (10, 10, 10))


def useful_called_ignored(runs, rate, is_trial=False):
    return share(is_ever_ignored, runs, rate, PACES[1], cut=0.8, is_trial=is_trial)


ROWS = {
    "Useless, called `adopted` (target: at most 10%)": worst_useless,
    "The same, with the rate falling by itself (at most 10%)": lambda runs, rate: worst_useless(
        runs, rate, (FALLING,)
    ),
    "The same in a trial, drifting (at most 5%)": lambda runs, rate: worst_useless(
        runs, rate, DRIFTS, is_trial=True
    ),
    "Useless, called `ignored` within 10 opportunities (at least 85% at 50%)": useless_caught_early,
    "Cuts 80%, called `adopted` in 30 opportunities (at least 80% from 50%)": useful,
    "The same in a trial of 60 (at least 80% from 50%)": lambda runs, rate: useful(
        runs, rate, is_trial=True
    ),
    "Cuts 80%, ever called `ignored` in 90 opportunities (at most 10%)": useful_called_ignored,
    "The same in a trial (at most 10%)": lambda runs, rate: useful_called_ignored(
        runs, rate, is_trial=True
    ),
}


def main(runs):
    print("| The fix, at a mistake rate of |", " | ".join(f"{r:.0%}" for r in STEADY_RATES), "|")
    print("|---" * (len(STEADY_RATES) + 1) + "|")
    for name, measure in ROWS.items():
        shares = " | ".join(f"{measure(runs, rate):.1%}" for rate in STEADY_RATES)
        print(f"| {name} | {shares} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
