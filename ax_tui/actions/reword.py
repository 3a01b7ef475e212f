"""Change a proposal's words before it is accepted: by hand, by a model, or back to ax's own."""

import re

from msgspec.structs import replace

from ax_tui.actions import decide
from ax_tui.core import config
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip
from ax_tui.diary.writing import revise_learning
from ax_tui.experiments.follow_ups import draft_for
from ax_tui.experiments.listing import find_experiment
from ax_tui.lessons import records
from ax_tui.loop import catch_up
from ax_tui.proposals.queue import ProposalView, evidence_for
from ax_tui.rulebook.checks import check_in
from ax_tui.store.database import as_json, ledger
from ax_tui.store.ledger import Lesson

MAX_TEXT = 1_500
_NUMBER = re.compile(r"^\d+[.)] +")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!\d)\. ")


def editable_text(draft: Draft) -> str:
    """The lesson and, for a skill, its steps, one to a line."""
    steps = [f"{number}. {step}" for number, step in enumerate(draft.steps, 1)]
    return "\n".join([draft.text, *(["", *steps] if draft.form == "skill" else [])])


def edit(proposal: ProposalView, typed: str) -> None:
    _save(proposal, reworded(proposal.draft, typed))


def reworded(draft: Draft, typed: str) -> Draft:
    """Numbered lines become a skill's steps. New evidence will not change the user's words."""
    lines = [line.strip() for line in clean(typed).splitlines()]
    steps = [_NUMBER.sub("", line) for line in lines if _NUMBER.match(line)]
    prose = [line for line in lines if draft.form != "skill" or not _NUMBER.match(line)]
    text = " ".join(" ".join(prose).split())
    if not re.search(r"\w\w", text) or len(text) > MAX_TEXT or "<!--" in text:
        raise UsageError(
            f"A lesson needs some text, of at most {MAX_TEXT:,} characters, with no HTML comment."
        )
    title = (
        draft.title
        if text.startswith(draft.title) or draft.request
        else clip(_SENTENCE_END.split(text)[0].rstrip("."), 100)
    )
    # A check that was read from the old words must not outlive them. A mined one stands by itself.
    if not draft.symptom and draft.check == check_in(draft.text):
        draft = replace(draft, check=check_in(text))
    kept = draft.steps if draft.request else [text]
    return replace(
        draft, title=title, text=text, steps=steps or kept, author="user", fixes=[], record=""
    )


def reset(proposal: ProposalView) -> None:
    if follow_up := proposal.follow_up:
        _save(proposal, draft_for(follow_up.purpose, find_experiment(follow_up.experiment)))
        return
    _save(proposal, replace(proposal.draft, author="ax"))
    with ledger.writing():
        records.rebuild(proposal.lesson)


def by_model(proposal: ProposalView, model: str = "") -> None:
    from ax_tui.llm.asking import backend_named
    from ax_tui.proposals.redrafting import redraft

    decide.ensure_not_accepted(proposal.sig)
    if not (model := model or config.model_in_use()):
        raise AxError("No model is turned on. Set one with `ax config models.retro MODEL`.")
    _save(proposal, redraft(proposal, evidence_for(proposal), backend_named(model)))
    catch_up()  # Backtests a check that it has suggested.


def _save(proposal: ProposalView, draft: Draft) -> None:
    with ledger.writing():
        decide.ensure_not_accepted(proposal.sig)
        if proposal.only_removes or proposal.draft.is_correction:
            raise AxError(
                "This proposal only removes a fix or corrects a document, so it has no words to change."
            )
        if proposal.follow_up:
            changed = as_json(replace(proposal.follow_up, draft=draft))
            ledger.rows("UPDATE proposal SET follow_up = ? WHERE sig = ?", changed, proposal.sig)
            return
        lesson = Lesson.get_by_id(proposal.lesson)
        lesson.draft = draft
        lesson.save()
        revise_learning(lesson.id, draft.text)
