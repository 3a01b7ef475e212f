"""What the agent did for a request, and the skill that those episodes have in common."""

import re
from collections import Counter
from itertools import combinations, takewhile

import msgspec
from msgspec import Struct

from ax_tui.core.findings import Draft, Witnessed, witnesses
from ax_tui.core.text import code, one_line, series
from ax_tui.core.words import keywords, overlap
from ax_tui.friction import commands as cmd
from ax_tui.friction.bypass import bypasses
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import commonest, most_typical, slug
from ax_tui.rules.shell import Command

MIN_WITNESSES = 3
MAX_STEPS = 8
MAX_CALLS_READ = 30
EDIT = "edit"
READ = "read "
_ERRAND_WORDS = keywords("commit push create pr branch changes new fix separate meaningful")
_ERRAND_STEPS = re.compile(r"git (?!pull|fetch|rebase|tag)|gh pr create")
# An agent runs these whatever it is asked, so a routine keeps few of them.
_BEARINGS = re.compile(r"git (?:status|log|diff|branch|remote|show|rev-parse)$")
_PARTICULAR = re.compile(r"(?<![\w.-])(?:\d{2,}|[0-9a-f]{7,40})(?![\w.])")


class Episode(Struct, omit_defaults=True):
    """`steps` maps each command's name to how it was typed, in order of first use.

    `asked` is one clause of the `whole` request.
    `skill` is one that was asked for and missing, and `has_skill` says that one did the job.
    """

    asked: str
    whole: str = ""
    steps: dict[str, str] = {}
    went_well: bool = True
    had_trouble: bool = False
    skill: str = ""
    has_skill: bool = False


def episode_after(timeline: Timeline, index: int, asked: str) -> Episode:
    """From this event to the person's next prompt."""
    events = list(takewhile(lambda each: each.kind != "prompt", timeline.events[index + 1 :]))
    calls = [each for each in events if each.kind == "call"]
    half = MAX_CALLS_READ // 2
    episode = Episode(
        asked, went_well=not any(e.kind == "interrupt" or e.outcome == "rejected" for e in events)
    )
    for call in calls if len(calls) <= MAX_CALLS_READ else calls[:half] + calls[-half:]:
        if not timeline.succeeded(call):
            episode.had_trouble |= call.tool == "shell"
        elif call.tool == "edit":
            episode.steps.setdefault(EDIT, "")
        elif (
            call.tool == "read"
            and call.text.endswith(".md")
            and timeline.relative(call.text)[0] != "/"
        ):
            episode.steps.setdefault(READ + timeline.relative(call.text), "")
        elif call.tool == "mcp":
            episode.steps.setdefault(call.name, "")
        elif call.tool == "skill":
            episode.has_skill |= bool(keywords(call.text) & keywords(asked))
        else:
            for command in timeline.commands(call):
                if (
                    cmd.is_a_step(command)
                    and not bypasses(command)
                    and cmd.head(command) != ["git"]
                ):
                    shown = _PARTICULAR.sub("<id>", cmd.outline(command, timeline.cwd))
                    episode.steps.setdefault(_name_of(command), shown)
    return episode


def _name_of(command: Command) -> str:
    words = cmd.head(command)
    words = (
        words[1:] if words[1:2] == ["git"] else words
    )  # The same step, with or without a wrapper.
    telling = [
        each for each in cmd.options(command) if each in ("-b", "-c", "-d") and words[0] == "git"
    ]
    return " ".join([*words, *telling[:1]])


