"""How a session went, a page at a time: its steps, skills, sub-agents, files and commits."""

import re
from collections.abc import Collection
from math import ceil

from msgspec import Struct

from ax_tui.core.errors import UsageError
from ax_tui.core.events import Event
from ax_tui.core.roles import ROLES, Role
from ax_tui.core.text import clip, one_line
from ax_tui.history.activity.skill_uses import skill_uses
from ax_tui.history.commits.linking import commits_of
from ax_tui.history.queries.sessions import SessionView, children_of
from ax_tui.history.queries.skills import roles_of
from ax_tui.history.queries.steps import PROMPT_LENGTH, Step, steps_of
from ax_tui.history.queries.transcripts import agents_by_call, output_of
from ax_tui.history.session.timeline import Timeline, timeline_of
from ax_tui.store.graph import commits

TURNS_A_PAGE = 300
_ANSWERED = re.compile(
    r"^[\w ]+(?:your questions|been answered): |\. You can now continue.*", re.DOTALL
)


class Made(Struct, frozen=True):
    """A commit. It has no `sha` if the call printed none and git has no match for it."""

    sha: str | None
    subject: str
    state: str
    evidence: str
    turn: int | None

    @property
    def label(self) -> str:
        return f"{(self.sha or '')[:7]} {clip(self.subject, 90)}".strip()


class Story(Struct, frozen=True):
    """`turns` and `steps` are this page's. `expanded` holds the sub-agents that were asked for."""

    session: SessionView
    page: int
    pages: int
    turns: list[tuple[int, Event]]
    steps: list[Step]
    skills: dict[str, Role]
    files: list[str]
    commits: list[Made]
    children: list[SessionView]
    expanded: list["Story"]

    @property
    def by_role(self) -> dict[Role, list[Step]]:
        grouped = {role: [step for step in self.steps if step.role == role] for role in ROLES}
        return {role: steps for role, steps in grouped.items() if steps}


def story_of(
    session: SessionView,
    page: int = 1,
    limit: int = TURNS_A_PAGE,
    expand: Collection[str] = (),
    only: range | None = None,
) -> Story:
    """`only` names the turns wanted, in place of a page."""
    timeline = timeline_of(session.number)
    total = len(timeline.events)
    size = limit or max(1, total)
    pages = max(1, ceil(total / size))
    wanted = only or range((page - 1) * size + 1, page * size + 1)
    if wanted.start > max(1, total):
        raise UsageError(
            f"This session ends at turn {total:,}, on page {pages}. Ask for an earlier one."
        )
    turns = range(wanted.start, min(wanted.stop, total + 1))
    skills = list(dict.fromkeys(skill_use.name for skill_use in skill_uses(timeline.events)))
    roles, made = roles_of(skills, timeline.checkout), commits_made(session, timeline)
    labels: dict[int, str] = {}
    for each in reversed(made):
        if each.turn and each.evidence not in ("files", "squashed"):
            key = timeline.events[each.turn - 1].key
            labels[key] = "; ".join(filter(None, [each.label, labels.get(key)]))
    for event in timeline.events[turns.start - 1 : turns.stop - 1]:
        if event.asks == "question" and event.outcome == "ok":
            answer = _ANSWERED.sub("", output_of(session, event) or "its words have expired")
            labels[event.key] = f"(answered) {one_line(answer, PROMPT_LENGTH)}"
    steps, children = steps_of(timeline, turns, roles, labels), children_of(session)
    agents = agents_by_call(timeline.events, children)
    for step in steps:
        child = agents.get(timeline.events[step.turn - 1].key) if step.kind == "agent" else None
        step.agent = child.id if child else None
    return Story(
        *(session, page, pages, [(turn, timeline.events[turn - 1]) for turn in turns], steps),
        {name: roles[name] for name in skills},
        list(dict.fromkeys(path for _, path in timeline.edits)),
        made,
        children,
        [story_of(session, limit=limit) for session in _chosen(children, expand)],
    )


def commits_made(session: SessionView, timeline: Timeline) -> list[Made]:
    turns = {event.key: number for number, event in enumerate(timeline.events, 1)}
    linked = commits_of(session.id)
    made = [
        Made(c.sha, c.subject, c.state, link.evidence, turns.get(link.event)) for c, link in linked
    ]
    matched = {link.event for _, link in linked if link.evidence != "squashed"}
    made += [
        Made(
            call.sha or None,
            call.subject,
            "reported",
            "sha" if call.sha else "message",
            turns.get(call.event),
        )
        for _, _, call in commits.calls_of(session.id)
        if call.event not in matched and (call.sha or call.subject)
    ]
    return sorted(made, key=lambda made: (made.evidence == "squashed", made.turn or 0))


def _chosen(children: list[SessionView], expand: Collection[str]) -> list[SessionView]:
    if "all" in expand:
        return children
    chosen = []
    for given in expand:
        named = [session for session in children if session.id.startswith(given.rpartition(":")[2])]
        if len(named) != 1:
            problem = "several sub-agents" if named else "no sub-agent"
            raise UsageError(
                f"{given!r} matches {problem} of this session. Give one's id, or `all`."
            )
        chosen += named
    return chosen
