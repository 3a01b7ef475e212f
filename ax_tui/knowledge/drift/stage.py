"""Turn what is stale into proposals, and look again whenever the default branch moves."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ax_tui.clients.models.backend import ModelError
from ax_tui.core import faults, git, paths
from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, count, one_line, series
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.knowledge.drift.claims import Stale
from ax_tui.knowledge.drift.corrections import is_mended_by, replacements
from ax_tui.knowledge.drift.facts import Facts
from ax_tui.knowledge.drift.tree import Tree
from ax_tui.lessons.learning import stated
from ax_tui.lessons.learning.stated import Source
from ax_tui.store.database import ledger
from ax_tui.store.graph import queues
from ax_tui.store.ledger import lesson_sources, lessons, proposals, repositories, statements
from ax_tui.store.ledger.models import Proposal, Statement


def notice_drift() -> None:
    """Propose corrections for each repository that has moved on.

    It reads only what is committed, so that work in progress raises no alarm.
    """
    checkouts = repositories.main_checkouts()
    for repository in queues.waiting("drift"):
        checkout = Path(checkouts.get(repository, ""))
        with contextlib.suppress(git.GitError):
            tip = (
                Tree(checkout).default_branch_tip()
                if checkout.is_absolute() and checkout.is_dir()
                else None
            )
            if tip and tip != queues.mark(f"drift {repository}"):
                tree = Tree(checkout, tip)
                propose_corrections(tree, repository, Facts(tree, repository).stale(), "drift")
                if queues.mark(f"drift judged {repository}") is None:
                    queues.set_mark(f"drift judged {repository}", tip)
                queues.set_mark(f"drift {repository}", tip)
        queues.done("drift", [repository])


def judge_new_commits(model: str) -> None:
    """For the worker that a session's end wakes: one call for each default branch that has moved."""
    from ax_tui.knowledge.drift.meaning import stale_by_meaning  # Slow to load, and seldom needed.

    checkouts = repositories.main_checkouts()
    for repository in repositories.current(checkouts):
        tip, judged = (queues.mark(f"{name} {repository}") for name in ("drift", "drift judged"))
        if tip and judged and tip != judged:
            queues.set_mark(f"drift judged {repository}", tip)
            tree = Tree(Path(checkouts[repository]), tip)
            try:
                propose_corrections(
                    tree, repository, stale_by_meaning(tree, judged, model, True), "meaning"
                )
            except (ModelError, git.GitError) as error:
                faults.log(str(paths.data_folder()), "check for drift", clean(str(error)))


def propose_corrections(
    tree: Tree, repository: str, found: Iterable[Stale], how: str
) -> list[tuple[Stale, str]]:
    """One proposal for each cause. Returns each line with its proposal's sig.

    An earlier one is withdrawn when it is no longer found, or its lines have gone.
    """
    found = list(found)
    lines = [stale for stale in found if not stale.mended_by]
    with ledger.writing():
        by_cause: dict[str, list[Stale]] = {}
        for stale in lines:
            by_cause.setdefault(_cause_for(stale, tree, repository, how), []).append(stale)
        drafts = {cause: _draft(own, lines, tree) for cause, own in by_cause.items()}
        stated.withdraw(
            [
                statement
                for statement in statements.in_repository(repository)
                if statement.draft.is_correction and _is_over(statement, drafts, tree, how)
            ]
        )
        proposed = [(stale, stale.mended_by) for stale in found if stale.mended_by]
        for cause, own in by_cause.items():
            source = Source("imported", clean(own[0].evidence), repository, cause=cause)
            sig = propose_now(stated.state(drafts[cause], source))
            proposed += [(stale, sig) for stale in own]
        return proposed


def _cause_for(stale: Stale, tree: Tree, repository: str, how: str) -> str:
    """A line stays with a decision that was made on it alone, or that accepted an edit to it.

    One that turns up after its cause's proposal was accepted goes into a further proposal.
    """
    of_the_line = f"{how}:{id_of(stale.claim.path, stale.claim.text)}"
    alone = _proposal_for(of_the_line, repository)
    if how == "meaning" or (alone and alone.status != "open"):
        return of_the_line
    cause = f"{how}:{id_of(stale.cause)}"
    while (known := _proposal_for(cause, repository)) and known.status == "accepted":
        fixes = lessons.get(known.lesson).draft.fixes
        if is_mended_by(fixes, stale.claim, tree.text(stale.claim.path)):
            break
        cause = f"{how}:{id_of(cause)}"
    return cause


def _proposal_for(cause: str, repository: str) -> Proposal | None:
    lesson = lesson_sources.lesson_fed_by(cause, repository)
    return proposals.fix_for(lesson) if lesson else None


def _is_over(earlier: Statement, drafts: dict[str, Draft], tree: Tree, how: str) -> bool:
    cause, fix = earlier.cause or "", earlier.draft.fixes[0]
    if cause in drafts:
        return drafts[cause] != earlier.draft
    return fix.old not in tree.text(fix.path) or (how == "drift" and cause.startswith("drift:"))


def _draft(own: list[Stale], every: list[Stale], tree: Tree) -> Draft:
    first, evidence = own[0].claim, own[0].evidence
    files = list(dict.fromkeys(stale.claim.path for stale in own))
    fixes, places = [], []
    for path in files:
        here = [stale for stale in own if stale.claim.path == path]
        others = [stale for stale in every if stale.claim.path == path and stale not in here]
        fixes += replacements(tree.text(path), here, others)
        places.append(f"{path} ({', '.join(str(stale.claim.line) for stale in here)})")
    text = (
        f"{first.path}, line {first.line}, says “{one_line(first.text, 200)}”. {evidence}."
        if len(own) == 1
        else f"{evidence}. These lines still name it: {series(places)}."
    )
    what = first.path if len(files) == 1 else count(len(files), "document")
    return Draft(
        title=clip(clean(f"Correct {what}: {evidence.partition(': ')[0]}"), 100),
        text=clean(text),
        name="correction",
        when="",
        steps=[],
        fixes=fixes,
        is_correction=True,
    )
