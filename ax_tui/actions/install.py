"""Install ax's hooks, skills and MCP server into the clients."""

import time
from itertools import product
from pathlib import Path

from msgspec import Struct

from ax_tui.actions import client_limits
from ax_tui.clients.setup import hooks, worktrees
from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.clients.setup.shipped_skills import skill_edits
from ax_tui.core import config, paths
from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.config import RetroMode
from ax_tui.core.errors import AxError
from ax_tui.core.next_steps import step
from ax_tui.core.paths import Client
from ax_tui.core.places import Place
from ax_tui.fixes.delivery.hook_files import compile_hook_files
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit, resolved
from ax_tui.store.edits.splices import Splice, digest
from ax_tui.store.ledger import installations


class InstallPlan(Struct, frozen=True):
    """`files` are all the settings concerned, whether or not they need an edit."""

    files: list[tuple[Client, SettingsFile]] = []
    edits: list[Edit] = []
    notes: list[str] = []
    clients: list[Client] = []


def retro_modes() -> dict[RetroMode, str]:
    """Each choice with its cost, in the order offered."""
    limits = config.load().models
    return {
        "agent": (
            "Recommended. After a session with real work, your agent writes it in the background. This spends your "
            f"plan or API credit: at most {limits.daily_calls} calls and "
            f"{limits.daily_input_tokens:,} input tokens a day."
        ),
        "inline": "The agent is asked in the conversation, once a session. It costs one short reply, which you see.",
        "derived": "ax derives it from the transcript. No model, and no cost.",
    }


def has_chosen_a_retro_mode() -> bool:
    config.load()
    return "mode" in config.stored().get("retros", {})


def retro_mode_by_default() -> RetroMode:
    """What Enter picks. Only an explicit choice may turn on a mode that spends."""
    return config.load().retros.mode


def project_at(folder: Path) -> Path:
    place = Place(str(folder))
    if not (folder.is_dir() and place.git_folder):
        raise AxError(
            f"{folder} is not in a git checkout. Run this in one, or name one with --repo DIR."
        )
    return Path(place.root)


def plan_install(
    checkout: Path | None, only: Client | None = None, with_mcp: bool = True
) -> InstallPlan:
    journal.recover()
    clients, places = clients_meant(only), places_of(checkout)
    plan = InstallPlan(_settings(clients, places), clients=clients)
    for client, settings in plan.files:
        if (values := hooks.with_hooks(settings, client)) != settings.values:
            plan.edits.append(settings.edit_to(values))
    for edits, notes in (
        skills(clients, places, remove=False),
        servers(clients, places, remove=not with_mcp, history=journal.all_splices()),
    ):
        plan.edits.extend(edits)
        plan.notes.extend(notes)
    if checkout:
        own = [hooks.settings_path(client, checkout) for client in clients if client in HOOKS]
        own += filter(
            None, (_project_server_file(client, checkout) for client in clients if with_mcp)
        )
        names = ", ".join(str(file.relative_to(checkout)) for file in dict.fromkeys(own))
        local = f"{names} and ax's skills" if names else "ax's skills"
        plan.notes.append(f"These name files on this machine, so keep {local} out of git.")
    return plan


def install(plan: InstallPlan, mode: RetroMode | None) -> list[str]:
    """Returns what the user should know or do next."""
    config.load()
    hooks.write_launcher()
    afters = {edit.path: edit.after for edit in plan.edits}
    backups = {s.path: _back_up(client, s) for client, s in plan.files if s.path in afters}
    with journal.applying(plan.edits, keep=False):
        for client, settings in plan.files:
            if str(settings.path) in installations.by_path() and settings.path not in afters:
                continue
            # Only a file that had none of ax's hooks is one to go back to.
            is_first = settings.path in afters and not any(hooks.registered(settings))
            written = digest(afters[settings.path]) if is_first else ""
            backup = backups.get(settings.path)
            installations.save(
                str(settings.path), client, str(backup) if backup else None, written or ""
            )
    if mode:
        config.set_value("retros.mode", mode)
    compile_hook_files()
    saved = [f"Backed up to {paths.tilde(path)}." for path in backups.values() if path]
    return [
        *saved,
        *client_limits.without_hooks(plan.clients),
        *client_limits.without_a_writer(plan.clients),
        *(step for client in dict(plan.files) for step in setup_of(client).steps_after_install),
    ]


def clients_meant(only: Client | None) -> list[Client]:
    clients = [each for each in paths.clients_or_error() if only in (None, each)]
    if not clients:
        raise AxError(f"Found no folder for {only}. Run it once, or leave out --client.")
    return clients


def places_of(checkout: Path | None) -> list[Path | None]:
    """In a worktree the clients take some settings from the main checkout, so both get them."""
    return (
        list(dict.fromkeys([worktrees.main_checkout(checkout), checkout])) if checkout else [None]
    )


def hook_files(clients: list[Client], places: list[Path | None]) -> list[tuple[Client, Path]]:
    found = (
        (client, resolved(hooks.settings_path(client, place)))
        for place in places
        for client in clients
        if client in HOOKS
    )
    return list(dict.fromkeys(found))


def skills(
    clients: list[Client], places: list[Path | None], remove: bool
) -> tuple[list[Edit], list[str]]:
    found = [skill_edits(place, clients, remove) for place in places]
    edits = dict.fromkeys(edit for edits, _ in found for edit in edits)
    return list(edits), [note for _, notes in found for note in notes]


def servers(
    clients: list[Client], places: list[Path | None], remove: bool, history: list[Splice]
) -> tuple[list[Edit], list[str]]:
    edits, notes = {}, []
    for client, place in product(clients, places):
        try:
            if edit := setup_of(client).server_edit(place, remove, history):
                edits[edit.path] = edit
        except AxError as error:
            notes.append(f"The MCP server is left as it is for {CLIENTS[client].title}. {error}")
    return list(edits.values()), list(dict.fromkeys(notes))


def fingerprint(content: bytes) -> str:
    """Part of a backup's name."""
    return (digest(content) or "")[:8]


def _project_server_file(client: Client, checkout: Path) -> Path | None:
    """None where a project's servers are kept in the user's file."""
    file_for = setup_of(client).server_file
    return None if file_for(checkout) == file_for(None) else file_for(checkout)


def _settings(
    clients: list[Client], places: list[Path | None]
) -> list[tuple[Client, SettingsFile]]:
    try:
        return [
            (each, hooks.read_settings(each, path)) for each, path in hook_files(clients, places)
        ]
    except AxError as error:
        raise (
            AxError(f"{error} {step('install_one', leads=True)}.") if clients[1:] else error
        ) from None


def _back_up(client: Client, settings: SettingsFile) -> Path | None:
    if settings.content is None:
        return None
    name = f"{client}-{time.strftime('%Y%m%d-%H%M%S')}-{fingerprint(settings.content)}-{settings.path.name}"
    backup = paths.data_folder() / "backups" / name
    paths.make_private(backup.parent)
    paths.write_private(backup, settings.content)
    return backup
