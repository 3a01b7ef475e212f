"""Turn each verdict into the next proposal. ax never acts on one by itself."""

from pathlib import Path

from msgspec.structs import replace

from ax_tui.core import clock
from ax_tui.core.events import id_of
from ax_tui.core.findings import Backtest, Draft, Form
from ax_tui.core.text import count
from ax_tui.core.verdicts import FollowUp, Purpose, Verdict
from ax_tui.fixes.experiments.listing import ExperimentView, view_of
from ax_tui.fixes.experiments.reasons import reason_for
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.backtests import backtest, why_no_guard
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.store.database import as_json, ledger
from ax_tui.store.graph import queues
from ax_tui.store.ledger import experiments, lessons, proposals, statements
from ax_tui.store.ledger.models import Experiment, Proposal

MAX_FALSE_ALARMS = 3
_EMPHASIS = "IMPORTANT, as this keeps being missed"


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
    form: Form = "hook" if purpose == "guard" else view.form
    return Proposal(
        sig=f"{form}__{id_of(view.lesson, purpose, str(view.id))}",
        lesson=view.lesson,
        purpose=purpose,
        form=form,
        status="open",
        backtest=tested,
        follow_up=FollowUp(purpose, view.id, _reason(view), draft_for(purpose, view)),
        created_at=clock.now(),
    )


def _purpose(view: ExperimentView, can_guard: bool) -> Purpose | None:
    if view.false_alarms >= MAX_FALSE_ALARMS:
        return "retire"
    # A locked verdict stands until a later checkpoint says something new.
    verdict = view.suggested if view.is_due else view.locked or view.suggested
    if verdict != view.locked and (view.observed.is_guarded or _is_only_quiet(view, verdict)):
        return None
    match verdict:
        case "ignored" if view.observed.is_guarded:
            return None
        case "ignored" if can_guard and (view.form != "hook" or view.is_trial):
            return "guard"
        case "ignored":
            return "retire" if view.draft.text.startswith(_EMPHASIS) else "reword"
        case "regressed":
            return "revert"
        case "no_longer_needed":
            return "retire"
        case "adopted" | "partial" if view.is_trial:
            return "keep"
    return None


def _is_only_quiet(view: ExperimentView, verdict: Verdict | None) -> bool:
    """A safety rule is there for the rare day. And silence ends when the situation comes up again."""
    return verdict == "no_longer_needed" and (
        is_about_safety(view.draft) or bool(view.observed.opportunities)
    )


def _reason(view: ExperimentView) -> str:
    if view.false_alarms >= MAX_FALSE_ALARMS:
        return f"In {count(view.false_alarms, 'session')} the agent overrode this guard, and the call worked."
    if view.locked and not view.is_due and view.locked != view.suggested:
        return f"You locked the verdict `{view.locked}`."
    return reason_for(view)


def draft_for(purpose: Purpose, view: ExperimentView) -> Draft:
    draft = view.draft
    if purpose == "reword":  # Lead with the trigger, so that the agent knows when it applies.
        trigger = draft.when[0].upper() + draft.when[1:]
        text = f"{_EMPHASIS}. {trigger}, stop and follow this: {draft.text}"
        return replace(draft, text=text, author="ax")
    if purpose in ("revert", "retire"):
        tokens = artifacts.context_tokens(draft, "guidance" if view.is_trial else view.form)
        text = (
            f"Remove “{draft.text}” That frees about {tokens} tokens of context in every session."
        )
        return replace(draft, text=text, author="ax")
    return draft
