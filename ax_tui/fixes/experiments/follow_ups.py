"""Turn each verdict into the next proposal. ax never acts on one by itself."""

from pathlib import Path

from msgspec.structs import replace

from ax_tui.core import clock
from ax_tui.core.events import id_of
from ax_tui.core.findings import Backtest, Draft, Form
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.text import clip, count
from ax_tui.core.verdicts import FollowUp, Purpose, Verdict
from ax_tui.fixes.experiments.artifact import only_corrects
from ax_tui.fixes.experiments.checkpoints import BAD_NEWS
from ax_tui.fixes.experiments.listing import ExperimentView, view_of
from ax_tui.fixes.experiments.reasons import reason_for
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.backtests import backtest, why_no_guard
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.lessons.learning.known_errors import why_no_hint
from ax_tui.store.database import as_json, ledger
from ax_tui.store.graph import queues
from ax_tui.store.ledger import (
    experiments,
    inspections,
    installations,
    lessons,
    proposals,
    statements,
)
from ax_tui.store.ledger.models import Experiment, Proposal

MAX_FALSE_ALARMS = 3
_FORMS: dict[Purpose, Form] = {"guard": "hook", "write": "guidance"}


def propose_follow_ups() -> None:
    """An open one is withdrawn when its verdict no longer stands."""
    with ledger.writing():
        known = proposals.follow_ups()
        for experiment in experiments.running():
            if (
                wanted := _for_a_deleted_record(experiment)
                or _for_a_changed_record(experiment)
                or _proposal_for(experiment)
            ):
                _save(wanted, known.pop(wanted.sig, None))
        for proposal in known.values():
            if proposal.status == "open" and not proposal.is_withdrawn:
                proposal.is_withdrawn = True
                proposal.save()


def _save(wanted: Proposal, known: Proposal | None) -> None:
    if known is None or known.follow_up is None or wanted.follow_up is None:
        wanted.save(force_insert=True)
        return
    follow_up = replace(
        known.follow_up, reason=wanted.follow_up.reason
    )  # The user may have reworded it.
    if known.status == "open" and (known.is_withdrawn or known.follow_up != follow_up):
        known.follow_up, known.backtest, known.is_withdrawn = follow_up, wanted.backtest, False
        known.save()


def asked_for(experiment: Experiment, purpose: Purpose, reason: str, draft: Draft) -> Proposal:
    """A follow-up that no verdict led to. It is not yet saved."""
    return Proposal(
        sig=f"{experiment.form}__{id_of(experiment.lesson, purpose, str(experiment.id), as_json(draft))}",
        lesson=experiment.lesson,
        purpose=purpose,
        form=experiment.form,
        status="open",
        backtest=Backtest(),
        follow_up=FollowUp(purpose, experiment.id, reason, draft, by_verdict=False),
        created_at=clock.now(),
    )


def _for_a_changed_record(experiment: Experiment) -> Proposal | None:
    """The accepted words stay in force until the new ones are accepted too."""
    for stated in statements.imported_since(experiment.lesson, experiment.accepted_at):
        if (stated.draft.text, stated.draft.check) != (
            experiment.draft.text,
            experiment.draft.check,
        ):
            wanted = asked_for(
                experiment, "reword", "Its record in `.ax/` has changed.", stated.draft
            )
            return _unless_decided(wanted)
    return None


def _for_a_deleted_record(experiment: Experiment) -> Proposal | None:
    if not experiment.checkout or experiment.trial_seed:
        return None
    folder, record = Path(experiment.checkout, ".ax"), experiment.draft.record or experiment.lesson
    was_there = experiment.draft.record or queues.mark(f"record {record}")
    if not (was_there and folder.is_dir()) or (folder / f"records/{record}.toml").exists():
        return None
    draft = draft_for("retire", view_of(experiment))
    return _unless_decided(
        asked_for(experiment, "retire", "Its record in `.ax/` was deleted.", draft)
    )


def _unless_decided(wanted: Proposal) -> Proposal | None:
    return None if proposals.is_decided(wanted.sig) else wanted


def _proposal_for(experiment: Experiment) -> Proposal | None:
    view, scoped = view_of(experiment), ScopedCheck.of(experiment.draft, experiment.repositories)
    witnesses = lessons.get(experiment.lesson).witnesses
    tested = backtest(scoped, witnesses, experiment.accepted_at) if scoped else Backtest()
    purpose = _purpose(view, can_guard=not why_no_guard(view.draft, tested))
    if purpose is None:
        return None
    draft = draft_for(purpose, view)
    form = _FORMS.get(purpose, view.form)
    # Other words are another proposal, which a rejection of the first does not cover.
    words = [draft.text] if purpose == "reword" else []
    return Proposal(
        sig=f"{form}__{id_of(view.lesson, purpose, str(view.id), *words)}",
        lesson=view.lesson,
        purpose=purpose,
        form=form,
        status="open",
        backtest=tested,
        follow_up=FollowUp(purpose, view.id, _reason(view), draft),
        created_at=clock.now(),
    )


