"""How often ax's verdicts are wrong, in a seeded simulation that runs ax's own statistics.

python -m tests.bench.calibration [RUNS]
"""

import random
import sys

from ax_tui.core.clock import DAY
from ax_tui.core.verdicts import Observed, Opportunity
from ax_tui.fixes.experiments.baseline import BASELINE_SIZE
from ax_tui.fixes.experiments.checkpoints import CHECKPOINT_DAYS, Evidence
from ax_tui.hook.trials import is_withheld

PICKED_AT = 3
STEADY_RATES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
COMMON_RATES = (0.5, 0.7, 0.9)
# Opportunities reached by each of the three checkpoints.
PACES = ((10, 20, 30), (10, 30, 90), (20, 90, 270))
# What the rate is multiplied by at the last checkpoint.
DRIFTS = (1.0, 0.25, 2.0)


def picked_baseline(chance, rate, is_full):
    """A user accepts as soon as the mistake has been seen in 3 of the last 20 opportunities."""
    seen = [chance.random() < rate for _ in range(BASELINE_SIZE if is_full else 0)]
    while sum(seen[-BASELINE_SIZE:]) < PICKED_AT:
        seen.append(chance.random() < rate)
    return [Opportunity("", -1, mistake) for mistake in seen[-BASELINE_SIZE:]]


def is_ever_adopted(chance, rate, pace, cut=0.0, drift=1.0, is_trial=False, is_full=True):
    baseline, seed, opportunities = picked_baseline(chance, rate, is_full), str(chance.random()), []
    for number in range(pace[-1]):
        day = next(day for day, count in zip(CHECKPOINT_DAYS, pace, strict=True) if number < count)
        withheld = is_trial and is_withheld(seed, str(number))
        now = rate * (1 + (drift - 1) * number / pace[-1]) * (1 if withheld else 1 - cut)
        opportunities.append(Opportunity("", day * DAY, chance.random() < now, withheld=withheld))
    evidence = Evidence(baseline, Observed(opportunities), 0, is_trial)
    return any(
        each.suggested == "adopted" for each in evidence.checkpoints(CHECKPOINT_DAYS[-1] * DAY)
    )


def share_adopted(runs, rate, pace, **scenario):
    chance = random.Random(repr((rate, pace, scenario)))
    return sum(is_ever_adopted(chance, rate, pace, **scenario) for _ in range(runs)) / runs


def worst_useless(runs, rate, drifts=(1.0,), is_trial=False):
    return max(
        share_adopted(runs, rate, pace, drift=drift, is_trial=is_trial, is_full=is_full)
        for pace in PACES
        for drift in drifts
        for is_full in ((True,) if is_trial else (True, False))
    )


def useful(runs, rate, is_trial=False):
    pace = (20, 40, 60) if is_trial else (10, 20, 30)
    return share_adopted(runs, rate, pace, cut=0.8, is_trial=is_trial)


def main(runs):
    rows = {
        "Useless, before/after (target: at most 10%)": lambda r: worst_useless(runs, r),
        "Useless, trial, drifting (at most 5%)": lambda r: worst_useless(runs, r, DRIFTS, True),
        "Useless, before/after, rate falling by itself": lambda r: worst_useless(runs, r, (0.25,)),
        "Cuts 80%, before/after, 30 opportunities (at least 80% from 50%)": lambda r: useful(
            runs, r
        ),
        "Cuts 80%, trial, 60 opportunities (at least 80% from 50%)": lambda r: useful(
            runs, r, True
        ),
    }
    print(
        "| Called `adopted`, at a mistake rate of |",
        " | ".join(f"{r:.0%}" for r in STEADY_RATES),
        "|",
    )
    print("|---" * (len(STEADY_RATES) + 1) + "|")
    for name, measure in rows.items():
        print(f"| {name} |", " | ".join(f"{measure(r):.1%}" for r in STEADY_RATES), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
