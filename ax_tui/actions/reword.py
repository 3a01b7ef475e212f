"""Change a proposal's words before it is accepted: by hand, by a model, or back to ax's own."""

import re

from msgspec.structs import replace

from ax_tui.actions import decide
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, one_line, plain, slug
from ax_tui.fixes.experiments.follow_ups import draft_for
from ax_tui.fixes.experiments.listing import find_experiment
from ax_tui.fixes.proposals.queue import ProposalView, evidence_for
from ax_tui.lessons.learning import records
from ax_tui.lessons.rulebook.checks import call_checks_in, check_in
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.database import ledger
from ax_tui.store.diary.writing import revise_learning
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import lessons, proposals

MAX_TEXT = 1_500
_NUMBER = re.compile(r"^\d+[.)] +")
_LABEL = re.compile(r"(name|use): *(.*)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!\d)\. ")


def editable_text(draft: Draft) -> str:
    """The lesson and, for a skill, its name, when to use it and its steps, one to a line."""
    if draft.form != "skill":
        return draft.text
    steps = [f"{number}. {step}" for number, step in enumerate(draft.steps, 1)]
    return "\n".join([f"Name: {draft.name}", f"Use: {draft.when}", "", draft.text, "", *steps])


def edit(proposal: ProposalView, typed: str | None, name: str = "", when: str = "") -> None:
    draft = proposal.draft if typed is None else reworded(proposal.draft, typed)
    save(proposal, replace(_labelled(draft, name, when), author="user"))


def reworded(draft: Draft, typed: str) -> Draft:
    """Numbered lines become a skill's steps. New evidence will not change the user's words."""
    lines, steps, labels = _parts_of(clean(plain(typed)), is_a_skill=draft.form == "skill")
    text = " ".join(" ".join(lines).split()) or (draft.title if steps else "")
    if not re.search(r"\w\w", text):
        raise UsageError("A lesson needs some text. Say what the agent should do.")
    if len(text) > MAX_TEXT:
        raise UsageError(f"A lesson may have at most {MAX_TEXT:,} characters. Shorten it.")
    if "<!--" in typed:
        raise UsageError("A lesson cannot hold an HTML comment, which a reader would not see.")
    is_titled = draft.title and (
        text == draft.text or text.startswith(draft.title) or draft.request
    )
    title = draft.title if is_titled else clip(_SENTENCE_END.split(text)[0].rstrip("."), 100)
    # A check that was read from the old words must not outlive them. A mined one stands by itself.
    if not draft.symptom and draft.check in (check_in(draft.text), *call_checks_in(draft.text)):
        draft = replace(draft, check=check_in(text))
    steps = steps or (draft.steps if draft.request else [])
    unproven = [each for each in draft.unproven if each in " ".join([text, *steps])]
    draft = replace(draft, title=title, text=text, steps=steps, unproven=unproven)
    draft = replace(draft, author="user", fixes=[], record="")
    return _labelled(draft, labels.get("name", ""), labels.get("use", ""))


def _parts_of(typed: str, is_a_skill: bool) -> tuple[list[str], list[str], dict[str, str]]:
    """Its text, steps and labels. A line straight after a step goes on with it."""
    lines: list[str] = []
    steps: list[str] = []
    labels, is_in_a_step = {}, False
    for line in map(str.strip, typed.splitlines()):
        if is_a_skill and (label := _LABEL.fullmatch(line)):
            labels[label[1].lower()], is_in_a_step = label[2], False
            continue
        if _NUMBER.match(line):
            steps.append(_NUMBER.sub("", line))
            is_in_a_step = True
        elif is_in_a_step := is_in_a_step and bool(line):
            steps[-1] += f" {line}"
        if not (is_a_skill and is_in_a_step):
            lines.append(line)
    return lines, steps, labels


def _labelled(draft: Draft, name: str, when: str) -> Draft:
    """With the name and the occasion by which an agent picks a skill."""
    if name.strip() and not re.search("[a-z0-9]", name.lower()):
        raise UsageError("A skill's name needs some Latin letters or digits, as in `cut-release`.")
    when = one_line(clean(when), MAX_TEXT).rstrip(".")
    return replace(draft, name=slug(name) if name.strip() else draft.name, when=when or draft.when)


def reset(proposal: ProposalView) -> None:
    if follow_up := proposal.follow_up:
        save(proposal, draft_for(follow_up.purpose, find_experiment(follow_up.experiment)))
        return
    save(proposal, replace(proposal.draft, author="ax"))
    with ledger.writing():
        records.rebuild(proposal.lesson)


def by_model(proposal: ProposalView, model: str = "") -> None:
    from ax_tui.clients.models.asking import backend_named
    from ax_tui.clients.models.choosing import model_for, why_no_model
    from ax_tui.fixes.proposals.redrafting import redraft

    decide.ensure_not_accepted(proposal.sig)
    evidence = evidence_for(proposal.lesson)
    if not (model := model or model_for(sessions.clients_of(each.session for each in evidence))):
        raise AxError(why_no_model("models.retro"))
    save(proposal, redraft(proposal, evidence, backend_named(model)))
    catch_up()  # Backtests a check that it has suggested.


def save(proposal: ProposalView, draft: Draft) -> None:
    with ledger.writing():
        decide.ensure_unchanged(proposal)
        decide.ensure_not_accepted(proposal.sig)
        if proposal.only_removes or proposal.draft.is_correction:
            raise AxError(
                "This proposal only removes a fix or corrects a document, so it has no words to change."
            )
        if proposal.follow_up:
            proposals.set_follow_up(proposal.sig, replace(proposal.follow_up, draft=draft))
            return
        lesson = lessons.get(proposal.lesson)
        lesson.draft = draft
        lesson.save()
        revise_learning(lesson.id, draft.text)
