"""The writer that needs no model. It states only what history proves, or what somebody said outright."""

from collections import Counter

from msgspec.structs import replace

from ax_tui.core.findings import Change, Draft, Failure, Rule, Witnessed, witnesses
from ax_tui.core.language.speech import preference_in
from ax_tui.core.language.words import keywords, overlap
from ax_tui.core.publishing import STAND_IN, shareable
from ax_tui.core.shell.commands import RUNS_ANOTHER
from ax_tui.core.text import clip, code, one_line, series, slug
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.pattern_checks import check_for
from ax_tui.lessons.rulebook.checks import check_in

OUTSIDE_THE_SANDBOX = "outside the sandbox"
# In ax's own words: an error's text is noise in guidance, and anything may have printed it.
_OUTCOMES = {
    "missing_program": "fails here, as a program is not found",
    "bad_subcommand": "fails here, as there is no such command",
    "bad_option": "fails here, as an option is refused",
    "missing_module": "fails here, as a module is not found",
    "missing_path": "fails here, as a file is not found",
    "unmatched_glob": "fails here, as the shell tries to expand it",
    "network": "fails here, as it cannot reach the network",
}


def write(seen: list[Witnessed]) -> Draft:
    """The lesson in some friction, given newest first. Raises Refused, with the reason for none."""
    if any(witnessed.friction.rule for witnessed in seen):
        return _from_rules([witnessed for witnessed in seen if witnessed.friction.rule])
    if not any(witnessed.friction.failure for witnessed in seen):
        raise verifier.Refused("It takes `ax reflect`, or you, to say what these words call for.")
    key, support = verifier.proven_change(seen)
    failures = [witnessed.friction.failure for witnessed in seen if witnessed.friction.failure]
    cured = {
        (witnessed.family, failure.start): (failure, change)
        for witnessed in reversed(seen)
        if (failure := witnessed.friction.failure) and failure.ending != "again"
        for change in failure.changes
        if change.key == key
    }
    draft = from_change(list(cured.values())[::-1], failures)
    draft.proven_in = support
    return draft


def write_or_none(seen: list[Witnessed]) -> Draft | None:
    try:
        return write(seen)
    except verifier.Refused:
        return None


def from_change(cured: list[tuple[Failure, Change]], failures: list[Failure]) -> Draft:
    """`cured` are the failures that one change got past, newest first, among all those of their cause."""
    starts = [each for each, _ in Counter(failure.start for failure, _ in cured).most_common()]
    # A start such as `tool exec` could be any job at all.
    starts = ([start for start in starts if start[-1] not in RUNS_ANOTHER] or starts)[:3]
    # A script may have been renamed, so the latest session spells a missing word.
    is_missing = cured[0][0].symptom == "bad_subcommand"
    failure, change = next(each for each in cured if is_missing or each[0].start == starts[0])
    check = check_for(failures, change)
    change = replace(change, old=_shareable(change.old), new=_shareable(change.new))
    failure = replace(failure, start=_shareable(failure.start))
    jobs = series([code(shareable(" ".join(start))) for start in starts])
    title, mistake = _in_words(failure, change, jobs)
    instruction = title
    reason = f"{mistake} {_OUTCOMES.get(failure.symptom, 'fails here')}"
    if failure.symptom == "missing_program" and mistake == code(failure.start[0]):
        reason = f"{mistake} is not on the PATH here"
    elif failure.symptom == "work" and change.kind == "step":
        reason = f"It fixes by itself much of what {code(' '.join(failure.start))} reports"
    elif change.kind == "step":
        instruction = f"Make sure that {code(' '.join(change.new))} has been run before {jobs}"
    elif change.kind == "start" and change.new:
        usual, times = Counter(each.worked_as for each, _ in cured).most_common(1)[0]
        if times >= verifier.MIN_WITNESSES and usual.startswith(f"{' '.join(change.new)} "):
            instruction += f", as in {code(usual)}"
    elif change.kind == "escalation":
        reason = "Inside it, a run fails"
    if any(STAND_IN in each for each in change.new):
        reason += f". {STAND_IN} stands for a secret: ask the user for it"
    return Draft(
        title=title,
        text=f"{instruction}. {reason}.",
        name=slug(
            "when running", failure.start[0].rpartition("/")[2], *failure.start[1:], *change.new
        ),
        when=f"before running {code(' '.join(failure.start))}, or when it has just failed",
        steps=[],
        check=check,
        symptom="" if failure.symptom == "work" else failure.signature,
        is_from_failures=failure.symptom == "work",
        prefer=OUTSIDE_THE_SANDBOX
        if change.kind == "escalation"
        else " ".join(change.new if change.kind in ("start", "step") else ()),
        over=" ".join(change.old) if change.kind == "start" and change.new else "",
        about_machine=failure.is_about_machine,
        for_person="You could instead allow this in your client's sandbox settings. ax never does that for you."
        if change.kind == "escalation"
        else "",
    )