def _purpose(view: ExperimentView, can_guard: bool) -> Purpose | None:
    if view.false_alarms >= MAX_FALSE_ALARMS:
        return "retire"
    if view.does_harm and (view.is_due or view.locked == "regressed"):
        return "revert"
    verdict = view.verdict
    if verdict != view.locked and (view.observed.is_guarded or _is_only_quiet(view, verdict)):
        return None
    match verdict:
        case "regressed" if verdict == view.locked != view.locks[-1].suggested:
            return "revert"  # The user knows of a harm that ax does not see.
        case "ignored" | "regressed":
            return None if view.observed.is_guarded else _stronger_form(view, can_guard)
        case "no_longer_needed":
            return "retire"
        case "adopted" | "partial" if view.is_trial:
            return "keep"
    return None


def _stronger_form(view: ExperimentView, can_guard: bool) -> Purpose | None:
    """A line that knows its error is already given as a hint, so the next form is a guard."""
    if can_guard and (view.form != "hook" or view.is_trial):
        return "guard"
    is_a_job = view.draft.form == "skill"
    if view.form == "hint" or (view.form == "skill" and not (is_a_job or view.is_trial)):
        return "write"
    return "reword" if _rewording_of(view) else None


def _rewording_of(view: ExperimentView) -> str:
    """The latest words that a reader of the breaches has suggested."""
    breaches = inspections.breaches_of(view.lesson, view.accepted_at)
    suggested = (breach.rewording for breach in reversed(breaches))
    return next((words for words in suggested if words not in ("", view.draft.text)), "")


def _is_only_quiet(view: ExperimentView, verdict: Verdict | None) -> bool:
    """A safety rule is there for the rare day, and a corrected line costs nothing.

    And silence ends when the situation comes up again.
    """
    return verdict == "no_longer_needed" and (
        is_about_safety(view.draft)
        or only_corrects(experiments.get(view.id))
        or bool(view.observed.opportunities)
    )


def _reason(view: ExperimentView) -> str:
    if view.false_alarms >= MAX_FALSE_ALARMS:
        return f"In {count(view.false_alarms, 'session')} the agent overrode this guard, and the call worked."
    if view.locked and not view.is_due and view.locked != view.suggested:
        return f"You locked the verdict `{view.locked}`."
    return reason_for(view)


def draft_for(purpose: Purpose, view: ExperimentView) -> Draft:
    draft = view.draft
    if purpose == "reword":
        text = _rewording_of(view) or draft.text
        # A title that was the old words must not outlive them.
        is_stale = draft.text.startswith(draft.title.rstrip("…")) and text != draft.text
        title = clip(text.rstrip("."), 100) if is_stale and not draft.request else draft.title
        return replace(draft, title=title, text=text, author="model", fixes=[])
    if purpose in ("revert", "retire") and only_corrects(experiments.get(view.id)):
        lines = "go back to how they were" if purpose == "revert" else "stay as they are"
        text = f"End “{draft.text}” The lines that it corrected {lines}."
        return replace(draft, text=text, author="ax")
    if purpose in ("revert", "retire"):
        tokens = artifacts.context_tokens(draft, "guidance" if view.is_trial else view.form)
        text = (
            f"Remove “{draft.text}” That frees about {tokens} tokens of context in every session."
        )
        return replace(draft, text=text, author="ax")
    return draft


def next_steps(view: ExperimentView) -> list[str]:
    """What to run about a fix that is not working."""
    if view.closed_at is not None or (view.locked or view.suggested) not in BAD_NEWS:
        return []
    for proposal in proposals.follow_ups().values():
        follow_up, is_offered = proposal.follow_up, not proposal.is_withdrawn
        if (
            follow_up
            and follow_up.experiment == view.id
            and proposal.status == "open"
            and is_offered
        ):
            return [
                f"ax proposes to {follow_up.purpose} it: {step('open_proposal', short_id(proposal.sig))}."
            ]
    if view.observed.is_guarded:
        return []
    steps = [
        f"{step('reflect', leads=True)} to reword it from the breaches, "
        f"or {step('edit_lesson', short_id(view.lesson))} takes your own words."
    ]
    if not (installations.any_exists() or why_no_hint(view.lesson, view.draft)):
        steps.insert(
            0, f"Once you {step('install')}, the agent is also told this when it meets the error."
        )
    return steps
