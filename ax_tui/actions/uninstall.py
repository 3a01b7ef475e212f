"""Take ax out of the clients. It needs none of ax's own files, so no damage can keep ax installed."""

import contextlib
from pathlib import Path

from msgspec import Struct

from ax_tui.actions import install
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.core import utf8
from ax_tui.core.errors import AxError
from ax_tui.core.paths import Client
from ax_tui.store import database
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit, content_of, resolved
from ax_tui.store.edits.splices import Splice, digest
from ax_tui.store.ledger import installations
from ax_tui.store.ledger.models import Installation


class _Remembered(Struct, frozen=True):
    """What the ledger knows of earlier installs, with which files go back byte for byte."""

    installations: dict[str, Installation] = {}
    splices: list[Splice] = []


class UninstallPlan(Struct, frozen=True):
    """`unreadable` says why each file that still has ax's hooks cannot be edited."""

    remembered: _Remembered
    files: list[Path] = []
    edits: list[Edit] = []
    notes: list[str] = []
    unreadable: list[str] = []


def plan_uninstall(checkout: Path | None, only: Client | None = None) -> UninstallPlan:
    plan = UninstallPlan(_remembered())
    clients, places = install.clients_meant(only), install.places_of(checkout)
    for client, path in install.hook_files(clients, places):
        try:
            _remove_hooks(plan, client, hooks.read_settings(client, path))
        except AxError as error:
            with contextlib.suppress(OSError):
                content = path.read_bytes()
                if hooks.LAUNCHER.encode() in content or not utf8.is_text(content):
                    plan.unreadable.append(str(error))
    for edits, notes in (
        install.skills(clients, places, remove=True),
        install.servers(clients, places, remove=True, history=plan.remembered.splices),
    ):
        plan.edits.extend(edits)
        plan.notes.extend(notes)
    return plan


def uninstall(plan: UninstallPlan) -> list[str]:
    """Returns the other settings files that still have ax's hooks. What ax has learned stays."""
    made = {folder for splice in plan.remembered.splices for folder in splice.new_folders}
    made |= {str(edit.path.parent) for edit in plan.edits if edit.path.name == "SKILL.md"}
    journal.apply_unrecorded(plan.edits, made)
    known, done = plan.remembered.installations, list(map(str, plan.files))
    if known:
        with contextlib.suppress(*database.EXPECTED):
            installations.remove(done)
    return [each for each in known if each not in done and Path(each).exists()]


def _remembered() -> _Remembered:
    try:
        database.open_store(with_graph=False)
        journal.recover()
        return _Remembered(installations.by_path(), journal.all_splices())
    except (*database.EXPECTED, ValueError):
        return _Remembered()


def _remove_hooks(plan: UninstallPlan, client: Client, settings: SettingsFile) -> None:
    own = list(hooks.registered(settings))
    plan.files.append(resolved(settings.path))
    if not own:
        return
    known = plan.remembered.installations.get(str(settings.path))
    plan.edits.append(_restored(settings, known) or settings.edit_to(hooks.without_hooks(settings)))
    plan.notes.extend(setup_of(client).notes_on_removal(settings, own))


def _restored(settings: SettingsFile, known: Installation | None) -> Edit | None:
    """Byte for byte, if nobody has touched the file since the install, or its backup."""
    if known is None or known.digest != digest(settings.content):
        return None
    if not known.backup:
        return Edit(settings.path, settings.content, None)
    original = content_of(Path(known.backup))
    if original is None or install.fingerprint(original) not in Path(known.backup).name:
        return None
    return Edit(settings.path, settings.content, original)
