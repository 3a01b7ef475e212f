"""A session as a short list of steps: each run of like calls becomes one line."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.language.speech import corrects, rules_in
from ax_tui.core.roles import Role
from ax_tui.core.shell import commands as cmd
from ax_tui.core.text import one_line, series
from ax_tui.history.activity.skill_uses import skills_in
from ax_tui.history.session import verifications
from ax_tui.history.session.timeline import Timeline

Kind = Literal[
    "prompt", "steer", "brief", "reply", "look", "edit", "run", "check", "commit", "skill", "agent"
]
_ROLES: dict[Kind, Role] = {
    **dict.fromkeys(("prompt", "steer", "brief", "look"), "framing"),
    **dict.fromkeys(("edit", "run", "agent"), "execution"),
    "check": "verification",
    "commit": "delivery",
    "reply": "reflection",
}
_JOINABLE = ("look", "edit", "run", "check", "commit")
_SHIPS = frozenset(("commit", "push", "tag", "merge", "create", "release", "publish"))
PROMPT_LENGTH = 400
REPLY_LENGTH = 300


class Step(Struct):
    """`steer` is a person's answer, correction, rejection or interruption. `agent` is a sub-agent's id."""

    turn: int
    last_turn: int
    kind: Kind
    role: Role
    items: dict[str, bool] = {}
    agent: str | None = None

    @property
    def text(self) -> str:
        """An item is marked if its last run failed."""
        marked = [f"{item} ✗" if failed else item for item, failed in self.items.items()]
        return series(marked, 3 if self.kind == "look" else 6)


def steps_of(
    timeline: Timeline, turns: range, roles: Mapping[str, Role], told: Mapping[int, str]
) -> list[Step]:
    """`told` has, by a call's key, the commit that it made or the answer that the person gave it."""
    steps: list[Step] = []
    for turn in turns:
        for kind, item, failed in _parts(timeline, turn - 1, told):
            last = _step_to_join(steps, kind)
            if last is None:
                role = roles.get(item, "execution") if kind == "skill" else _ROLES[kind]
                steps.append(last := Step(turn, turn, kind, role))
            last.last_turn = turn
            if kind != "look" or last.kind == "look":
                last.items[item] = failed
    return steps


def _step_to_join(steps: list[Step], kind: Kind) -> Step | None:
    """Looking around in the middle of other work is part of that work."""
    if not steps or steps[-1].kind not in _JOINABLE:
        return None
    return steps[-1] if kind in (steps[-1].kind, "look") else None


def _parts(
    timeline: Timeline, index: int, told: Mapping[int, str]
) -> Iterator[tuple[Kind, str, bool]]:
    event, events = timeline.events[index], timeline.events
    if event.kind == "prompt":
        after_a_stop = any(
            event.kind == "interrupt" or event.outcome == "rejected"
            for event in events[max(0, index - 2) : index]
        )
        is_steer = index > 0 and (
            after_a_stop or corrects(event.text) or bool(rules_in(event.text))
        )
        yield "steer" if is_steer else "prompt", one_line(event.text, PROMPT_LENGTH), False
    elif event.kind == "brief":
        yield "brief", one_line(event.text, PROMPT_LENGTH), False
    elif event.kind == "interrupt":
        yield "steer", "(interrupted)", False
    elif event.kind == "reply" and all(
        event.kind not in ("call", "reply") for event in events[index + 1 : index + 2]
    ):
        yield "reply", one_line(event.text, REPLY_LENGTH), False
    elif event.outcome == "rejected":
        yield "steer", one_line(f"(rejected {event.name} {event.text}".strip(), 120) + ")", False
    if skills := skills_in(event):
        yield from (("skill", name, False) for name in skills)
    elif event.key in told and event.asks == "question":
        yield "steer", told[event.key], False
    elif event.key in told:
        parts = list(_call_parts(timeline, event))
        yield from (each for each in parts if each[0] == "check")
        yield "commit", told[event.key], False
        yield from (each for each in parts if each[0] == "commit" and "commit" not in each[1])
    elif event.asks == "plan" and event.outcome == "ok":
        yield "steer", "(approved the plan)", False
    elif event.kind == "call" and event.outcome != "rejected":
        yield from _call_parts(timeline, event)


def _call_parts(timeline: Timeline, call: Event) -> Iterator[tuple[Kind, str, bool]]:
    failed = call.outcome in ("failed", "denied")
    if call.tool in ("edit", "read"):
        for path in call.paths:
            yield (
                "edit" if call.tool == "edit" else "look",
                timeline.in_project(path, call.cwd) or path,
                failed,
            )
    elif call.tool == "agent":
        yield "agent", one_line(call.text, 100) or call.name, failed
    elif call.tool in ("search", "web"):
        yield "look", one_line(f"{call.name} {call.text}", 50), False
    elif call.tool == "mcp":
        yield "run", call.name, failed
    commands = timeline.commands(call)
    doers = [
        command
        for command in commands
        if not (cmd.is_look_around(command) or cmd.is_text_tool(command))
    ]
    for command in doers:
        head = cmd.head(command)
        ships = not ({"git", "gh"}.isdisjoint(head[:2]) or _SHIPS.isdisjoint(head))
        kind: Kind = "check" if verifications.check_kind(command) else "commit" if ships else "run"
        name = " ".join(head)
        if "git add" not in " ".join(command.argv[:3]):
            yield (
                kind,
                one_line(name, 90),
                call.outcome == "denied" or verifications.passed(timeline, call, command) is False,
            )
    if commands and not doers:
        yield "look", one_line(cmd.shown(commands[0], timeline.cwd, 40), 60), False
