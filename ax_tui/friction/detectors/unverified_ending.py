"""A session that changed code, and ended without running any check on it."""

from collections import Counter
from collections.abc import Iterator

from ax_tui.core.files import is_code
from ax_tui.core.findings import Draft, Friction, Witnessed, witnesses
from ax_tui.core.text import code, count, series
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import slug
from ax_tui.rules.shell import Command
from ax_tui.store import activity
from ax_tui.store.database import graph

NAME = "unverified_ending"
MIN_WITNESSES = 3
# Below this share of the sessions that edit, it is the odd trivial change and not a habit.
MIN_SHARE = 0.25


def detect(timeline: Timeline) -> Iterator[Friction]:
    """A sub-agent's work is its parent's to check, and a session in mid-turn has not ended."""
    edits = {call.key: path for call, path in timeline.edits if is_code(path)}
    if timeline.role or not edits or timeline.events[-1].kind == "call":
        return
    unchecked = []
    for call in reversed(timeline.calls):
        if call.key in edits:
            unchecked.append(call)
        elif call.tool == "agent" or any(map(_tries_the_code, timeline.commands(call))):
            break
    if unchecked:
        files = list(dict.fromkeys(edits[each.key] for each in unchecked))
        yield Friction(
            NAME,
            f"unverified:{timeline.repository}" if timeline.repository else "",
            unchecked[0].key,
            unchecked[0].at,
            f"It ended with no check after editing {series([code(each) for each in files], 2)}",
            wasted_calls=0,
            detail={"files": files[:10]},
            is_told=False,
        )


def _tries_the_code(command: Command) -> bool:
    """A check, or anything else that may run the code. Version control and looking do not."""
    is_bookkeeping = not {"git", "gh"}.isdisjoint(command.argv[:2])
    is_plumbing = cmd.program(command) in ("mkdir", "rm", "mv", "cp", "touch", "chmod")
    return not (
        is_bookkeeping or is_plumbing or cmd.is_look_around(command) or cmd.is_text_tool(command)
    )


def draft(seen: list[Witnessed]) -> Draft | None:
    repository = seen[0].repository
    editing = graph.value(
        """SELECT count(DISTINCT family) FROM session
           WHERE repository = ? AND EXISTS (SELECT 1 FROM edited_file WHERE session = number)""",
        repository,
    )
    if witnesses(seen) < max(MIN_WITNESSES, MIN_SHARE * editing):
        return None
    if (check := activity.usual_check(repository, in_sessions=2)) is None:
        return None
    files = Counter(path for each in seen for path in each.friction.detail["files"])
    named = series([code(path) for path, _ in files.most_common(2)])
    where = f" from {code(check.folder + '/')}" if check.folder else ""
    instruction = f"Run {code(check.name)}{where} before saying that the work is done"
    return Draft(
        title=instruction,
        text=f"{instruction}, whenever you have changed code such as {named}. "
        f"{count(witnesses(seen), 'session')} ended with no check after the last edit.",
        name=slug("before finishing run", check.name),
        when="after editing code, before committing or saying that the work is done",
        steps=[f"Run {code(check.name)}{where}.", "Fix what it reports, and run it again."],
        check=gates.before_commit(check.name.split()),
        prefer=check.name,
    )
