"""How each tool, and each shell command, fared in one session."""

from collections.abc import Iterable

from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import partial_runs
from ax_tui.core.shell.bypass import bypasses, destroys
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import one_line
from ax_tui.history.session import verifications
from ax_tui.history.session.timeline import Timeline


class ToolUse(Struct):
    """`kind` is `tool`, a kind of check, or `command`. A misused call never got as far as its job."""

    name: str
    kind: str
    worked: int = 0
    failed: int = 0
    misused: int = 0
    example: str = ""
    folder: str = ""
    failure: int | None = None
    error: str = ""

    def fail(self, call: Event, error: str) -> None:
        self.failed += 1
        self.failure, self.error = call.key, one_line(error, 160)


def tool_uses(timeline: Timeline) -> list[ToolUse]:
    uses: dict[str, ToolUse] = {}
    for call in timeline.calls:
        if call.outcome not in ("ok", "failed"):
            continue
        if call.tool != "shell":
            use = uses.get(call.name) or uses.setdefault(call.name, ToolUse(call.name, "tool"))
            if call.outcome == "ok":
                use.worked += 1
            else:
                use.fail(call, call.output.partition("\n")[0])
        for command in filter(cmd.is_a_step, timeline.commands(call)):
            if (passed := verifications.passed(timeline, call, command)) is not None:
                name = one_line(" ".join(cmd.head(command)).removeprefix(timeline.cwd + "/"), 80)
                if name not in uses:
                    uses[name] = ToolUse(name, verifications.check_kind(command) or "command")
                _count(uses[name], timeline, call, command, passed)
    return list(uses.values())


def added_up(uses: Iterable[ToolUse]) -> list[ToolUse]:
    """One for each name, with the shortest example and the last failure."""
    totals: dict[str, ToolUse] = {}
    for use in uses:
        if total := totals.get(use.name):
            best = use if use.example and not 0 < len(total.example) <= len(use.example) else total
            last = use if use.failed else total
            counts = (
                total.worked + use.worked,
                total.failed + use.failed,
                total.misused + use.misused,
            )
            totals[use.name] = ToolUse(
                use.name, total.kind, *counts, best.example, best.folder, last.failure, last.error
            )
        else:
            totals[use.name] = use
    return list(totals.values())


def _count(use: ToolUse, timeline: Timeline, call: Event, command: Command, passed: bool) -> None:
    if not passed and (diagnosis := timeline.diagnosis(call)):
        use.fail(call, diagnosis.line)
        use.misused += diagnosis.symptom in ("missing_program", "bad_subcommand")
        return
    use.worked += 1
    if use.kind == "command":
        whole, example = command, use.name
    else:
        whole = partial_runs.in_full(
            command,
            needs_files=use.kind in ("format", "lint", "types") and "run" not in use.name.split(),
        )
        example = "" if partial_runs.runs_nothing(command) else cmd.shown(whole, timeline.cwd, 160)
    is_shorter = bool(example) and (not use.example or len(example) < len(use.example))
    if is_shorter and "…" not in example and not (bypasses(whole) or destroys(whole)):
        use.example = example
        use.folder = timeline.in_project(command.folder or ".", call.cwd) or ""
