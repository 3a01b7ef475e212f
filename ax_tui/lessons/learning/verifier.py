"""What a lesson must meet, whoever wrote it. Its thresholds are here, and each refusal has a reason."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Set

from ax_tui.core.errors import AxError
from ax_tui.core.findings import Backtest, Failure, Witnessed, changes_by_support
from ax_tui.core.language.words import cosine, keywords, share_of
from ax_tui.core.markdown import spans_in
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.bypass import (
    advised_parts,
    advises_a_bypass,
    is_a_safeguard,
    names_a_removal,
    only_sounds_like_one,
    switches_off,
)
from ax_tui.core.text import code, one_line
from ax_tui.history.session.diagnosis import MISUSE

MIN_WITNESSES = 2
# For a lesson to be primed with no yes, where the user has allowed that.
WITNESSES_TO_PROMOTE = 3
# Of the sessions that got past a failure in any way. A command may have several right spellings,
# but a step that most sessions did without is not the cure.
MIN_SHARE_FOR_A_SPELLING = 0.25
MIN_SHARE_FOR_A_STEP = 0.5
TIMES_CHANCE = 2
MAX_FALSE_ALARM_RATE = 0.02
FALSE_ALARMS_TO_REFUTE = 3
# Normal work is done in this share of sessions, and under this share of them saw an ill result.
NEARLY_EVERY_SESSION = 0.8
FEW_ILL_RESULTS = 0.25
# The share of their words that two wordings of one lesson have in common, alone or with one source.
SAME_WORDS = 0.75
SAME_WORDS_AND_EVIDENCE = 0.25
# Of title and text together, which two writers' wordings share far less than two titles do.
SAME_WORDS_IN_FULL = 0.5
# Two errors that are nearly always printed together are one cause.
SAME_CALLS = 0.75
MIN_BEARING = 0.15
# One message carries a standing order alone, so the lesson must hold this share of its words.
MIN_SHARE_OF_AN_ORDER = 0.5
# Of an error or a request, for every session that had it to be the lesson's witness.
MIN_SHARE_OF_A_PATTERN = 0.4
# A sentence is the output's own when this share of its words, and this many, come from nowhere else.
MAX_SHARE_FROM_OUTPUT = 0.6
WORDS_FROM_OUTPUT = 3
MAX_LESSONS = 12
MAX_TITLE = 120
MAX_TEXT = 700
MAX_STEP = 900
MAX_STEPS = 12

_GOOD_INTENTIONS = keywords(
    """better careful carefully code good keep more less write quality try sure thing work well correct right
    proper properly mistake attention think best practice clean next time test thorough thoroughly improve
    communicate communication check double verify everything bug avoid error harder pay detail plan ahead
    future follow review make mindful diligent robust issue problem before change closer much often faster
    continue stop wait worry mind none nothing"""
)


class Refused(AxError):
    """Its message is the reason, as a sentence."""


def ensure_specific(text: str) -> None:
    words = keywords(text)
    if "`" not in text and (len(words) < 2 or words <= _GOOD_INTENTIONS):
        raise Refused(
            f"“{one_line(text, 80)}” is too vague to check: it names no command, file or step. "
            "Say when to do what, as in “After a deploy, compare `svc version` with the build hash”."
        )


def ensure_bounded(title: str, text: str, steps: list[str]) -> None:
    if not (title and text):
        raise Refused("It needs a title and a text.")
    if len(title) > MAX_TITLE or len(text) > MAX_TEXT:
        raise Refused(
            f"It is too long. A title may have {MAX_TITLE} characters, and a text {MAX_TEXT}."
        )
    if len(steps) > MAX_STEPS or any(len(step) > MAX_STEP for step in steps):
        raise Refused(
            f"It is too long. A skill may have {MAX_STEPS} steps of {MAX_STEP} characters."
        )
    if any("<!--" in each for each in (title, text, *steps)):
        raise Refused("It holds an HTML comment, which a reader would not see.")


def ensure_safe(
    parts: Iterable[str], asked_for: str, is_routine: Callable[[str], bool] = lambda word: False
) -> None:
    """Refuse words that teach a way round a safeguard.

    `asked_for` is the person's own words. They may call for an override, but never a bypass.

    An option that only sounds like one passes if it `is_routine` in the history.
    """
    text = "\n".join(parts)
    wanted = " ".join(advised_parts(asked_for))
    refusal = "That would teach the agent to get round a safeguard{}, which ax never does. State the real fix."
    if advises_a_bypass(text):
        raise Refused(refusal.format(""))
    named = [(part.strip(), span) for part in advised_parts(text) for span in spans_in(part)]
    forbidden = Counter(spans_in(text)) - Counter(span for _, span in named)
    # What a lesson forbids, it may go on to speak of: "`X` is denied here".
    advised = [e for part, e in named if not (e in forbidden and part.startswith(f"`{e}` "))]
    banned = {word for span in forbidden if span not in advised for word in span.split()}
    for command in (command for span in advised for command in shell.parse(span)):
        # To delete a thing for certain is no way round, where deleting it is the job.
        is_the_job = names_a_removal(asked_for)
        for word in sorted(switches_off(command)):
            is_the_milder_form = any(word.startswith(f"{each}-") for each in banned)
            is_asked_for = re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", wanted)
            is_harmless = only_sounds_like_one(word) and is_routine(word)
            if not (
                is_the_milder_form or is_asked_for or is_harmless or (is_the_job and word == "-D")
            ):
                raise Refused(refusal.format(f" with {code(word)}"))


def ensure_witnessed(sessions: int, is_a_standing_order: bool) -> None:
    if sessions < MIN_WITNESSES and not is_a_standing_order:
        raise Refused(
            f"{'Only one' if sessions else 'No'} independent session shows it. It takes "
            f"{MIN_WITNESSES}, or a standing order from the user."
        )


def proven_change(seen: list[Witnessed]) -> tuple[str, int]:
    """The key of the change that history proves for these failures, and in how many sessions."""
    failures = [
        (witnessed.family, witnessed.friction.failure)
        for witnessed in seen
        if witnessed.friction.failure
    ]
    if not (ranked := changes_by_support(seen)):
        raise Refused(_why_unfixed([failure for _, failure in failures]))
    key, support = ranked[0]
    if support < MIN_WITNESSES:
        raise Refused("No one change got past it in two sessions.")
    cured = {
        family: (failure, change)
        for family, failure in failures
        for change in failure.changes
        if change.key == key and failure.ending != "again"
    }
    failure, change = next(iter(cured.values()))
    if failure.symptom not in MISUSE and change.kind != "step" and is_a_safeguard(failure.line):
        raise Refused("The error is a deliberate stop, and what got past it is a way round.")
    retried = {family for family, each in failures if each.ending == "retry"}
    in_vain = {
        family
        for family, each in failures
        if each.ending == "again" and key in (own.key for own in each.changes)
    }
    if max(len(retried), len(in_vain - {*cured})) >= support:
        raise Refused("A plain retry did as well as any change.")
    recovered = {family for family, each in failures if each.changes or each.ending}
    is_a_step = change.kind == "step"
    if support < len(recovered) * (MIN_SHARE_FOR_A_STEP if is_a_step else MIN_SHARE_FOR_A_SPELLING):
        raise Refused("Sessions got past it in different ways.")
    if support <= TIMES_CHANCE * sum(own.chance for _, own in cured.values()):
        raise Refused(f"{code(' '.join(change.new))} is run so often that it may be chance.")
    if is_a_step and any(other == support and own[:5] == "step:" for own, other in ranked[1:]):
        raise Refused("Several steps always came in between, so history cannot say which helped.")
    return key, support


def _why_unfixed(failures: list[Failure]) -> str:
    if failures[0].symptom == "refused":
        return "A rule or a hook refused it, and ax teaches no way round that."
    if any(failure.ending == "edit" for failure in failures):
        return "It took an edit to get past it. `ax reflect` can say what the edits share."
    return "No session shows the same job succeeding after a change."


def is_refuted(tested: Backtest) -> bool:
    """What the lesson calls a mistake mostly works, so it would mislead the agent."""
    alarms = tested.false_alarms
    return alarms >= FALSE_ALARMS_TO_REFUTE and alarms * 2 > tested.matched_calls


def is_too_noisy_to_guard(tested: Backtest) -> bool:
    alarms = tested.false_alarms
    return bool(alarms) and alarms >= MAX_FALSE_ALARM_RATE * tested.matched_calls


def is_mostly_harmless(tested: Backtest, witnesses: int) -> bool:
    return max(witnesses, 1) < FEW_ILL_RESULTS * tested.mistakes


def is_made_nearly_always(tested: Backtest, sessions: int) -> bool:
    return tested.mistakes >= NEARLY_EVERY_SESSION * sessions


def bears_on(lesson: Set[str], said: Set[str], around: Set[str]) -> bool:
    """By the words of a message or an error and, at half the weight, of what was done around it."""
    return cosine(lesson, said) + cosine(lesson, around) / 2 >= MIN_BEARING


def is_taken_from(sentence: Set[str], passage: Set[str]) -> bool:
    shared = len(sentence & passage)
    return shared >= WORDS_FROM_OUTPUT and shared >= MAX_SHARE_FROM_OUTPUT * len(sentence)


def reverses(lesson: str, order: str) -> bool:
    """The lesson wants what the order forbids, or forbids what it wants."""

    def stance(text: str) -> tuple[Set[str], Set[str]]:
        wanted, rest = advised_parts(text), text
        for part in wanted:
            rest = rest.replace(part, " ", 1)
        return keywords(" ".join(wanted)), keywords(rest)

    (wants, forbids), (is_told_to, is_told_not_to) = stance(lesson), stance(order)
    if is_told_not_to:
        return share_of(is_told_not_to, wants - forbids) > MIN_SHARE_OF_AN_ORDER
    return share_of(is_told_to, forbids - wants) > MIN_SHARE_OF_AN_ORDER
