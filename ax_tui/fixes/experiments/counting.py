"""Count each running experiment's opportunities, and keep them in the ledger."""

from msgspec.structs import replace

from ax_tui.core.verdicts import Absence, Observed, Opportunity
from ax_tui.fixes.experiments import artifact
from ax_tui.fixes.experiments.exposure import Exposure
from ax_tui.fixes.experiments.opportunities import (
    by_family,
    is_telling,
    occasions_of,
    opportunity_of,
)
from ax_tui.store.graph import sessions
from ax_tui.store.graph.occasions import stamp_of_sessions
from ax_tui.store.ledger import experiments, hook_reports
from ax_tui.store.ledger.models import Experiment

BUSY_SESSIONS = 20


def count_opportunities() -> None:
    running = experiments.running()
    inputs = _stamp() if running else ""
    for experiment in running:
        state, guarded = artifact.state_of(experiment), _guarded_times(experiment)
        stamp = f"{inputs} {state} {guarded}"
        if stamp != experiment.observed.stamp:
            observed = Observed(
                is_guarded=any(absence.until is None for absence in guarded),
                artifact=state,
                absences=artifact.absences_of(experiment, state),
                stamp=stamp,
            )
            _count(experiment, observed, guarded)
            experiments.set_observed(experiment.id, observed)


def _guarded_times(experiment: Experiment) -> list[Absence]:
    """While a guard backs a fix up, sessions speak for the guard."""
    return [
        Absence(guard.accepted_at, guard.closed_at)
        for guard in experiments.guards_of(experiment.id)
    ]


def _stamp() -> str:
    return " ".join(map(str, [*stamp_of_sessions(), *hook_reports.totals()]))


def _count(experiment: Experiment, observed: Observed, guarded: list[Absence]) -> None:
    exposure, opportunities = (
        Exposure(experiment, observed.absences),
        _lost_from_the_graph(experiment),
    )
    occasions = occasions_of(
        experiment.lesson,
        experiment.draft,
        experiment.repositories,
        experiment.accepted_at,
        artifact.skill_name(experiment),
    )
    for family, own in by_family(
        occasion for occasion in occasions if occasion.session in exposure.members
    ).items():
        started_at = exposure.founders[family].started_at
        if any(absence.covers(started_at) for absence in guarded):
            continue
        # A guard's own words in a transcript are proof enough that it was there.
        stopped = {
            occasion.session
            for occasion in own
            if occasion.result == "prevented" and experiment.form == "hook"
        }
        seen = [
            occasion
            for occasion in own
            if occasion.session in stopped or exposure.counts(occasion.session)
        ]
        if not seen:
            observed.unexposed += 1
        elif not is_telling(seen):
            observed.unproven += 1
        else:
            opportunities.append(
                replace(opportunity_of(seen), at=started_at, withheld=exposure.is_withheld(family))
            )
    observed.opportunities = sorted(opportunities, key=lambda opportunity: opportunity.at)
    worked = sorted(member.started_at for member in exposure.founders.values() if member.tool_calls)
    if len(worked) >= BUSY_SESSIONS and not (observed.unexposed or guarded):
        observed.busy_at = worked[BUSY_SESSIONS - 1]


def _lost_from_the_graph(experiment: Experiment) -> list[Opportunity]:
    """A graph that was rebuilt lacks the sessions whose transcripts have since been deleted."""
    counted = experiment.observed.opportunities
    known = sessions.known_among(opportunity.session for opportunity in counted)
    return [opportunity for opportunity in counted if opportunity.session not in known]
