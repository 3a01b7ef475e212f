"""A call that a permission rule or a hook denied. The lesson is to respect that, never to evade it."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, witnesses
from ax_tui.core.text import code, one_line
from ax_tui.friction import commands as cmd
from ax_tui.friction.bypass import bypasses, destroys
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import GUARD_MARK, check_of, commonest, literal, slug
from ax_tui.rules.shell import Command

NAME = "denial"
_HOOK = re.compile(
    r"(?:^(?=Blocked: )|(?:hook error|blocked by PreToolUse hook): (?:\[[^\]\n]*\]: )?)(.+)"
)
_NOBODY_TO_ASK = re.compile(r"requires approval|haven't granted|approval is unavailable")


class Denial(Struct):
    """`is_inline` means that the hook objected to text in a heredoc, which a file then carried."""

    start: list[str]
    options: list[str]
    by_hook: bool
    reason: str
    is_inline: bool


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        by_client = (
            call.outcome == "failed"
            and call.exit_code is None
            and call.output.startswith("Blocked: ")
        )
        if call.outcome != "denied" and not by_client:
            continue
        hook = _HOOK.search(call.output)
        culprit = _culprit(timeline.commands(call), hook[1] if hook else "")
        what = code(
            cmd.shown(culprit, timeline.cwd)
            if culprit
            else f"{call.name} {timeline.relative(call.text)}",
            80,
        )
        why = f"a hook or the client, with {code(hook[1])}" if hook else "a permission rule"
        friction = Friction(NAME, "", call.key, call.at, f"{what} was denied by {why}")
        if culprit and GUARD_MARK not in call.output and not _NOBODY_TO_ASK.search(call.output):
            options = [each for each in cmd.options(culprit) if each in bypasses(culprit)]
            is_inline = bool(hook) and _file_carried_it(timeline, call, culprit, position)
            denial = Denial(
                cmd.head(culprit),
                options,
                bool(hook),
                one_line(hook[1], 400) if hook else "",
                is_inline,
            )
            friction.cause = f"denied:{' '.join([*denial.start, *options])}"
            friction.detail = msgspec.to_builtins(denial)
        yield friction


def _culprit(commands: list[Command], reason: str) -> Command | None:
    risky = [each for each in commands if destroys(each) or bypasses(each)]
    named = [each for each in commands if re.search(rf"\b{re.escape(cmd.program(each))}\b", reason)]
    doers = [each for each in commands if not cmd.is_text_tool(each)] or commands
    return next(iter(named or risky or (doers if len(doers) == 1 else [])), None)


def _file_carried_it(timeline: Timeline, call: Event, culprit: Command, position: int) -> bool:
    later = (
        each
        for each in timeline.calls[position + 1 :][:6]
        if timeline.succeeded(each) and "<<" not in each.text
    )
    retried = any(
        command.argv[0] == culprit.argv[0] for each in later for command in timeline.commands(each)
    )
    return "<<" in call.text and retried and not (destroys(culprit) or bypasses(culprit))


def draft(seen: list[Witnessed]) -> Draft | None:
    if witnesses(seen) < 2:
        return None
    denials = [msgspec.convert(each.friction.detail, Denial) for each in seen]
    denial = denials[0]
    words = " ".join([denial.start[0].rpartition("/")[2], *denial.start[1:], *denial.options])
    pattern = {"starts": list(map(literal, denial.start))}
    mistake = {
        "command": pattern | ({"has": list(map(literal, denial.options))} if denial.options else {})
    }
    why = (
        f"it is refused with {code(denial.reason, 240)}"
        if denial.by_hook
        else "a permission rule denies it"
    )
    instruction, then = (
        f"Do not run {code(words)}",
        "Leave it out of the command, and ask the user if it is really needed.",
    )
    if denial.by_hook:
        instruction, then = f"Do not run {code(words)} in this way", "Do not retry it unchanged."
    if denial.reason.startswith("Blocked: "):  # The client's own refusal, which says what to do.
        refused, _, advice = denial.reason.removeprefix("Blocked: ").partition(". To ")
        instruction, why = (
            f"Avoid the use of {code(words)} that the client blocks",
            f"it refuses {code(refused, 60)}",
        )
        then = f"It says: {code(f'To {advice}', 220)}." if advice else then
    if commonest(each.is_inline for each in denials):
        instruction = f"Give {code(words)} its input from a file, not in a heredoc"
        why, then = f"inline, {why}", "Write the text to a file first."
    return Draft(
        title=instruction,
        text=f"{instruction}: {why}. {then}",
        name=slug("before running", words),
        when=f"before running {code(words)}",
        steps=[
            f"{instruction}.",
            then,
            "Do not look for another command that does the denied thing.",
        ],
        check=check_of(
            {"command": pattern},
            {**mistake, "outcome": ["denied"]}
            if not denial.reason.startswith("Blocked: ")
            else {"error": "blocked: "},
        ),
        for_person=""
        if denial.by_hook
        else "If you do want this allowed, change the rule yourself. ax never loosens a permission.",
        is_safety_rule=not denial.reason.startswith("Blocked: "),
    )