def _shareable(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(shareable, words))


def _in_words(failure: Failure, change: Change, jobs: str) -> tuple[str, str]:
    """The instruction, and the subject of the sentence that says what happens otherwise."""
    old, new = code(" ".join(change.old)), code(" ".join(change.new))
    match change.kind:
        case "start" if not change.new:
            return f"Do not start commands with {old}", "It"
        case "start" if (
            failure.telltale is None and jobs != old
        ):  # The old way may be right for other jobs.
            return f"Run {jobs} with {new}, not {old}", f"With {old} it"
        case "start":
            return f"Run {new}, not {old}", old
        case "options" if change.old and change.new:
            return f"Pass {new} to {jobs}, not {old}", f"With {old} it"
        case "options" if change.old:
            return f"Do not pass {old} to {jobs}", f"With {old} it"
        case "options":
            return f"Pass {new} to {jobs}", "Without that it"
        case "argument":
            return f"Call {jobs} without {old}", f"With {old} it"
        case "variable":
            return f"Set {new} when you run {jobs}", "Without that it"
        case "folder":
            place = "the repository's root" if change.new == (".",) else new
            return f"Run {jobs} from {place}", "Elsewhere it"
        case "escalation":
            return f"Ask for approval to run {jobs} {OUTSIDE_THE_SANDBOX}", ""
        case "step":
            return (
                f"Run {new} before {jobs}",
                f"Until it has, {code(' '.join(failure.start))}",
            )
        case "quoting":
            shape = (failure.telltale or {})["unquoted"]
            return (
                f"Quote {_SHAPES.get(shape) or 'the pattern in ' + code(shape.partition('=')[0])}",
                "Unquoted, it",
            )


_SHAPES = {
    "==*": "any word that starts with `=`, such as a `===` separator",
    "*[?]*=*": "any URL that holds a `?`",
    "*[*]*": "any pattern that is meant for the command, and not for the shell",
    "*[[]*": "any path or argument that holds square brackets",
}


def _from_rules(seen: list[Witnessed]) -> Draft:
    """The words are the person's own. One retro's item is noted, and proposed with a second."""
    rules = [witnessed.friction.rule for witnessed in seen if witnessed.friction.rule]
    is_order = any(rule.is_standing for rule in rules)
    is_noted = any(witnessed.friction.kind == "note" for witnessed in seen)
    verifier.ensure_witnessed(witnesses(seen), is_order or is_noted)
    rule = _most_typical(rules[:20])
    text = one_line(rule.text, 300).replace("<!--", "").replace("-->", "")
    if not rule.prefer:
        verifier.ensure_specific(text)
    verifier.ensure_safe(
        [text],
        asked_for=text if any(witnessed.friction.origin == "person" for witnessed in seen) else "",
    )
    overs = [each for each, _ in Counter(r.over for r in rules if r.over).most_common(3)]
    if len(overs) > 1 or (overs and not preference_in(text)[1]):
        text = f"Use {code(rule.prefer)}, not {' or '.join(map(code, overs))}"
    elif not text.startswith(("`", rule.prefer or "`")):
        text = text[0].upper() + text[1:]
    draft = from_words(text)
    draft.prefer, draft.over = rule.prefer, next(iter(overs), "")
    draft.phases = sorted({rule.phase for rule in rules} - {""})
    draft.needs_witnesses = 1 if is_order else verifier.MIN_WITNESSES
    return draft


def _most_typical(rules: list[Rule]) -> Rule:
    """The wording that has most in common with the others. Ties go to the newest."""
    rules = [rule for rule in rules if rule.over] or rules
    return max(
        rules,
        key=lambda own: sum(overlap(keywords(own.text), keywords(rule.text)) for rule in rules),
    )


def from_words(text: str) -> Draft:
    """A draft of a stated rule. It gets a check where the words plainly name a command or a path."""
    prefer, over = preference_in(text.rstrip("."))
    return Draft(
        title=clip(text.rstrip("."), 100),
        text=text + ("." if text[-1].isascii() and text[-1] not in ".!?" else ""),
        name=slug("rule", *text.split()[:8]),
        when="before starting work in which this could come up",
        steps=[],
        check=check_in(text),
        prefer=prefer if over else "",
        over=over,
    )
