"""Judge each hook in the clients' settings by what history shows of it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.hooks import Registered
from ax_tui.core import paths
from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.clients import HOOKS
from ax_tui.core.errors import AxError
from ax_tui.core.events import Event
from ax_tui.core.paths import Client
from ax_tui.core.redaction import clean
from ax_tui.core.shell import parser as shell
from ax_tui.core.text import count, one_line
from ax_tui.fixes.delivery.priming import priming_for
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN
from ax_tui.knowledge.evidence import cite
from ax_tui.knowledge.project.audit import MAX_EVIDENCE, Audited, History

_VARIABLES = "|".join(name for each in HOOKS.values() for name in each.project_variables)
_PROJECT = re.compile(rf"\$\{{?(?:{_VARIABLES})\}}?")
_INTERPRETERS = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby")


def audit_hooks(history: History) -> Iterator[Audited]:
    for client, file in _settings_files(history.scope.checkout):
        try:
            found = list(hooks.every_hook(hooks.read_settings(client, file)))
        except AxError as error:
            yield Audited("hook", str(file), None, "All of its hooks", 0, "broken", str(error))
            continue
        own = [hook for hook in found if hooks.is_own(hook.hook)]
        if own:
            yield _own(file, client, history)
        yield from (_judged(hook, file, client, history) for hook in found if hook not in own)


def _settings_files(checkout: str | None) -> list[tuple[Client, Path]]:
    places = [None, Path(checkout)] if checkout else [None]
    files = [(client, hooks.settings_path(client, place)) for client in HOOKS for place in places]
    if checkout:
        files += [
            (client, Path(checkout, name))
            for client in HOOKS
            for name in HOOKS[client].other_project_files
        ]
    return list(dict.fromkeys(files))


def _calls(history: History, client: Client) -> list[tuple[str, Event]]:
    return [
        (w.family, call)
        for w in history.witnesses
        if w.client == client
        for call in w.timeline.calls
    ]


def _with_stops(blank: Audited, stops: list[tuple[str, Event]]) -> Audited:
    sessions = len({family for family, _ in stops})
    return replace(
        blank,
        status="followed",
        detail=f"It stopped {count(len(stops), 'call')} in {count(sessions, 'session')}.",
        sessions=sessions,
        evidence=list(filter(None, (cite(call.key) for _, call in stops[:MAX_EVIDENCE]))),
    )


def _own(file: Path, client: Client, history: History) -> Audited:
    told = priming_for(Path(history.scope.checkout or Path.home()), client).text
    detail = "They leave no trace in a transcript. `ax doctor` shows when each last fired."
    tokens = len(told) // CHARACTERS_PER_TOKEN
    blank = Audited("hook", str(file), None, "ax's own hooks", tokens, "not_checkable", detail)
    stops = [
        call
        for call in _calls(history, client)
        if call[1].outcome == "denied" and GUARD_MARK in call[1].output
    ]
    return _with_stops(blank, stops) if stops else blank


def _judged(hook: Registered, file: Path, client: Client, history: History) -> Audited:
    command, prompt = hooks.command_of(hook.hook), str(hook.hook.get("prompt") or "")
    does = command or prompt or str(hook.hook.get("url") or "")
    text = clean(f"{hook.event}{f' ({hook.matcher})' if hook.matcher else ''}: {does[:2_000]}")
    detail = "Transcripts do not show what it did, or any context that it added."
    blank = Audited("hook", str(file), None, one_line(text), 0, "not_checkable", detail)
    script = _script_of(command, history.scope.checkout)
    if script and not os.path.exists(script):
        return replace(blank, status="broken", detail=f"{paths.tilde(script)} does not exist.")
    if "tool" not in hook.event.lower():
        return blank
    matched = [call for call in _calls(history, client) if _matches(hook.matcher, call[1], client)]
    if not matched:
        return replace(blank, status="never_relevant", detail="No call matched it.")
    name = os.path.basename(script) if script else command
    if stops := [
        each for each in matched if name and each[1].outcome == "denied" and name in each[1].output
    ]:
        return _with_stops(blank, stops)
    sessions = len({family for family, _ in matched})
    return replace(
        blank, sessions=sessions, detail=f"It matches {count(len(matched), 'call')}. {detail}"
    )


def _script_of(command: str, checkout: str | None) -> str | None:
    """The file that it starts, where that is plain to see."""
    commands = shell.parse(command)
    argv = commands[0].argv if len(commands) == 1 else [""]
    word = argv[1] if _INTERPRETERS.fullmatch(argv[0]) and argv[1:] else argv[0]
    word = _PROJECT.sub(lambda _: checkout or "$", word).replace("$HOME", "~")
    path = os.path.expanduser(word)
    if "/" not in path or "$" in path or not (checkout or os.path.isabs(path)):
        return None
    return os.path.join(checkout or "", path)


def _matches(matcher: object, call: Event, client: Client) -> bool:
    names = (call.name, *(name for tool, name in HOOKS[client].tool_aliases if tool == call.tool))
    try:
        return matcher in (None, "", "*") or any(re.fullmatch(str(matcher), name) for name in names)
    except re.error:
        return matcher in names
