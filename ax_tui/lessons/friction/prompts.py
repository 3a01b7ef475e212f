"""What the person said: each request and each correction, to be grouped with others like it."""

from collections.abc import Iterator
from itertools import islice, takewhile

from ax_tui.core.events import Event
from ax_tui.core.findings import Friction, Phrase, Rule
from ax_tui.core.language import speech
from ax_tui.core.language.words import keywords
from ax_tui.core.shell import commands as cmd
from ax_tui.core.text import code, gist, one_line
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN, Timeline

# A longer message is known by its opening.
COMPARED = 600
MAX_CALLS_READ = 30
# A person had to notice, and the work had to be done again.
CALLS_FOR_A_CORRECTION = 3
_GO_AHEAD = keywords(
    "y continue proceed done next retry try great good perfect si sim oui ja 继续 繼續 好的 続行"
)


def find(timeline: Timeline) -> Iterator[Friction]:
    stop: Event | None = None
    has_replied = False
    for index, event in enumerate(timeline.events):
        if event.kind == "prompt":
            if event.is_typed and not timeline.role:
                yield from _in_prompt(timeline, index, stop, has_replied)
            stop = None
        elif event.outcome == "rejected" or (event.kind == "interrupt" and not stop):
            stop = event
        has_replied |= event.kind in ("call", "reply")
    if stop and stop.kind == "call":
        yield Friction(
            "", stop.key, stop.at, _stopped(timeline, stop), "correction", origin="person"
        )


def _in_prompt(
    timeline: Timeline, index: int, stop: Event | None, has_replied: bool
) -> Iterator[Friction]:
    prompt = timeline.events[index]
    if prompt.text.startswith(("/", "$")) and "/" not in prompt.text.split()[0][1:]:
        return  # It calls a skill, so the job already has one.
    stop = stop if has_replied else None
    lead = f"{_stopped(timeline, stop)}, then said" if stop else "The user said"
    rules = speech.rules_in(prompt.text, after_a_stop=stop is not None)
    rules = [
        rule for rule in rules if rule.is_standing or (has_replied and _is_plain(rule, timeline))
    ]
    for rule in rules:
        friction = _said(prompt, f"{lead}: “{one_line(rule.text, 220)}”", is_correction=True)
        yield with_rule(friction, rule)
    if rules:
        return
    is_correction = has_replied and (stop is not None or speech.corrects(prompt.text))
    if speech.hands_over_text(prompt.text) and not stop:
        return
    words = speech.without_handed_text(prompt.text)[:COMPARED]
    friction = _said(
        prompt,
        f"{lead if is_correction else 'The user asked'}: “{gist(words, 140)}”",
        is_correction,
    )
    friction.is_told = stop is not None
    if keywords(words) - _GO_AHEAD:
        friction.phrase = Phrase("request", words)
        friction.ran = _done_for(timeline, index)
    if friction.phrase or friction.is_told:
        yield friction


def _said(prompt: Event, problem: str, is_correction: bool) -> Friction:
    return Friction(
        "",
        prompt.key,
        prompt.at,
        problem,
        "correction" if is_correction else "request",
        origin="person",
        wasted_calls=CALLS_FOR_A_CORRECTION if is_correction else 0,
        wasted_tokens=len(prompt.text) // CHARACTERS_PER_TOKEN,
    )


def _is_plain(rule: Rule, timeline: Timeline) -> bool:
    """With nothing to prefer it to, "use X" is a rule only if X is a program that the agent then ran."""
    if rule.over or not rule.prefer:
        return True
    shells = (call for call in timeline.calls if rule.prefer in call.text)
    return any(
        command.argv[0] == rule.prefer for call in shells for command in timeline.commands(call)
    )


def with_rule(friction: Friction, rule: Rule) -> Friction:
    """One preference is one cause, in whatever words or language it is given."""
    friction.rule = rule
    if rule.prefer:
        friction.cause = f"prefer:{rule.prefer}"
    else:
        friction.phrase = Phrase("rule", rule.text)
    return friction


def _done_for(timeline: Timeline, index: int) -> list[str]:
    """The commands that the agent ran before the person's next message."""
    events = takewhile(
        lambda event: event.kind != "prompt", islice(timeline.events, index + 1, None)
    )
    calls = islice((event for event in events if event.tool == "shell"), MAX_CALLS_READ)
    commands = (
        command for call in calls for command in timeline.commands(call) if cmd.is_a_step(command)
    )
    return list(dict.fromkeys(" ".join(cmd.head(command)) for command in commands))


def _stopped(timeline: Timeline, stop: Event) -> str:
    if stop.kind == "interrupt":
        return "The user interrupted"
    target = code(timeline.relative(stop.text), 80) if stop.text else ""
    return (
        f"The user rejected {target if stop.tool == 'shell' else f'{stop.name} {target}'.strip()}"
    )