def draft(seen: list[Witnessed]) -> Draft | None:
    episodes = [msgspec.convert(each.friction.detail, Episode) for each in seen]
    missing = [each for each, episode in zip(seen, episodes, strict=True) if episode.skill]
    is_wanted = witnesses(missing) >= 2
    if _has_a_skill(episodes) or not (is_wanted or witnesses(seen) >= MIN_WITNESSES):
        return None
    good = [
        (each.family, e) for each, e in zip(seen, episodes, strict=True) if e.went_well and e.steps
    ]
    names = _shared_steps(good)
    wordings = sorted([each.whole or each.asked for each in episodes][:40], key=len)
    asked = most_typical(wordings)
    if sum(overlap(keywords(asked), keywords(each)) >= 0.75 for each in wordings) < max(
        2, len(wordings) / 4
    ):
        wordings = sorted(
            (each.asked for each in episodes[:40]), key=len
        )  # Only this clause recurs.
        asked = most_typical(wordings)
    if len(set(names) - {EDIT}) < 2 or not (
        is_wanted or _is_worth_a_skill(names, episodes, witnesses(seen))
    ):
        return None
    steps = [
        _step(name, [each.steps[name] for _, each in good if name in each.steps]) for name in names
    ]
    outline = ", then ".join(_in_brief(name) for name in names)
    others = [f"“{each}”" for each, _ in Counter(wordings).most_common(3) if each != asked]
    skill = commonest(each.skill for each in episodes if each.skill) if is_wanted else ""
    return Draft(
        title=f"Steps for “{asked}”",
        text=f"When the user asks “{asked}”, follow these steps: {outline}.",
        name=slug(skill) if skill else _skill_name(asked, names),
        when=f"when the user asks for {series([f'“{asked}”', *others[:2]]).replace(' and “', ' or “')}",
        steps=[*steps, "Say what was done, and anything that failed or was left out."],
        form="skill",
        request=asked,
        commands=names,
    )


def _skill_name(asked: str, names: list[str]) -> str:
    """A name has only ASCII, so a request in another script is known by its steps."""
    if asked.isascii():
        return slug(asked)
    telling = [each for each in names if each != EDIT and not _BEARINGS.match(each)]
    return slug(asked, " then ".join(telling[:3] or names[-1:]))


def _has_a_skill(episodes: list[Episode]) -> bool:
    """One that is named for this job has been used, or the agent often reaches for one."""
    used = [each for each in episodes if each.has_skill]
    return any(not each.steps for each in used) or len(used) * 3 >= len(episodes)


def _shared_steps(episodes: list[tuple[str, Episode]]) -> list[str]:
    """Steps seen in at least two sessions and in many of the episodes, in their usual order."""
    orders = [list(episode.steps) for _, episode in episodes]
    uses = Counter(name for order in orders for name in order)
    sessions = Counter(
        name for name, _ in {(name, family) for family, e in episodes for name in e.steps}
    )
    usual = [
        name
        for name, times in uses.most_common()
        if sessions[name] >= 2 and times >= 0.35 * len(orders)
    ]
    bearings = list(filter(_BEARINGS.match, usual))
    own = [name for name in usual if name not in bearings][: MAX_STEPS - 1]
    names = own + bearings[: max(1, 5 - len(own))]
    before = Counter(
        pair for order in orders for pair in combinations(filter(names.__contains__, order), 2)
    )
    return sorted(names, key=lambda name: sum(before[o, name] > before[name, o] for o in names))


def _is_worth_a_skill(names: list[str], episodes: list[Episode], sessions: int) -> bool:
    """Any agent can commit or open a pull request. That needs a skill only where it goes wrong."""
    said = Counter(word for each in episodes for word in keywords(each.asked))
    core = {word for word, times in said.items() if times * 2 > len(episodes)}
    if core <= _ERRAND_WORDS:
        troubled = sum(each.had_trouble for each in episodes)
        edited = sum(EDIT in each.steps for each in episodes)
        return edited < len(episodes) / 3 and troubled >= max(MIN_WITNESSES, len(episodes) / 4)
    # Every piece of work is some edits and then a commit, so that takes more to count as a routine.
    is_errand = all(_ERRAND_STEPS.match(name) for name in names if name != EDIT)
    return EDIT not in names or (sessions > MIN_WITNESSES and len(core) > 1 and not is_errand)


def _in_brief(name: str) -> str:
    if name.startswith(READ):
        return READ + code(name.removeprefix(READ))
    return "make the edits" if name == EDIT else code(name)


def _step(name: str, spellings: list[str]) -> str:
    if name.startswith(READ):
        return f"Read {code(name.removeprefix(READ))}."
    if name == EDIT:
        return "Make the edits that this calls for."
    if not any(spellings):
        return f"Call the {code(name)} tool."
    return f"Run {code(one_line(commonest(spellings), 120))}."
