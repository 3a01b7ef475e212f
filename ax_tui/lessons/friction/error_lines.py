"""Error lines that a diagnosis passes over, because a pipe or a commoner line hid them."""

from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.history.session import verifications
from ax_tui.history.session.diagnosis import QUOTED, Diagnosis, signature_of

MAX_LINES = 3
# The label opens the line, after at most a task's name or a place in a file. A test's name,
# a log line and a line of source code have something else there.
_LABELLED = lazy(
    r"(?m)^(?:[^\s:]\S{0,300} ?: {1,3})?(?: {0,2}| {4})"
    r"(?P<said>(?:(?:fatal|error|Error|ERROR)(?: [A-Z]{1,5}\d{3,5}|\[\w+\])?|[A-Z][\w.:]*(?:Error|Exception)): \S.{8,})"
)
# A table of results, in which dots lead from each name to how it came out.
_FAILED_ROW = lazy(r"(?m)^\w.{2,200}\.{4} ?(?i:failed)$")
# These only report that something above them went wrong, or that a test's result was not the expected one.
_SAYS_NOTHING = lazy(
    r"(?i)exit(?:ed)? (?:with |\()|exit (?:code|status)|could not compile|aborting due|(?:test|command|task) failed"
    r"|assert|expect\("
)


def other_error_lines(
    call: Event, commands: list[Command], diagnosis: Diagnosis | None
) -> Iterator[tuple[str, str, Command]]:
    """Each with its signature, and the command that most likely printed it."""
    if call.outcome not in ("ok", "failed"):
        return
    doers = [command for command in commands if not cmd.is_look_around(command)]
    only_logs = diagnosis is None and any(
        verifications.kind_of(command) == "tests" for command in doers
    )
    if not doers or only_logs or _shows_a_file(commands):  # Passing tests log errors on purpose.
        return
    found = _LABELLED.findall(call.output)
    if "...." in call.output:
        found += _FAILED_ROW.findall(call.output)
    is_told = diagnosis and diagnosis.symptom != "work"
    seen = {""}
    for line in found:
        signature = signature_of(QUOTED.sub("*", line.partition(" [/")[0]))
        is_known = diagnosis and is_told and (line[:80] in diagnosis.line or diagnosis.line in line)
        if not (signature in seen or is_known or _SAYS_NOTHING.search(line)):
            seen.add(signature)
            yield line[:300], signature, diagnosis.suspects[0] if diagnosis else doers[-1]
            if len(seen) > MAX_LINES:
                return


def _shows_a_file(commands: list[Command]) -> bool:
    """If so, any line of the output may be that file's."""
    feeders = ["", *(command.then for command in commands)]
    return any(
        cmd.shows_contents(each) and fed_by != "|"
        for each, fed_by in zip(commands, feeders, strict=False)
    )
