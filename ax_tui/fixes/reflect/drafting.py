"""Make a draft of a writer's words, with the best check that its evidence allows."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from statistics import median

from msgspec.structs import replace

from ax_tui.core.checks import schema
from ax_tui.core.checks.builders import Predicate, any_of, check_of
from ax_tui.core.findings import Draft, Friction, Witnessed
from ax_tui.core.language.words import keywords, share_of
from ax_tui.core.markdown import spans_in
from ax_tui.core.publishing import shareable
from ax_tui.core.redaction import clean
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.text import slug
from ax_tui.fixes.proposals.backtests import try_out
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.fixes.reflect.answer import Submitted
from ax_tui.fixes.reflect.citations import Citation
from ax_tui.history.session import verifications
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.pattern_checks import with_check_by_result, with_check_of
from ax_tui.lessons.learning.rules_writer import write_or_none
from ax_tui.lessons.rulebook import predicates
from ax_tui.lessons.rulebook.checks import check_in
from ax_tui.store.graph import frictions
from ax_tui.store.ledger import lesson_sources

_NUMBER = re.compile(r"^(?:\d+[.)]|[-*]) +")
_USE = re.compile(r"^use (?:this |it )?(?:skill )?", re.IGNORECASE)


def worded(written: Submitted) -> Draft:
    """Each part on one line, and without secrets."""

    def tidy(text: str) -> str:
        return " ".join(shareable(text).split())

    title, text = tidy(written.title).rstrip("."), tidy(written.text)
    steps = [_NUMBER.sub("", each) for each in map(tidy, written.steps) if each]
    verifier.ensure_bounded(title, text, steps)
    when = _USE.sub("", tidy(written.when)).rstrip(".")
    draft = Draft(
        title=title,
        text=text,
        name=slug(tidy(written.name) or " ".join(title.split()[:8])),
        when=when[:1].lower() + when[1:] or "before starting work in which this could come up",
        steps=steps,
        author="model",
    )
    if written.form != "skill":
        verifier.ensure_specific(text)
        return draft
    if not steps:
        raise verifier.Refused("A skill needs steps. Without any, give it as guidance.")
    ran = (c for step in steps for span in spans_in(step) for c in shell.parse(span))
    heads = (
        " ".join(cmd.head(command))
        for command in ran
        if cmd.is_a_step(command) and command.argv[1:]
    )
    when = draft.when if when else f"when the user asks you to {title[0].lower()}{title[1:]}"
    return replace(draft, form="skill", when=when, request=title, commands=[*dict.fromkeys(heads)])


def patterns_behind(
    draft: Draft, cited: list[Citation], words: Set[str], home: str
) -> dict[str, list[Witnessed]]:
    """The friction of each cause that the lesson is about as a whole, the most cited first."""
    causes = Counter(seen.friction.cause for citation in cited for seen in citation.found)
    places = {home, *(citation.repository for citation in cited)}
    found = {}
    for cause, times_cited in causes.most_common():
        seen = (
            [witnessed for witnessed in frictions.of_cause(cause) if witnessed.repository in places]
            if cause
            else []
        )
        if not seen or (draft.request and seen[0].friction.failure):
            continue
        friction = next(
            s.friction for citation in cited for s in citation.found if s.friction.cause == cause
        )
        own = _words_in(friction)
        if friction.kind == "check":  # A check fails for many reasons, and a lesson is about one.
            proven = write_or_none(seen)
            is_about_it = bool(proven and proven.prefer and proven.prefer in draft.text)
        else:
            is_about_it = times_cited > 1 or share_of(own, words) >= verifier.MIN_SHARE_OF_A_PATTERN
        if (
            not friction.failure
        ):  # What a lesson takes from one message, most of the others may lack.
            shares = [
                share_of(own & words, _words_in(witnessed.friction)) for witnessed in seen[:100]
            ]
            is_about_it &= median(shares) >= verifier.MIN_SHARE_OF_A_PATTERN
        if is_about_it:
            found[cause] = seen
    cites_an_error = any(not citation.is_the_person for citation in cited)
    return (
        found | _also_cured(draft, words, home) if cites_an_error and not draft.request else found
    )


def _also_cured(draft: Draft, words: Set[str], home: str) -> dict[str, list[Witnessed]]:
    """Uncited errors whose proven fix it gives, for a program that it names. Their lessons would repeat it."""
    proven = lesson_sources.mined_fixes(home)
    found = {}
    for cause in [cause for cause, fix in proven if fix and fix in draft.text]:
        seen = [
            witnessed for witnessed in frictions.of_cause(cause) if witnessed.repository == home
        ]
        jobs = [
            witnessed.friction.failure.start for witnessed in seen if witnessed.friction.failure
        ]
        if any(keywords(" ".join(job)) & words for job in jobs):
            found[cause] = seen
    return found


def _words_in(friction: Friction) -> frozenset[str]:
    said = friction.rule or friction.phrase
    return keywords(friction.failure.line if friction.failure else said.text if said else "")


def checked(
    draft: Draft,
    written: Submitted,
    patterns: list[list[Witnessed]],
    scope: list[str],
    is_asked: bool,
) -> Draft:
    """A suggested check is kept only if it finds the mistake. `is_asked` by the person, more than by errors."""
    if written.check is not None:
        try:
            schema.validate(written.check)
        except schema.InvalidCheck as error:
            raise verifier.Refused(f"Its check is not valid: {error}.") from None
    from_errors = draft if draft.request else with_check_of(draft, patterns)
    prefers_words = (is_asked or not from_errors.check) and not draft.request
    has_failed = any(own[0].friction.failure for own in patterns)
    for check in filter(
        None, [written.check, *(_suggested(written, draft) if prefers_words else ())]
    ):
        candidate = replace(draft, check=check, is_from_failures=has_failed and not is_asked)
        scoped = ScopedCheck.of(candidate, scope)
        if scoped and scoped.finds_a_mistake():
            return candidate
    scoped = ScopedCheck.of(from_errors, scope)
    is_a_plain_ban = check_in(draft.text) is not None
    if scoped and not is_a_plain_ban and verifier.is_refuted(try_out(scoped)):
        return with_check_by_result(draft, patterns)
    return from_errors


def _suggested(written: Submitted, draft: Draft) -> Iterator[Predicate | None]:
    """Only for a command that the lesson itself names, as the person sees nothing else of it."""

    def named(line: str) -> list[shell.Command]:
        commands = shell.parse(clean(line[:200]))
        said = keywords(f"{draft.title} {draft.text}")
        return [
            command
            for command in commands
            if len(commands) == 1 and keywords(" ".join(command.argv)) & said
        ]

    for command in named(written.wrong_command):
        wrong = predicates.exactly(command)
        yield check_of(any_of([predicates.loosely(command), wrong]), wrong)
    for command in named(written.required_command):
        step = {"any": [predicates.loosely(command)]}
        yield check_of(verifications.COMMIT, {"without": {"step": step, "since": predicates.EDIT}})
    yield check_in(draft.text)
