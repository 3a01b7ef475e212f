"""Install ax's hooks, skills and MCP server into the clients, and take them out again."""

import time
from pathlib import Path

from msgspec import Struct

from ax_tui.agents import hooks, mcp_registration
from ax_tui.agents.compiling import compile_rules
from ax_tui.agents.settings_file import SettingsFile
from ax_tui.agents.shipped_skills import skill_edits
from ax_tui.agents.trust import TRUST_STEP
from ax_tui.core import config, paths
from ax_tui.core.config import RetroMode
from ax_tui.core.errors import AxError
from ax_tui.core.paths import Client
from ax_tui.edits import journal
from ax_tui.edits.edit import Edit, content_of
from ax_tui.edits.splices import digest
from ax_tui.rules.places import Place
from ax_tui.store.ledger import Installation


class InstallPlan(Struct, frozen=True):
    """`files` are all the settings concerned, whether or not they need an edit."""

    files: dict[Client, SettingsFile] = {}
    edits: list[Edit] = []
    notes: list[str] = []


def retro_modes() -> dict[RetroMode, str]:
    """Each choice with its cost, in the order offered."""
    limits = config.load().models
    return {
        "agent": (
            "After a session with real work, your agent writes it in the background. This spends your "
            f"plan or API credit: at most {limits.daily_calls} calls and "
            f"{limits.daily_input_tokens:,} input tokens a day."
        ),
        "inline": "The agent is asked in the conversation, once a session. It costs one short reply, which you see.",
        "derived": "ax derives it from the transcript. No model, and no cost.",
    }


def has_chosen_a_retro_mode() -> bool:
    config.load()
    return "mode" in config.stored().get("retros", {})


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
    plan = InstallPlan(_settings(checkout, only))
    for client, settings in plan.files.items():
        if (values := hooks.with_hooks(settings, client)) != settings.values:
            plan.edits.append(settings.edit_to(values))
    _add_skills(plan, checkout, remove=False)
    _add_server(plan, checkout, remove=not with_mcp)
    if checkout:
        own = [
            str(hooks.settings_path(each, checkout).relative_to(checkout)) for each in plan.files
        ]
        names = ", ".join(own + [".codex/config.toml"] * (with_mcp and "codex" in plan.files))
        plan.notes.append(
            f"These name files on this machine, so keep {names} and ax's skills out of git."
        )
    return plan


def install(plan: InstallPlan, mode: RetroMode | None) -> list[str]:
    """Returns what the user should know or do next."""
    config.load()
    hooks.write_launcher()
    afters = {edit.path: edit.after for edit in plan.edits}
    backups = {s.path: _back_up(client, s) for client, s in plan.files.items() if s.path in afters}
    with journal.applying(plan.edits, keep=False):
        for client, settings in plan.files.items():
            known = Installation.get_or_none(Installation.path == str(settings.path))
            if known and settings.path not in afters:
                continue
            # Only a file that had none of ax's hooks is one to go back to.
            is_first = settings.path in afters and not any(hooks.registered(settings))
            written = digest(afters[settings.path]) if is_first else ""
            backup = backups.get(settings.path)
            Installation.delete().where(Installation.path == str(settings.path)).execute()
            Installation.create(
                path=str(settings.path),
                client=client,
                backup=backup and str(backup),
                digest=written,
            )
    if mode:
        config.set_value("retros.mode", mode)
    compile_rules()
    saved = [f"Backed up to {paths.tilde(each)}." for each in backups.values() if each]
    return saved + ([TRUST_STEP] if "codex" in plan.files else [])


def plan_uninstall(checkout: Path | None, only: Client | None = None) -> InstallPlan:
    plan = InstallPlan(_settings(checkout, only))
    for client, settings in plan.files.items():
        own = list(hooks.registered(settings))
        if not own:
            continue
        plan.edits.append(_restored(settings) or settings.edit_to(hooks.without_hooks(settings)))
        if client == "codex" and any(
            each.group_index + 1 < len(settings.values["hooks"][each.event]) for each in own
        ):
            plan.notes.append(
                "The hooks after ax's move up, so Codex will ask you to trust them again."
            )
    _add_skills(plan, checkout, remove=True)
    _add_server(plan, checkout, remove=True)
    return plan


def _add_skills(plan: InstallPlan, checkout: Path | None, remove: bool) -> None:
    edits, notes = skill_edits(checkout, list(plan.files), remove)
    plan.edits.extend(edits)
    plan.notes.extend(notes)


def _add_server(plan: InstallPlan, checkout: Path | None, remove: bool) -> None:
    for client in plan.files:
        try:
            plan.edits.extend(filter(None, [mcp_registration.edit_for(client, checkout, remove)]))
        except AxError as error:
            plan.notes.append(
                f"The MCP server is left as it is for {paths.CLIENT_NAMES[client]}. {error}"
            )


def uninstall(plan: InstallPlan) -> list[str]:
    """Returns the other settings files that still have ax's hooks. What ax has learned stays."""
    with journal.applying(plan.edits, keep=False):
        Installation.delete().where(
            Installation.path << [str(s.path) for s in plan.files.values()]
        ).execute()
    return [each.path for each in Installation.select() if Path(each.path).exists()]


def _settings(checkout: Path | None, only: Client | None) -> dict[Client, SettingsFile]:
    journal.recover()
    clients = [each for each in paths.clients_or_error() if only in (None, each)]
    if not clients:
        raise AxError(f"Found no folder for {only}. Run it once, or leave out --client.")
    try:
        return {each: SettingsFile.read(hooks.settings_path(each, checkout)) for each in clients}
    except AxError as error:
        raise (
            AxError(f"{error} With --client, the other client can go ahead.")
            if clients[1:]
            else error
        ) from None


def _back_up(client: Client, settings: SettingsFile) -> Path | None:
    if settings.content is None:
        return None
    name = f"{client}-{time.strftime('%Y%m%d-%H%M%S')}-{(digest(settings.content) or '')[:8]}-{settings.path.name}"
    backup = paths.data_folder() / "backups" / name
    paths.make_private(backup.parent)
    paths.write_private(backup, settings.content)
    return backup


def _restored(settings: SettingsFile) -> Edit | None:
    """Byte for byte, if nobody has touched the file since the install."""
    known = Installation.get_or_none(Installation.path == str(settings.path))
    if known is None or known.digest != digest(settings.content):
        return None
    original = content_of(Path(known.backup)) if known.backup else None
    return (
        None
        if known.backup and original is None
        else Edit(settings.path, settings.content, original)
    )
