"""Where an accepted lesson goes: one checkout, or the user's own set-up."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.history.queries.scope import scope_at
from ax_tui.history.repositories.checkouts import Checkout, checkout_at
from ax_tui.history.repositories.stage import repository_at
from ax_tui.store.ledger import repositories

TargetScope = Literal["project", "user"]


class NoCheckout(AxError):
    """Project scope has nowhere to write."""


class Target(Struct, frozen=True):
    """No checkout and no repositories is user scope."""

    checkout: Path | None
    repositories: list[str]

    @property
    def scope(self) -> TargetScope:
        return "project" if self.checkout else "user"


def target_for(proposal: ProposalView, scope: TargetScope | None, folder: Path | None) -> Target:
    if scope == "user" and folder:
        raise UsageError(
            "--repo names a project, so it cannot go with --scope user. Drop one of them."
        )
    if folder:
        return _named(proposal, folder)
    if scope == "user" or (scope is None and proposal.repository is None):
        return Target(None, [])
    if proposal.repository:
        if not os.path.isdir(proposal.repository):
            raise NoCheckout(
                f"This lesson's repository, {tilde(proposal.repository)}, is not on this machine. "
                f"{step('choose_user', leads=True)}."
            )
        return Target(
            _checkout_for(proposal.repository, proposal.repository_ids), proposal.repository_ids
        )
    here, _ = repository_at(Path.cwd())
    checkouts = repositories.main_checkouts()
    options = (
        [here] if here else [e for e in proposal.repository_ids if os.path.isdir(checkouts[e])]
    )
    if len(options) != 1:
        raise NoCheckout(
            f"This lesson belongs to no one repository. {step('choose_checkout', leads=True)}."
        )
    return Target(_checkout_for(checkouts[options[0]], options), options)


def _checkout_for(main: str, ids: list[str]) -> Path:
    """A bare clone has no main checkout, so the worktree that the user is in goes first."""
    there = checkout_at(main)
    if there and not _is_one_of(there, ids):
        raise NoCheckout(
            f"{tilde(main)} now holds another repository than this lesson's. "
            f"{step('choose_user', leads=True)}."
        )
    here = checkout_at(".") if there and there.is_of_a_bare_clone else None
    return Path(here.root if here and there and here.common_folder == there.common_folder else main)


def _is_one_of(checkout: Checkout, ids: list[str]) -> bool:
    return scope_at(checkout.root).repository in repositories.current(ids)


def _named(proposal: ProposalView, folder: Path) -> Target:
    repository, checkout = repository_at(folder.absolute()) if folder.is_dir() else (None, None)
    if not (repository and checkout):
        raise NoCheckout(f"{folder} is not in a git checkout. Give --repo a repository's folder.")
    # A lesson whose own folder is gone has most likely moved here, and its history with it.
    has_moved = proposal.repository is not None and not os.path.isdir(proposal.repository)
    return Target(
        Path(checkout), sorted({repository, *(proposal.repository_ids if has_moved else ())})
    )
