"""A moment of a session in a few lines, with what led to it and what came of it."""

from itertools import takewhile

from ax_tui.core import times
from ax_tui.core.events import Event
from ax_tui.core.findings import Witnessed
from ax_tui.core.publishing import without_homes
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.text import clip, one_line, reference
from ax_tui.history.session.diagnosis import diagnose
from ax_tui.store.graph import events
from ax_tui.store.graph.events import Window

CALLS_AFTER_AN_ERROR = 3
MAX_RUN = 14
MAX_GO_AHEAD = 20


def label(window: Window, is_new: bool = False) -> str:
    ref = reference(window.event.session, window.turn)
    return f"[{ref}] {times.local_date(window.event.at)}{' NEW' * is_new}"


def shortened(text: str, folder: str, limit: int) -> str:
    """On one line. A long text keeps its end too, which is where a flag or a rule often is."""
    text = without_homes(
        text.replace(f"cd {folder} && ", "").replace(f"{folder}/", "") if len(folder) > 1 else text
    )
    text = one_line(" ⏎ ".join(filter(str.strip, text.splitlines())), len(text) * 3 + 1)
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"


def error_episode(seen: Witnessed, is_new: bool, is_elsewhere: bool) -> str:
    friction = seen.friction
    if friction.failure is None or (window := events.window(friction.event, 0, 24)) is None:
        return ""
    folder, lines = window.folder, friction.failure.line
    said = [
        f"- {label(window, is_new)}{' (another project)' * is_elsewhere}: {_call(window.event, folder, 450)}"
    ]
    said.append(f"  error: {shortened(_with_next_line(lines, window.event.output), folder, 330)}")
    until_the_user = list(takewhile(lambda event: event.kind != "prompt", window.after))
    if remark := next((event for event in until_the_user[:3] if event.kind == "reply"), None):
        said.append(f"  agent: {shortened(remark.text, folder, 240)}")
    calls = _telling_calls(until_the_user, window.event)
    said += [f"  then: {_call(call, folder, 300)} → {_result(call, folder)}" for call in calls]
    if friction.remedy:
        said.append(f"  in the end: {without_homes(friction.remedy)}")
    answer = next((event for event in window.after[:8] if event.kind == "prompt"), None)
    if answer and answer.is_typed and not is_elsewhere:
        said.append(f"  user: {shortened(answer.text, folder, 240)}")
    return "\n".join(said)


def remarks_after(window: Window) -> list[str]:
    until_the_user = takewhile(lambda event: event.kind != "prompt", window.after)
    return [
        shortened(event.text, window.folder, 200)
        for event in until_the_user
        if event.kind == "reply"
    ]


def _with_next_line(line: str, output: str) -> str:
    """The line after an error often gives the reason or the remedy."""
    rest = output.partition(line)[2].split("\n")[1:] if line else []
    return "\n".join([line, *[clip(each.strip(), 140) for each in rest if each.strip()][:1]])


def _telling_calls(later: list[Event], failed: Event) -> list[Event]:
    """The next few, in order. Those that try the same program again go before mere looking."""
    calls = [event for event in later if event.kind == "call" and event.tool != "other"][:10]
    programs = {
        cmd.program(command) for command in _commands(failed) if not cmd.is_text_tool(command)
    }

    def dullness(call: Event) -> int:
        if call is calls[0] or any(
            program in call.text for program in programs if call.tool == "shell"
        ):
            return 0
        if call.name == failed.name != "" and call.text == failed.text:
            return 0
        return 2 if _only_looks(call) else 1

    chosen = sorted(calls, key=dullness)[:CALLS_AFTER_AN_ERROR]
    return [call for call in calls if call in chosen]


def _commands(call: Event) -> list[shell.Command]:
    return shell.parse(call.text) if call.tool == "shell" else []


def _only_looks(call: Event) -> bool:
    is_viewing = call.tool == "shell" and all(map(cmd.is_text_tool, _commands(call)))
    return is_viewing or call.tool in ("read", "search", "other")


def _call(call: Event, folder: str, limit: int) -> str:
    if call.tool == "shell":
        return (
            f"$ {shortened(call.text, folder, limit)}"
            + " (outside the sandbox)" * call.is_escalated
        )
    given = [f"{name}={value!r}" for name, value in (call.arguments or {}).items() if value]
    shown = given if call.outcome != "ok" or call.tool == "mcp" else []
    return shortened(
        " ".join([call.name, call.text, *(clip(each, 90) for each in shown)]), folder, limit
    )


def _result(call: Event, folder: str) -> str:
    diagnosis = diagnose(call, _commands(call)) if call.output or call.outcome == "failed" else None
    if call.outcome == "ok" and diagnosis is None:
        return "ok"
    line = diagnosis.line if diagnosis else call.output.strip().partition("\n")[0]
    outcome = "failed" if call.outcome == "ok" else call.outcome
    return (
        f"{outcome}: {shortened(line, folder, 110)}" if line and outcome != "rejected" else outcome
    )


def what_came_before(window: Window, limit: int) -> str:
    """What the agent had just done, without which a "no" means nothing."""
    turn = list(takewhile(lambda event: event.kind != "prompt", reversed(window.before)))
    call = next(
        (
            event
            for event in turn
            if event.kind == "call" and (event.outcome == "rejected" or not _only_looks(event))
        ),
        None,
    )
    parts = []
    if call:
        parts.append(
            _call(call, window.folder, limit) + " (rejected)" * (call.outcome == "rejected")
        )
    if turn and turn[0].kind == "interrupt" and not (call and call.outcome == "rejected"):
        parts.append("(interrupted)")
    elif turn and turn[0].kind == "reply":
        parts.append(f"said “{shortened(turn[0].text, window.folder, limit)}”")
    return ", ".join(parts)


def what_came_after(window: Window, calls: int, limit: int, go_aheads: int = 0) -> list[str]:
    """The work that answered a message, without the looking around. It goes on past some `go_aheads`."""
    done = []
    for event in window.after:
        if event.kind == "prompt":
            if (
                (go_aheads := go_aheads - 1) < 0
                or len(event.text) > MAX_GO_AHEAD
                or not event.is_typed
            ):
                break
            done.append(f"(it stopped, and the user said “{shortened(event.text, '', limit)}”)")
        elif event.kind == "call" and (not _only_looks(event) or event.text.endswith(".md")):
            failed = "" if _result(event, "") == "ok" else " (failed)"
            done.append(_call(event, window.folder, limit) + failed)
    done = list(dict.fromkeys(done))
    half = calls // 2
    return done if len(done) <= calls else [*done[: calls - half], "…", *done[len(done) - half :]]


def run_after(seen: Witnessed) -> tuple[str, list[str]]:
    """A request's label, and the whole of the work that it led to."""
    window = events.window(seen.friction.event, 0, 200)
    return (label(window), what_came_after(window, MAX_RUN, 220, 2)) if window else ("", [])
