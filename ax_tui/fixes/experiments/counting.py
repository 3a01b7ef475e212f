"""Count each running experiment's opportunities, and keep them in the ledger."""

from ax_tui.core.verdicts import Absence, Observed, Opportunity
from ax_tui.fixes.experiments import artifact
from ax_tui.fixes.experiments.effort import effort_of
from ax_tui.fixes.experiments.exposure import Exposure
from ax_tui.fixes.experiments.opportunities import (
    by_family,
    is_telling,
    measure_of,
    occasions_of,
    opportunity_of,
)
from ax_tui.store.graph import sessions
from ax_tui.store.graph.occasions import Member, Occasion, stamp_of_sessions
from ax_tui.store.ledger import experiments, hook_reports, inspections, repositories
from ax_tui.store.ledger.models import Experiment, Inspection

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
    return " ".join(map(str, [*stamp_of_sessions(), *hook_reports.totals(), *inspections.totals()]))


def _count(experiment: Experiment, observed: Observed, guarded: list[Absence]) -> None:
    exposure = Exposure(experiment, observed.absences)
    measure = measure_of(experiment.draft, experiment.form)
    readings = inspections.of_lesson(experiment.lesson) if measure == "recurrence" else None
    opportunities, addressed = _lost_from_the_graph(experiment), []
    for family, own in by_family(_occasions(experiment, exposure)).items():
        founder = exposure.founders[family]
        if any(absence.covers(founder.started_at) for absence in guarded):
            continue
        seen = _with_the_fix(own, exposure, is_a_guard=experiment.form == "hook")
        if not seen:
            observed.unexposed += is_telling(own, measure) or measure != "recovery"
        elif not is_telling(seen, measure):
            observed.unproven += measure != "recovery"
        else:
            found = opportunity_of(seen, measure)
            addressed += [] if found.mistake else [(found.session, found.at)]
            found.at, found.withheld = founder.started_at, exposure.is_withheld(family)
            found.is_unread = readings is not None and not _was_read(founder, readings)
            opportunities.append(found)
    observed.opportunities = sorted(opportunities, key=lambda opportunity: opportunity.at)
    worked = sorted(member.started_at for member in exposure.founders.values() if member.tool_calls)
    observed.sessions, observed.hookless = len(worked), exposure.hookless_clients()
    observed.obstacle = None if opportunities or guarded else exposure.obstacle_to_all()
    if len(worked) >= BUSY_SESSIONS and not (observed.unexposed or observed.obstacle or guarded):
        observed.busy_at = worked[BUSY_SESSIONS - 1]
    if measure == "request":
        observed.effort_before = effort_of((each.session, each.at) for each in experiment.baseline)
        observed.effort_after = effort_of(addressed)


def _occasions(experiment: Experiment, exposure: Exposure) -> list[Occasion]:
    since, skill = experiment.accepted_at, artifact.skill_name(experiment)
    found = occasions_of(experiment.lesson, experiment.draft, experiment.repositories, since, skill)
    return [occasion for occasion in found if occasion.session in exposure.members]


def _with_the_fix(own: list[Occasion], exposure: Exposure, is_a_guard: bool) -> list[Occasion]:
    # A guard's own words in a transcript are proof enough that it was there.
    stopped = {
        occasion.session for occasion in own if occasion.result == "prevented" and is_a_guard
    }
    return [
        occasion
        for occasion in own
        if occasion.session in stopped or exposure.counts(occasion.session)
    ]


def _was_read(founder: Member, readings: list[Inspection]) -> bool:
    return any(
        reading.at > founder.started_at
        and reading.client in ("", founder.client)
        and founder.repository in (repositories.current([reading.repository]) or [""])
        for reading in readings
    )


def _lost_from_the_graph(experiment: Experiment) -> list[Opportunity]:
    """A graph that was rebuilt lacks the sessions whose transcripts have since been deleted."""
    counted = experiment.observed.opportunities
    known = sessions.known_among(opportunity.session for opportunity in counted)
    return [opportunity for opportunity in counted if opportunity.session not in known]
