"""Save what one session did."""

import json
from collections.abc import Iterable

from msgspec.structs import astuple

from ax_tui.core.events import Event
from ax_tui.history.activity.commit_calls import commit_calls
from ax_tui.history.activity.diagnostics import diagnostics_in
from ax_tui.history.activity.skill_uses import skill_uses
from ax_tui.history.activity.tool_uses import tool_uses
from ax_tui.history.session.timeline import Timeline
from ax_tui.store import activity, queues
from ax_tui.store.database import graph


def record_activity(number: int, timeline: Timeline) -> None:
    calls = [
        (*commit_call[:-1], json.dumps(commit_call.files, ensure_ascii=False))
        for commit_call in commit_calls(timeline)
    ]
    if timeline.repository and len(calls) != _settled_commit_calls(number, timeline.repository):
        queues.add("commits", [timeline.repository])
    activity.replace("commit_call", number, calls)
    activity.replace("edited_file", number, _edited_files(timeline))
    activity.replace("tool_use", number, map(astuple, tool_uses(timeline)))
    activity.replace("skill_use", number, skill_uses(timeline.events))
    activity.replace("diagnostic", number, diagnostics_in(timeline))


def _edited_files(timeline: Timeline) -> Iterable[tuple[object, ...]]:
    by_path: dict[str, list[Event]] = {}
    for call, path in timeline.edits:
        by_path.setdefault(path, []).append(call)
    return (
        (path, len(calls), calls[-1].key, calls[0].at, calls[-1].at, calls[-1].branch)
        for path, calls in by_path.items()
    )


def _settled_commit_calls(number: int, repository: str) -> int:
    """None count in a repository that has no commits yet, as when the session has only now been placed."""
    sql = """SELECT count(*) FROM commit_call
             WHERE session = ? AND EXISTS (SELECT 1 FROM git_commit WHERE repository = ?)"""
    total: int = graph.value(sql, number, repository)
    return total
