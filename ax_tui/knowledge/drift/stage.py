"""Turn what is stale into proposals, and look again whenever the default branch moves."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ax_tui.clients.models.backend import ModelError
from ax_tui.core import faults, git, paths
from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, one_line
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.knowledge.drift.claims import Stale
from ax_tui.knowledge.drift.facts import Facts
from ax_tui.knowledge.drift.tree import Tree
from ax_tui.lessons.learning import stated
from ax_tui.lessons.learning.stated import Source
from ax_tui.store.database import ledger
from ax_tui.store.graph import queues
from ax_tui.store.ledger import repositories, statements
from ax_tui.store.ledger.models import Statement


def notice_drift() -> None:
    """It reads only what is committed, so that work in progress raises no alarm."""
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
    """Each with its proposal's sig. An earlier one is withdrawn when it is no longer found, or its line has gone."""
    drafts = {
        f"{how}:{id_of(stale.claim.path, stale.claim.text)}": (stale, _draft(stale, tree))
        for stale in found
    }
    with ledger.writing():
        earlier = statements.in_repository(repository)
        stated.withdraw(
            [
                statement
                for statement in earlier
                if statement.draft.is_correction and _is_over(statement, drafts, tree, how)
            ]
        )
        return [
            (
                stale,
                propose_now(
                    stated.state(
                        draft, Source("imported", clean(stale.evidence), repository, cause=cause)
                    )
                ),
            )
            for cause, (stale, draft) in drafts.items()
        ]


def _is_over(
    earlier: Statement, drafts: dict[str, tuple[Stale, Draft]], tree: Tree, how: str
) -> bool:
    cause, fix = earlier.cause or "", earlier.draft.fixes[0]
    if cause in drafts:
        return drafts[cause][1] != earlier.draft
    return fix.old not in tree.text(fix.path) or (how == "drift" and cause.startswith("drift:"))


def _draft(stale: Stale, tree: Tree) -> Draft:
    claim = stale.claim
    return Draft(
        title=clip(clean(f"Correct {claim.path}: {stale.evidence.partition(':')[0]}"), 100),
        text=clean(
            f"{claim.path}, line {claim.line}, says “{one_line(claim.text, 200)}”. {stale.evidence}."
        ),
        name="correction",
        when="",
        steps=[],
        fixes=[stale.as_a_fix(tree.text(claim.path))],
        is_correction=True,
    )
