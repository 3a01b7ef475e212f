"""Proposals as the front ends show them."""

from typing import get_args

from msgspec import Struct

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Backtest, Confidence, Draft, Form, Status
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.core.text import has_words
from ax_tui.core.tolls import Toll
from ax_tui.core.verdicts import FollowUp
from ax_tui.fixes.proposals.backtests import why_no_guard
from ax_tui.fixes.proposals.ranking import score
from ax_tui.lessons.learning.known_errors import why_no_hint
from ax_tui.lessons.learning.verifier import WITNESSES_TO_PROMOTE, is_refuted
from ax_tui.store.graph import events
from ax_tui.store.ledger import evidence, experiments, lessons, proposals, repositories
from ax_tui.store.ledger.models import Experiment, Lesson, Proposal


class ProposalView(Struct, frozen=True):
    """`repository` is the main checkout, or None for a lesson that belongs to the user.

    `stored_words` are those that it had when it was read, whatever `draft` is replaced with.
    """

    sig: str
    lesson: str
    form: Form
    status: Status
    draft: Draft
    sessions: int
    frequency: int
    toll: Toll
    first_at: float
    last_at: float
    repository: str | None
    repository_ids: list[str]
    backtest: Backtest
    covered_by: str | None
    follow_up: FollowUp | None
    is_withdrawn: bool
    stored_words: tuple[str, ...]

    @property
    def headline(self) -> str:
        if self.follow_up is None:
            return self.draft.title
        return f"{self.follow_up.purpose.capitalize()}: {self.draft.title}"

    @property
    def only_removes(self) -> bool:
        return self.follow_up is not None and self.follow_up.removes

    @property
    def confidence(self) -> Confidence:
        return self.draft.confidence_with(self.sessions)

    @property
    def forms(self) -> list[Form]:
        """The forms that this lesson can take."""
        if self.draft.is_correction:
            return ["guidance"]
        why_not = {"hook": self.why_no_guard, "hint": self.why_no_hint}
        return [form for form in get_args(Form) if not why_not.get(form)]

    @property
    def why_no_hint(self) -> str | None:
        return why_no_hint(self.lesson, self.draft)

    @property
    def why_no_guard(self) -> str | None:
        return why_no_guard(self.draft, self.backtest)

    @property
    def project(self) -> str:
        return self.repository.rpartition("/")[2] if self.repository else "all projects"


class Quote(Struct, frozen=True):
    session: str
    at: float
    quote: str
    event: int | None

    @property
    def turn(self) -> int | None:
        place = events.place_of(self.event) if self.event else None
        return place[1] if place and place[0] == self.session else None


def list_proposals(
    status: Status | None = "open",
    form: Form | None = None,
    matching: str = "",
    repository: str | None = None,
    since: float = 0,
) -> list[ProposalView]:
    """A `repository` keeps those that would apply there: its own, and the user's."""
    by_id = {lesson.id: lesson for lesson in lessons.unmerged()}
    found = [
        (proposal, by_id[proposal.lesson])
        for proposal in proposals.unmerged(status)
        if proposal.lesson in by_id
        and _applies_in(proposal, by_id[proposal.lesson], repository)
        and (proposal.status != "open" or _holds_up(proposal, by_id[proposal.lesson]))
    ]
    now, checkouts = clock.now(), repositories.main_checkouts()
    found.sort(
        key=lambda pair: (
            pair[0].follow_up is None and pair[1].witnesses < WITNESSES_TO_PROMOTE,
            -score(pair[1], pair[0].backtest, now),
            pair[0].sig,
        )
    )
    views = [_view(proposal, lesson, checkouts) for proposal, lesson in found]
    return [
        view
        for view in views
        if form in (None, view.form)
        and view.last_at >= since
        and has_words(
            f"{view.draft.title} {view.draft.text} {view.form} {view.project} {view.sig}", matching
        )
    ]


def _applies_in(proposal: Proposal, lesson: Lesson, repository: str | None) -> bool:
    """One that is in force goes where it was accepted for, which may not be where it was learnt."""
    if repository is None:
        return True
    accepted = _in_force(proposal)
    places = accepted.repositories if accepted else lesson.repositories * bool(lesson.repository)
    return not places or repository in repositories.current(places)


