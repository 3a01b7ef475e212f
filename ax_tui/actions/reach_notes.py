"""Say at accept which agents a fix cannot reach, and which get it twice."""

from pathlib import Path

from ax_tui.actions.targets import Target
from ax_tui.clients.setup import placement
from ax_tui.clients.setup.serving import served_clients
from ax_tui.clients.setup.skill_places import lists_one_of
from ax_tui.core.clients import CLIENTS, HOOKS, titles
from ax_tui.core.findings import Form
from ax_tui.core.paths import Client
from ax_tui.fixes.proposals.artifacts import guidance_mark
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.edits.edit import Edit


def notes_on_reach(
    proposal: ProposalView, form: Form, target: Target, edits: list[Edit], trial: bool
) -> list[str]:
    only = only_client(proposal.lesson, proposal.draft)
    clients = [each for each in served_clients(target.checkout) if only in (None, each)]
    if trial or form in ("hook", "hint"):
        what = "trial" if trial else "guard" if form == "hook" else "hint"
        return _about_hooks(what, [client for client in clients if client not in HOOKS])
    if form == "skill":
        return _about_a_skill(target.checkout, clients, edits) if edits else []
    mark = guidance_mark(proposal.lesson)
    return [
        f"{CLIENTS[client].title} gets this twice, as it also loads what another agent needs."
        for client in clients
        if not CLIENTS[client].is_assumed
        and placement.copies(target.checkout, client, edits, mark) > 1
    ]


def _about_hooks(what: str, without: list[Client]) -> list[str]:
    if not without:
        return []
    return [
        f"A {what} cannot reach {titles('or', without)}, where ax has no hooks, "
        "so those sessions will not count. Guidance or a skill can reach them."
    ]


def _about_a_skill(checkout: Path | None, clients: list[Client], edits: list[Edit]) -> list[str]:
    files, notes = [edit.path for edit in edits], []
    for client in clients:
        record = CLIENTS[client]
        if not lists_one_of(files, checkout, client):
            notes += [f"{record.title} does not get this skill."] * (client not in HOOKS)
        elif checkout and record.skills.need_trust:
            notes.append(
                f"{record.title} lists a project's skills only once you trust the project."
            )
    return notes
