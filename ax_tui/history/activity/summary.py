"""All that one session did, as the rows that are stored for it."""

import json
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from ax_tui.core.events import Event
from ax_tui.history.activity.diagnostics import Diagnostic, diagnostics_in
from ax_tui.history.activity.leads import leads_in
from ax_tui.history.activity.skill_uses import skill_uses
from ax_tui.history.activity.tool_uses import ToolUse, added_up, tool_uses
from ax_tui.history.session.timeline import Timeline
from ax_tui.store.graph.activity import Activity
from ax_tui.store.graph.commits import CommitCall


class CallCounts(Struct, frozen=True):
    """The part that needs each command parsed. That of a whole session adds up from its chapters'."""

    tool_uses: list[ToolUse]
    diagnostics: list[Diagnostic]
    leads: set[str]


def count_calls(timeline: Timeline) -> CallCounts:
    return CallCounts(tool_uses(timeline), list(diagnostics_in(timeline)), leads_in(timeline))


def activity_of(
    timeline: Timeline, commits: list[CommitCall], counts: Sequence[CallCounts]
) -> Activity:
    return {
        "commit_call": [
            (*call[:-1], json.dumps(call.files, ensure_ascii=False)) for call in commits
        ],
        "edited_file": list(_edited_files(timeline)),
        "tool_use": list(map(astuple, added_up(use for each in counts for use in each.tool_uses))),
        "skill_use": skill_uses(timeline.events),
        "diagnostic": [found for each in counts for found in each.diagnostics],
        "lead": list(zip({lead for each in counts for lead in each.leads})),
    }


def _edited_files(timeline: Timeline) -> Iterable[tuple[object, ...]]:
    by_path: dict[str, list[Event]] = {}
    for call, path in timeline.edits:
        by_path.setdefault(path, []).append(call)
    return (
        (path, len(calls), calls[-1].key, calls[0].at, calls[-1].at, calls[-1].branch)
        for path, calls in by_path.items()
    )