def _in_force(proposal: Proposal) -> Experiment | None:
    return experiments.in_force_for(proposal.sig) if proposal.status == "accepted" else None


def _holds_up(proposal: Proposal, lesson: Lesson) -> bool:
    return not proposal.is_withdrawn if proposal.follow_up else not _why_withheld(proposal, lesson)


def _why_withheld(proposal: Proposal | None, lesson: Lesson) -> str | None:
    if not (proposal and lesson.supported and lesson.witnesses >= lesson.draft.needs_witnesses):
        return "Too few independent sessions show it."
    if proposal.covered_by and (
        why_no_guard(lesson.draft, proposal.backtest) or not proposal.backtest.mistakes
    ):
        return f"{tilde(proposal.covered_by)} already says this."
    if is_refuted(proposal.backtest):
        return "The call that it warns of has mostly worked in the history."
    return None


def why_withheld(lesson: str) -> str | None:
    """None if its first fix is in the queue, or has been decided."""
    proposal = proposals.fix_for(lesson)
    is_decided = proposal and proposal.status != "open"
    return None if is_decided else _why_withheld(proposal, lessons.get(lesson))


def find_proposal(given: str) -> ProposalView:
    """By a unique prefix of its sig, of the part after the form, or of its lesson's id."""
    named = lessons.ids_starting(given) if given and "__" not in given else []
    sigs = sorted({*proposals.sigs_starting(given), *filter(None, map(_standing_for, named))})
    if named and not sigs:
        lesson = short_id(named[0])
        raise AxError(f"Lesson {lesson} has no proposal yet. See `ax lessons show {lesson}`.")
    if not sigs:
        raise AxError(f"No proposal matches {given!r}. {step('see_proposals')} them all.")
    if len(sigs) > 1:
        raise AxError(
            f"{given!r} matches {len(sigs)} proposals, such as {short_id(sigs[0])}. Type more of it."
        )
    proposal = proposals.get(sigs[0])
    return _view(proposal, lessons.get(proposal.lesson), repositories.main_checkouts())


def _standing_for(lesson: str) -> str | None:
    """The sig that a lesson's id means: the fix in force, which may be a follow-up, or its first."""
    in_force = [each.sig for each in experiments.running() if each.lesson == lesson]
    return in_force[-1] if in_force else sig_of(lesson)


def sig_of(lesson: str) -> str | None:
    fix = proposals.fix_for(lesson)
    return fix.sig if fix else None


def evidence_for(lesson: str) -> list[Quote]:
    """The quotes behind a lesson. It leads with one entry for each witness."""
    return [
        Quote(each.session, each.at, each.quote, each.event) for each in evidence.of_lesson(lesson)
    ]


def _view(proposal: Proposal, lesson: Lesson, checkouts: dict[str, str]) -> ProposalView:
    accepted = _in_force(proposal)
    draft = proposal.follow_up.draft if proposal.follow_up else lesson.draft
    draft = accepted.draft if accepted else draft
    repository, repository_ids = checkouts.get(lesson.repository or ""), lesson.repositories
    if proposal.follow_up:  # It goes where the fix went.
        judged = experiments.get(proposal.follow_up.experiment)
        repository, repository_ids = judged.checkout, judged.repositories or repository_ids
    elif accepted and lesson.repository not in accepted.repositories:  # Accepted for another scope.
        repository = checkouts.get(next(iter(accepted.repositories), ""))
    return ProposalView(
        sig=proposal.sig,
        lesson=lesson.id,
        form=accepted.form if accepted else proposal.form,
        status=proposal.status,
        draft=draft,
        sessions=lesson.witnesses,
        frequency=proposal.backtest.matched_calls or lesson.occurrences,
        toll=lesson.toll,
        first_at=lesson.first_at,
        last_at=lesson.last_at,
        repository=repository,
        repository_ids=repository_ids,
        backtest=proposal.backtest,
        covered_by=proposal.covered_by,
        follow_up=proposal.follow_up,
        is_withdrawn=proposal.is_withdrawn,
        stored_words=(draft.title, draft.text, draft.name, draft.when, *draft.steps),
    )
