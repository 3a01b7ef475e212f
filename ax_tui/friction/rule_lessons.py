"""Lessons that somebody stated: in a correction, or in a written retro."""

import re
from collections import Counter

import msgspec
from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Phrase, Witnessed, witnesses
from ax_tui.core.patterns import lazy
from ax_tui.core.text import clip, code, one_line
from ax_tui.core.words import is_negative, keywords
from ax_tui.friction import commands as cmd
from ax_tui.friction.bypass import advises_a_bypass
from ax_tui.friction.speech import Steer, preference_in
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import (
    Predicate,
    any_of,
    check_of,
    literal,
    most_typical,
    slug,
)
from ax_tui.rules import shell

_VAGUE = keywords(
    """better careful carefully code good keep more write quality try sure thing work well correct right
    proper properly mistake attention think best practice clean continue stop wait worry mind next time"""
)
_SPAN = lazy(r"`([^`\n]+)`")
_REASON = lazy(r"\b(?:because|since|as it)\b|[,;:—] (?:it|that|they|we)\b|[;—(]", re.IGNORECASE)
_CONDITION = lazy(
    r"\b(?:when|if|unless|except|until|without|before|after|while|during|on|in|for|inside|under|to|against)"
    r" ([^,]+)",
    re.IGNORECASE,
)
_EVERYWHERE = keywords("repo repository project codebase future anything everything commands run")


class Rule(Struct, omit_defaults=True):
    """`command` is the pattern of the call that broke the rule, where one could be seen."""

    text: str
    is_standing: bool = False
    is_warning: bool = False
    prefer: str = ""
    over: str = ""
    command: Predicate | None = None
    phase: str = ""


def is_vague(text: str) -> bool:
    return len(keywords(text) - _VAGUE) < 2 and "`" not in text


def attach(
    friction: Friction,
    steer: Steer,
    timeline: Timeline,
    before: list[Event],
    is_warning: bool = False,
) -> None:
    """Make a friction teach the rule that was stated, unless it is too vague or teaches a bypass."""
    if advises_a_bypass(steer.text) or (is_vague(steer.text) and not steer.prefer):
        return
    rule = Rule(steer.text, steer.is_standing, is_warning, steer.prefer, steer.over)
    recent = [each for call in reversed(before[-25:]) for each in timeline.commands(call)]
    if rule.prefer and not rule.over and friction.origin == "person":
        rule.over = next(
            (each.argv[0] for each in recent[:3] if _is_replaced(each, rule.prefer, timeline)), ""
        )
    if not is_warning:
        rule.command = _broken_by(rule, recent)
    friction.detail = msgspec.to_builtins(rule)
    if rule.prefer and not is_warning:
        friction.cause = f"prefer:{rule.prefer}"
    else:
        friction.phrase = Phrase("warning" if is_warning else "rule", rule.text)


def _is_replaced(command: shell.Command, prefer: str, timeline: Timeline) -> bool:
    """The session went on to run the preferred program, so the one just run is what it replaces."""
    if cmd.is_look_around(command) or cmd.program(command) in ("git", prefer):
        return False
    shells = (call for call in timeline.calls if prefer in call.text)
    return any(each.argv[0] == prefer for call in shells for each in timeline.commands(call))


def _broken_by(rule: Rule, recent: list[shell.Command]) -> Predicate | None:
    """A guard cannot tell Friday from Monday, so a rule with a condition gets no check."""
    pattern = _forbidden(rule, recent)
    if pattern is None:
        return None
    named = keywords(" ".join([*pattern["starts"], *pattern.get("has", ()), rule.prefer]))
    prose = _REASON.split(_SPAN.sub("_", rule.text))[0]
    conditions = (keywords(each) - named - _EVERYWHERE for each in _CONDITION.findall(prose))
    return None if any(conditions) else pattern


def _forbidden(rule: Rule, recent: list[shell.Command]) -> Predicate | None:
    if rule.over:
        words = rule.over.split()
        was_run = any(each.argv[: len(words)] == words for each in recent)
        return {"starts": list(map(literal, words))} if was_run else None
    if not is_negative(rule.text):
        return None
    for span in _SPAN.findall(rule.text)[:1]:
        for named in shell.parse(span)[:1]:
            if cmd.options(named) or any(cmd.head(each) == cmd.head(named) for each in recent):
                rest = named.argv[len(cmd.head(named)) :]
                return _pattern(named, rest) if named.argv[0][0] != "-" else None
    said = keywords(rule.text)
    for command in recent:
        rest = command.argv[len(cmd.head(command)) :]
        spoken = [word for word in rest if keywords(word) and keywords(word) <= said]
        if any(word.startswith("--") for word in spoken) and not cmd.is_text_tool(command):
            return _pattern(command, spoken)
    return None


def _pattern(command: shell.Command, words: list[str]) -> Predicate:
    has = [literal(word) for word in words if word.strip(".…")]
    return {"starts": list(map(literal, cmd.head(command))), **({"has": has} if has else {})}


def draft(seen: list[Witnessed]) -> Draft | None:
    rules = [msgspec.convert(each.friction.detail, Rule) for each in seen]
    is_order = any(
        rule.is_standing and each.friction.origin == "person"
        for rule, each in zip(rules, seen, strict=True)
    )
    is_noted = any(
        each.friction.event == 0 and not rule.is_warning
        for rule, each in zip(rules, seen, strict=True)
    )
    if witnesses(seen) < 2 and not (is_order or is_noted):
        return None
    rule = _most_typical(rules[:20])
    overs = [each for each, _ in Counter(r.over for r in rules if r.over).most_common(3)]
    sentence = one_line(rule.text, 300).replace("<!--", "").replace("-->", "")
    if not sentence.startswith(("`", rule.prefer or "`")):
        sentence = sentence[0].upper() + sentence[1:]
    if len(overs) > 1 or (overs and not preference_in(rule.text)[1]):
        sentence = f"Use {code(rule.prefer)}, not {' or '.join(map(code, overs))}"
    if rule.is_warning:
        sentence = f"Watch out, as this has gone wrong before: {one_line(rule.text, 300)}"
    broken = {each.over: each.command for each in reversed(rules) if each.command}
    return Draft(
        title=clip(sentence, 100),
        text=sentence + ("." if sentence[-1].isascii() and sentence[-1] not in ".!" else ""),
        name=slug("rule", *sentence.split()[:8]),
        when="before starting work in which this could come up",
        steps=[
            f"Follow this throughout: {sentence}.",
            "Before you finish, check your work against it.",
        ],
        check=_check(list(broken.values()), rule.prefer) if broken else None,
        prefer=rule.prefer,
        over=next(iter(overs), ""),
        phases=sorted({each.phase for each in rules} - {""}),
        needs_witnesses=1 if is_order else 2,
    )


def _most_typical(rules: list[Rule]) -> Rule:
    rules = [each for each in rules if each.over] or rules
    text = most_typical([each.text for each in rules])
    return next(each for each in rules if each.text == text)


def _check(commands: list[Predicate], prefer: str) -> Predicate:
    starts = [each["starts"] for each in commands]
    starts += [list(map(literal, prefer.split()))] if prefer else []
    return check_of(
        any_of({"command": {"starts": each}} for each in starts),
        any_of({"command": each} for each in commands),
    )
