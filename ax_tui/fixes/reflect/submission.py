"""Verify a writer's lessons, and store those that pass."""

from collections.abc import Iterable

from msgspec import Struct

from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal, sig_of, why_withheld
from ax_tui.fixes.reflect import in_force
from ax_tui.fixes.reflect.answer import Refusal, Report, Submitted
from ax_tui.fixes.reflect.in_force import Inspected
from ax_tui.fixes.reflect.verifying import Verified, verify
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.stated import Source, state_with_evidence
from ax_tui.lessons.learning.verifier import Refused
from ax_tui.store.ledger import lessons


class Submission(Struct):
    """`lessons` are the ids of those that were stored, and `repositories` theirs."""

    passed: list[Submitted] = []
    refused: list[Refusal] = []
    lessons: list[str] = []
    repositories: set[str] = set()
    reports: list[Report] = []
    inspected: list[Inspected] = []

    def add_reports(self, reports: Iterable[Report], scope: Scope, reader: str = "") -> None:
        """Verify them. Nothing is stored until `save_reports`."""
        for report in reports:
            try:
                inspected = in_force.inspect(report, scope, reader)
            except Refused as refusal:
                title = f"The report on {one_line(clean(report.lesson), 40)}"
                self.refused.append(Refusal(title, str(refusal)))
            else:
                self.reports.append(report)
                self.inspected.append(inspected)

    def save_reports(self, client: str, at: float, first: int = 0) -> None:
        """`at` is when the sessions were read."""
        for inspected in self.inspected[first:]:
            in_force.save(inspected, client, at)

    def add(
        self, written: Iterable[Submitted], scope: Scope, reader: str = "", *, store: bool = True
    ) -> None:
        """`reader` is the session that wrote them, which is no witness."""
        limit = len(self.passed) + verifier.MAX_LESSONS
        for lesson in written:
            try:
                if len(self.passed) == limit:
                    raise Refused(f"Only the first {verifier.MAX_LESSONS} lessons are taken.")
                verified = verify(lesson, scope, reader, fresh=set(self.lessons))
            except Refused as refusal:
                self.refused.append(Refusal(one_line(clean(lesson.title), 120), str(refusal)))
                continue
            self.passed.append(lesson)
            if store:
                self.lessons.append(_stored(verified))
                self.repositories.add(verified.repository)


class Outcome(Struct, frozen=True):
    proposals: list[ProposalView]
    refused: list[Refusal]
    inspected: list[Inspected]


def outcome_of(submission: Submission) -> Outcome:
    """Ask after a catch-up, which backtests each lesson and compares it with the user's guidance."""
    proposals, refused = {}, list(submission.refused)
    for written, stored in zip(submission.passed, submission.lessons, strict=True):
        lesson = lessons.standing_id(stored)
        reason = why_withheld(lesson) if lesson else "Its evidence has been forgotten."
        proposal = find_proposal(sig) if lesson and not reason and (sig := sig_of(lesson)) else None
        if proposal and proposal.status == "open":
            proposals[proposal.sig] = proposal
        else:
            reason = f"The user has already {proposal.status} this." if proposal else reason
            refused.append(Refusal(one_line(clean(written.title), 120), reason or ""))
    return Outcome(list(proposals.values()), refused, submission.inspected)


def _stored(verified: Verified) -> str:
    sources = [
        Source(
            "person" if citation.is_the_person else "outcome",
            citation.quote,
            citation.repository,
            citation.event.session,
            citation.event.key,
            at=citation.event.at,
        )
        for citation in verified.cited
    ]
    places = {source.repository for source in sources}
    causes = dict.fromkeys(verified.patterns, places)
    return state_with_evidence(
        verified.draft, sources, causes, [known_lesson.id for known_lesson in verified.twins]
    )
