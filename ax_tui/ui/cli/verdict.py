"""`ax improve verdict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, get_args

import click

from ax_tui.core.errors import UsageError
from ax_tui.core.ids import short_id
from ax_tui.core.times import iso
from ax_tui.core.verdicts import Verdict
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import json_option
from ax_tui.ui.cli.scopes import listing_everywhere, nothing_listed
from ax_tui.ui.cli.tables import print_titles

if TYPE_CHECKING:
    from ax_tui.fixes.experiments.listing import ExperimentView
    from ax_tui.fixes.experiments.statistics import Rate
    from ax_tui.ui.display.shapes import Json


@click.command("verdict")
@click.argument("sig", required=False, shell_complete=completion.proposals("accepted"))
@click.option("--set", "chosen", type=click.Choice(get_args(Verdict)), help="Lock this verdict.")
@json_option
@listing_everywhere
def command(sig: str | None, chosen: Verdict | None, as_json: bool, scope: Scope) -> None:
    """Show whether an accepted fix worked, or lock a verdict. With no SIG, list them, due first.

    Example: ax improve verdict 292666ce --set adopted
    """
    from ax_tui.fixes.experiments.listing import experiment_for, list_experiments

    if sig is None:
        if chosen:
            raise UsageError(
                "--set needs the SIG of an experiment. `ax improve verdict` lists them."
            )
        _print_list(list_experiments("", scope.repository, scope.since), as_json, scope)
        return
    experiment = experiment_for(sig)
    if chosen:
        from ax_tui.actions.verdict import lock

        experiment = lock(experiment, chosen)
    if as_json:
        output.print_json(_shape(experiment))
    else:
        from ax_tui.ui.display.experiments import experiment_lines

        output.print_lines(experiment_lines(experiment))


def _print_list(experiments: list[ExperimentView], as_json: bool, scope: Scope) -> None:
    if as_json:
        output.print_json({"experiments": list(map(_shape, experiments))})
        return
    from ax_tui.ui.display.experiments import experiment_state, fraction

    rows = [
        (
            short_id(experiment.sig),
            experiment_state(experiment),
            "trial" if experiment.is_trial else experiment.form,
            fraction(experiment.without),
            fraction(experiment.with_fix),
            experiment.draft.title,
        )
        for experiment in experiments
    ]
    empty = nothing_listed(
        scope, "experiments", "No experiments yet. `ax improve accept SIG` starts one."
    )
    print_titles(
        ("Sig", "State", "Form", "Mistakes without", "With", "Lesson"), rows, empty, ("Form",)
    )


def _shape(view: ExperimentView) -> Json:
    from msgspec import to_builtins

    from ax_tui.fixes.experiments.follow_ups import next_steps
    from ax_tui.fixes.experiments.reasons import caveats_for, reason_for
    from ax_tui.fixes.experiments.statistics import Rate
    from ax_tui.ui.display import shapes

    return {
        "sig": view.sig,
        "title": view.draft.title,
        "accepted_at": iso(view.accepted_at),
        "closed_at": view.closed_at and iso(view.closed_at),
        "opportunities": view.with_fix.opportunities,
        "addressed": view.with_fix.addressed,
        "prevented": view.prevented,
        "false_alarms": view.false_alarms,
        "baseline": _rate(Rate.of(view.baseline)),
        "after": _rate(view.with_fix),
        "control": _rate(view.without) if view.is_trial else None,
        "saved": {"calls": view.saved_calls, "tokens": view.saved_tokens},
        "saved_toll": shapes.toll(view.saved),
        "suggested": view.suggested,
        "reason": reason_for(view),
        "caveats": caveats_for(view),
        "next": next_steps(view),
        "effort": to_builtins(
            {"before": view.observed.effort_before, "after": view.observed.effort_after}
        ),
        "proof": view.proof,
        "measure": view.measure,
        "artifact": view.observed.artifact,
        "due": view.is_due,
        "locked": view.locked,
        "history": [{"verdict": each.verdict, "at": iso(each.at)} for each in view.locks],
        "checkpoints": [
            {
                "day": checkpoint.day,
                "at": iso(checkpoint.at),
                "reached": checkpoint.is_reached,
                "opportunities": checkpoint.with_fix.opportunities
                if checkpoint.is_reached
                else None,
                "addressed": checkpoint.with_fix.addressed if checkpoint.is_reached else None,
                "suggested": checkpoint.suggested,
            }
            for checkpoint in view.checkpoints
        ],
        "sessions": [
            {
                "session": opportunity.session,
                "at": iso(opportunity.at),
                "group": group,
                "mistake": opportunity.mistake,
            }
            for group, opportunities in view.groups.items()
            for opportunity in opportunities
        ],
    }


def _rate(rate: Rate) -> Json:
    return {
        "opportunities": rate.opportunities,
        "mistakes": rate.mistakes,
        "rate": round(rate.share, 3) if rate.opportunities else None,
        "interval": [round(each, 3) for each in rate.interval],
    }
