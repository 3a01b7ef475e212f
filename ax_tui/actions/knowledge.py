"""Start and release a repository's `.ax/`, and look for drift in its documents."""

from msgspec import Struct

from ax_tui.actions import accept, propose_from_text
from ax_tui.actions.current_context import Checkout
from ax_tui.clients.models.backend import ModelError
from ax_tui.clients.setup import hooks
from ax_tui.core import config, git
from ax_tui.core.errors import AxError
from ax_tui.fixes.experiments.artifact import corrections_of
from ax_tui.fixes.experiments.listing import view_of
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal, list_proposals
from ax_tui.knowledge.drift.claims import Stale
from ax_tui.knowledge.drift.facts import Facts
from ax_tui.knowledge.drift.meaning import stale_by_meaning
from ax_tui.knowledge.drift.stage import propose_corrections
from ax_tui.knowledge.drift.tree import Tree
from ax_tui.knowledge.team import manual_pages, records
from ax_tui.knowledge.team.discovery import discover
from ax_tui.knowledge.team.sharing import import_records
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.pending import Pending
from ax_tui.store.ledger import experiments, repositories


class KnowledgePlan(Struct, frozen=True):
    """`arrivals` are the team's lessons that a yes would put in force on this machine."""

    checkout: Checkout
    edits: list[Edit]
    problems: list[str]
    arrivals: list[ProposalView] = []

    @property
    def notes(self) -> list[str]:
        loaded = [
            f"{'Guard' if proposal.form == 'hook' else 'Lesson'} from the team: {proposal.draft.text}"
            for proposal in self.arrivals
        ]
        if loaded and not hooks.are_installed():
            loaded.append(
                "Guards, and lessons that no file gives, reach sessions once you run `ax install`."
            )
        return self.problems + loaded


def plan_release(checkout: Checkout) -> KnowledgePlan:
    if not records.is_kept_in(checkout.path):
        raise AxError("This repository has no `.ax/` folder. Run `ax init` first.")
    pending = Pending()
    problems = _roll_up(pending, checkout)
    return KnowledgePlan(checkout, pending.edits, problems)


def plan_init(checkout: Checkout) -> KnowledgePlan:
    pending = Pending()
    lessons = import_records(checkout.repository, records.read_all(pending, checkout.path)[0])
    arrivals = [
        proposal
        for proposal in list_proposals()
        if proposal.lesson in lessons
        and not proposal.only_removes
        and not (proposal.follow_up and proposal.follow_up.by_verdict)
    ]
    manual_pages.load_the_manual(pending, checkout.path)
    problems = _roll_up(pending, checkout)
    return KnowledgePlan(checkout, pending.edits, problems, arrivals)


def _roll_up(pending: Pending, checkout: Checkout) -> list[str]:
    """Each lesson in force here gets its record, and each record the verdict that was locked here."""
    known = {record.id: record for record in records.read_all(pending, checkout.path)[0]}
    is_new = not records.is_kept_in(checkout.path)
    for experiment in experiments.running():
        if (
            checkout.repository not in repositories.current(experiment.repositories)
            or experiment.trial_seed
        ):
            continue
        record, locked = (
            known.get(experiment.draft.record or experiment.lesson),
            view_of(experiment).locked,
        )
        # A missing record was deleted on purpose. One promoted without a yes has no clients, and no approval.
        if record is None and is_new and experiment.clients and not experiment.draft.record:
            record = records.record_of(
                find_proposal(experiment.sig),
                experiment.form,
                checkout.path,
                corrections_of(experiment),
            )
        elif record is None or locked in (None, record.verdict):
            continue
        record.verdict = locked or ""
        records.write(pending, checkout.path, record)
    problems = manual_pages.regenerate(pending, checkout.path)
    manual_pages.release(pending, checkout.path)
    return problems


def write(plan: KnowledgePlan) -> None:
    journal.apply(plan.edits)
    for proposal in plan.arrivals:
        form = proposal.form if proposal.form in proposal.forms else "guidance"
        accept.accept(accept.plan_accept(proposal, form, "project", plan.checkout.path))


def propose_discoveries(checkout: Checkout) -> list[ProposalView]:
    found = (
        propose_from_text.propose(draft, source)
        for draft, source in discover(checkout.path, checkout.repository)
    )
    return list(
        {proposal.sig: proposal for proposal in found if proposal.status == "open"}.values()
    )


def find_drift(
    checkout: Checkout, model: str = "", since: str | None = None
) -> tuple[list[tuple[Stale, str]], list[str]]:
    """In the working tree. Returns each finding with its proposal's sig, and any warning."""
    tree, folder = Tree(checkout.path), str(checkout.path)
    if since and git.resolve(folder, since) is None:
        raise AxError(f"git knows no commit or branch {since!r} here. Name one, such as main.")
    found = propose_corrections(
        tree, checkout.repository, Facts(tree, checkout.repository).stale(), "drift"
    )
    start = git.resolve(folder, since or "HEAD~1") or git.resolve(folder, "HEAD")
    if (model := model or config.model_in_use()) and start:
        lines = {stale.claim[:2] for stale, _ in found}
        try:
            more = [
                stale
                for stale in stale_by_meaning(tree, start, model, False)
                if stale.claim[:2] not in lines
            ]
        except ModelError as error:
            return found, [f"No claim was compared with the diff. {error}"]
        found += propose_corrections(tree, checkout.repository, more, "meaning")
    return found, []
