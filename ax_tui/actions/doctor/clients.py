"""Each client's transcripts, hooks and MCP server."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ax_tui.actions import client_limits
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.clients.transcripts.files import Transcript
from ax_tui.clients.transcripts.folders import roots
from ax_tui.clients.transcripts.stores import every_transcript
from ax_tui.core import clock, paths, times
from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.errors import AxError
from ax_tui.core.paths import Client
from ax_tui.core.places import Place
from ax_tui.core.probe import Probe
from ax_tui.core.text import count, series
from ax_tui.store.edits.edit import resolved


def examine_client(client: Client) -> Iterator[Probe]:
    errors: dict[str, OSError] = {}
    profile = [(client, paths.client_folder(client))]
    transcripts = every_transcript(profile, errors.__setitem__)
    problems = [*errors] + [
        each.path for each in transcripts if not (each.store or os.access(each.path, os.R_OK))
    ]
    own = paths.client_folder(client)
    outside = [root for _, root in roots(profile) if not root.is_relative_to(own) and root.exists()]
    folders = series([paths.tilde(folder) for folder in (own, *outside)])
    where = f"{count(len(transcripts), 'transcript')} in {folders}."
    fix = f"Make {paths.tilde(problems[0])} readable ({len(problems)} in all)." if problems else ""
    if problems and (error := errors.get(problems[0])) and not error.errno:
        fix = f"Cannot read {paths.tilde(problems[0])}: {error.strerror}."
    yield Probe(f"{client} transcripts", where, fix)
    if client not in HOOKS:
        yield Probe(f"{client} hooks", " ".join(client_limits.without_hooks([client])))
        return
    try:
        files = [hooks.read_settings(client, path) for path in _settings_paths(client)]
        installed = [settings for settings in files if any(hooks.registered(settings))]
        yield _registration(client, installed)
        if installed:
            yield from _server(
                client, None if installed[0] is files[0] else Path(Place(os.getcwd()).root)
            )
            yield from setup_of(client).hook_probes(installed)
            yield _firing(
                client, installed[0].path, transcripts if installed[0] is files[0] else []
            )
        yield from setup_of(client).settings_probes(files[0], bool(installed))
    except AxError as error:
        yield Probe(f"{client} hooks", str(error), "Fix that file, then run `ax install`.", True)


def has_hooks(client: Client) -> bool:
    with contextlib.suppress(AxError):  # `examine_client` reports it.
        return any(
            any(hooks.registered(hooks.read_settings(client, path)))
            for path in _settings_paths(client)
        )
    return False


def _settings_paths(client: Client) -> list[Path]:
    """Those that the client reads here, the user's first."""
    here = Place(os.getcwd())
    own = setup_of(client).hook_checkouts(Path(here.root)) if here.git_folder else []
    checkouts = [None, *own] if client in HOOKS else []
    return list(dict.fromkeys(hooks.settings_path(client, checkout) for checkout in checkouts))


def _registration(client: Client, installed: list[SettingsFile]) -> Probe:
    name = f"{client} hooks"
    if not installed:
        return Probe(
            name, "Not installed, so sessions get no lessons, hints or guards.", "Run `ax install`."
        )
    switches = list(setup_of(client).switches(Path(Place(os.getcwd()).root), Path.cwd()))
    file, setting, is_off = switches[-1] if switches else ("", "", False)
    if is_off:
        detail = f"They are switched off by `{setting}` in {paths.tilde(file)}."
        return Probe(name, detail, "Remove that setting.")
    for settings in installed:
        launchers = (hooks.launcher_of(hook.hook) for hook in hooks.registered(settings))
        own = resolved(hooks.launcher_path())
        if other := next(
            (launcher for launcher in launchers if launcher and resolved(Path(launcher)) != own),
            None,
        ):
            detail = (
                f"Those in {paths.tilde(settings.path)} belong to another copy of ax, "
                f"whose folder is {paths.tilde(Path(other).parent)}."
            )
            return Probe(
                name, detail, "Run `ax install` to take them over, or set AX_HOME to that."
            )
    for settings in installed:
        missing = hooks.missing_events(settings, client)
        if missing and set(missing) <= set(HOOKS[client].result_events):
            detail = (
                f"{paths.tilde(settings.path)} lacks {series(missing)}, "
                "so sessions get no hint at an error."
            )
            return Probe(name, detail, "Run `ax install` again.")
        if hooks.with_hooks(settings, client) != settings.values:
            detail = f"Some in {paths.tilde(settings.path)} are missing or out of date."
            return Probe(name, detail, "Run `ax install` again.")
    return Probe(
        name, f"Registered in {series([paths.tilde(settings.path) for settings in installed])}."
    )


def _server(client: Client, checkout: Path | None) -> Iterator[Probe]:
    setup = setup_of(client)
    if (file := setup.server_file(checkout)) is None:
        return
    name, where = f"{client} mcp", paths.tilde(file)
    if setup.server_edit(checkout, remove=False) is None:
        yield Probe(name, f"Registered in {where}.")
    elif setup.server_edit(checkout, remove=True) is None:
        yield Probe(name, "Not registered. `ax install` adds it.")
    else:
        yield Probe(name, f"{where} starts another copy of ax.", "Run `ax install` again.")


def _firing(client: Client, settings: Path, transcripts: list[Transcript]) -> Probe:
    stamps = {
        event: paths.data_folder() / "fired" / f"{client}-{event}"
        for event in hooks.definitions(client)
    }
    fired = {event: path.stat().st_mtime for event, path in stamps.items() if path.exists()}
    detail = ", ".join(
        f"{event} {times.local(fired[event]) if event in fired else 'never'}" for event in stamps
    )
    last_sign = max([settings.stat().st_mtime, *fired.values()])
    is_quiet = bool(transcripts) and transcripts[0].modified_ns / 1e9 > last_sign + clock.DAY
    fix = f"{CLIENTS[client].title} has run since, with no hook firing. Restart it, and run `ax install`."
    return Probe(f"{client} last fired", f"{detail}.", fix if is_quiet else "")
