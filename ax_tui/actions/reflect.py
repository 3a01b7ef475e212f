"""Reflect on a history: through a model, through the agent that is asking, or in the user's own words."""

import threading
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.actions.retro import running_session
from ax_tui.actions.reword import reworded
from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.text import slug
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.fixes.reflect import answer, planning
from ax_tui.fixes.reflect.answer import Refusal
from ax_tui.fixes.reflect.patterns import Pattern
from ax_tui.fixes.reflect.planning import Plan
from ax_tui.fixes.reflect.receipts import receipt_for
from ax_tui.fixes.reflect.running import Run
from ax_tui.fixes.reflect.subjects import Subject, subjects_in
from ax_tui.fixes.reflect.submission import Outcome, Submission, outcome_of
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import why_no_sessions
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.own_words import draft_from
from ax_tui.lessons.learning.pattern_checks import with_check_of
from ax_tui.lessons.learning.stated import Source, state_with_evidence
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import decisions, reflections


class Receipted(Struct, frozen=True):
    """`passed` are the titles of the lessons that the `receipt` carries."""

    passed: list[str]
    refused: list[Refusal]
    receipt: str | None


def subjects(scope: Scope) -> list[Subject]:
    return subjects_in(scope, running_session() or "")


def plan(scope: Scope, model: str = "", *, will_ask: bool = True) -> Plan:
    if not sessions.has_any():
        raise AxError(why_no_sessions())
    if not (found := subjects(scope)):
        raise AxError(
            f"ax knows no sessions in {scope.label}, so there is nothing to reflect on. "
            f"{step('see_sessions')} those that it has read."
        )
    if not (found := planning.worth_reading(found)):
        raise AxError(
            "No repository has two sessions and something new. "
            f"{step('reflect_on_one', leads=True)} to read it anyway."
        )
    return planning.plan_for(found, model) if model or will_ask else planning.plan_unasked(found)


def run(
    planned: Plan,
    on_progress: Callable[[str], None] = lambda step: None,
    cancel: threading.Event | None = None,
) -> tuple[Run, Outcome]:
    """Raises the first problem if no answer came at all."""
    done = Run(planned, on_progress, cancel)
    done.carry_out()
    if not done.answers:
        raise done.problems[0]
    on_progress("Backtesting the lessons")
    catch_up()
    return done, outcome_of(done.submission)


def submit(text: str, scope: Scope) -> Outcome:
    submission = _verified(text, scope, store=True)
    submission.save_reports(scope.client, clock.now())
    # An answer of no lessons is a reflection too. One that was refused whole may be tried again.
    unrefused = [scope.repository] if scope.repository and not submission.refused else []
    for repository in submission.repositories or unrefused:
        reflections.record(repository, clock.now(), was_answered=True)
    catch_up()
    return outcome_of(submission)


def submit_read_only(text: str, scope: Scope) -> Receipted:
    submission = _verified(text, scope, store=False)
    receipt = receipt_for(submission, scope) if submission.passed or submission.reports else None
    return Receipted([lesson.title for lesson in submission.passed], submission.refused, receipt)


def _verified(text: str, scope: Scope, *, store: bool) -> Submission:
    lessons, reports, refused = answer.parse(text)
    submission, reader = Submission(refused=refused), running_session() or ""
    submission.add(lessons, scope, reader, store=store)
    submission.add_reports(reports, scope, reader)
    return submission


def word_a_fix(pattern: Pattern, typed: str) -> ProposalView:
    """The user's own words, with the pattern's evidence and check. Numbered lines make it a skill.

    They take the place of a proposal that the pattern has, even one that was rejected.
    """
    if (taken := pattern.proposal) and taken.status == "accepted":
        raise AxError(
            f"Its fix is accepted. To change that, first {step('undo_accept', short_id(taken.sig))}."
        )
    draft = _draft_for(pattern, typed)
    if taken:
        decisions.reopen(taken.sig)
    leading = list({witnessed.family: witnessed for witnessed in reversed(pattern.seen)}.values())[
        ::-1
    ]
    sources = [
        Source(own.origin, own.quote, witnessed.repository, witnessed.session, own.event, at=own.at)
        for witnessed in leading[: verifier.MIN_WITNESSES]
        for own in [witnessed.friction]
    ]
    causes = {pattern.cause: {witnessed.repository for witnessed in pattern.seen}}
    twins = [taken.lesson] if taken else []
    return find_proposal(propose_now(state_with_evidence(draft, sources, causes, twins)))


def _draft_for(pattern: Pattern, typed: str) -> Draft:
    request = pattern.title.strip("“”") if pattern.kind == "request" else ""
    has_only_steps = all(
        line[:1].isdigit() or line[:1].isspace() for line in typed.splitlines() if line
    )
    lead = f"{request or f'When this comes up: {pattern.title}'}.\n\n" * (
        has_only_steps and bool(typed.strip())
    )
    draft = reworded(Draft("", "", "", "", [], form="skill"), lead + typed)
    verifier.ensure_safe([draft.text, *draft.steps], asked_for=typed)
    plain = draft_from(draft.text)
    if draft.steps:
        when = f"when the user asks: {request}" if request else plain.when
        name = slug(*(request or draft.title).split()[:5])
        return replace(draft, name=draft.name or name, when=draft.when or when, request=request)
    verifier.ensure_specific(draft.text)
    draft = replace(plain, title=draft.title, text=draft.text, author="user")
    draft.about_machine = all(
        witnessed.friction.failure and witnessed.friction.failure.is_about_machine
        for witnessed in pattern.seen
    )
    return with_check_of(draft, [pattern.seen])
