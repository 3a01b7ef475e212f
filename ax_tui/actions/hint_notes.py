"""Say at accept when a client would not be given the lesson's hint, and what to do about it."""

from pathlib import Path

from ax_tui.actions.targets import Target
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.serving import served_clients
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Form
from ax_tui.core.next_steps import step
from ax_tui.core.paths import Client
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.lessons.learning.audience import only_client


def notes_on_hints(proposal: ProposalView, form: Form, target: Target) -> list[str]:
    """Beside another form the hint is an extra, so only hooks that reach nobody are worth a note."""
    is_an_extra = form != "hint"
    if is_an_extra and (not hooks.are_installed() or proposal.why_no_hint):
        return []
    only = only_client(proposal.lesson, proposal.draft)
    clients = [
        each for each in served_clients(target.checkout) if each in HOOKS and only in (None, each)
    ]
    notes = [
        f"{CLIENTS[client].title} gets no hint at the error {obstacle}."
        for client in clients
        if (obstacle := _obstacle(client, target.checkout))
    ]
    return [] if is_an_extra and len(notes) < len(clients) else notes


def _obstacle(client: Client, checkout: Path | None) -> str | None:
    setup, events = setup_of(client), set(HOOKS[client].result_events)
    places = [None, *(setup.hook_checkouts(checkout) if checkout else ())]
    try:
        files = [
            hooks.read_settings(client, hooks.settings_path(client, place)) for place in places
        ]
        ready = [file for file in files if events.isdisjoint(hooks.missing_events(file, client))]
        if not ready:
            return f"until you {step('install')}"
        if all(events.intersection(setup.skipped_events(file)) for file in ready):
            return "until you trust ax's hooks there"
        switches = list(setup.switches(checkout or Path.home(), checkout or Path.home()))
    except AxError:
        return "while its settings cannot be read: see `ax doctor`"
    file, setting, is_off = switches[-1] if switches else ("", "", False)
    return f"while `{setting}` is in {paths.tilde(file)}" if is_off else None
