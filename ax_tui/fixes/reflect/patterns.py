"""Friction that recurs in independent sessions, with what it cost and what became of it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from ax_tui.core import tolls
from ax_tui.core.errors import AxError
from ax_tui.core.events import id_of
from ax_tui.core.findings import Witnessed
from ax_tui.core.text import code, gist
from ax_tui.fixes.proposals.queue import ProposalView, Quote, find_proposal, why_withheld
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.friction import catalogue
from ax_tui.lessons.learning import rules_writer, verifier
from ax_tui.store.graph import dossiers, frictions, queues
from ax_tui.store.graph.dossiers import FrictionRow, Shown
from ax_tui.store.ledger import proposals, repositories

Kind = Literal["error", "request", "correction"]
MAX_ROWS_READ = 150


class Pattern:
    """`rows` are its friction, newest first."""

    def __init__(self, cause: str, rows: list[FrictionRow]) -> None:
        self.cause, self.rows = cause, sorted(rows, key=lambda row: -row.at)
        self.id = id_of(cause)
        self.sessions = len({row.family for row in rows})
        self.calls = sum(row.calls for row in rows)
        self.tokens = sum(row.tokens for row in rows)
        self.toll = tolls.total(row.toll for row in rows)

    @property
    def cost(self) -> float:
        """What it is ranked by."""
        return self.toll.weight_for(len(self.rows), self.kind == "error")

    @property
    def is_a_red_check(self) -> bool:
        return self.rows[0].kind == "check"

    @property
    def kind(self) -> Kind:
        if self.rows[0].kind in ("error", "check"):
            return "error"
        requests = sum(row.kind == "request" for row in self.rows)
        return "request" if 2 * requests > len(self.rows) else "correction"

    @cached_property
    def seen(self) -> list[Witnessed]:
        return frictions.in_rows(row.number for row in self.rows[:MAX_ROWS_READ])

    @cached_property
    def title(self) -> str:
        """In the words that it most often has."""
        found = [witnessed.friction for witnessed in self.seen]
        if self.is_a_red_check:
            return f"{code(self.cause.partition(':')[2])} fails"
        if lines := [friction.failure.line for friction in found if friction.failure]:
            return code(Counter(lines).most_common(1)[0][0], 160)
        said = [own.text for friction in found if (own := friction.rule or friction.phrase)]
        if not said:
            return found[0].problem
        return f"“{gist(Counter(sorted(said, key=len)).most_common(1)[0][0], 120)}”"

    @cached_property
    def headline(self) -> str:
        """For a list, where no evidence tells which command printed an error."""
        lines = [each.friction.failure.headline for each in self.seen if each.friction.failure]
        if self.is_a_red_check or not lines:
            return self.title
        return code(Counter(lines).most_common(1)[0][0], 160)

    @property
    def evidence(self) -> list[Quote]:
        """One quote for each witness."""
        leading = {witnessed.family: witnessed for witnessed in reversed(self.seen)}
        return [
            Quote(
                witnessed.session,
                witnessed.friction.at,
                witnessed.friction.quote,
                witnessed.friction.event,
            )
            for witnessed in sorted(leading.values(), key=lambda each: -each.friction.at)
        ]

    @cached_property
    def proposal(self) -> ProposalView | None:
        """Of its lesson, unless that is withheld from the queue."""
        own = self._proposal_even_if_withheld
        return own if own and not why_withheld(own.lesson) else None

    @cached_property
    def _proposal_even_if_withheld(self) -> ProposalView | None:
        places = {row.repository for row in self.rows}
        fed = proposals.fixes_fed_by(self.cause)
        sigs = [fix.sig for place, fix in fed if repositories.current([place])[0] in places]
        return find_proposal(sigs[0]) if sigs else None

    @property
    def why_not(self) -> str | None:
        """The verifier's reason for there being no proposal."""
        if self.proposal:
            return None
        if (withheld := self._proposal_even_if_withheld) and withheld.draft.author != "ax":
            return why_withheld(withheld.lesson)
        try:
            rules_writer.write(self.seen)
        except verifier.Refused as refusal:
            return str(refusal)
        elsewhere = "No one repository shows its fix in two sessions."
        return why_withheld(withheld.lesson) if withheld else elsewhere


def has_no_current_patterns() -> bool:
    """Nothing has been read yet, or only by an earlier release."""
    return queues.mark("friction version") != str(catalogue.VERSION)


def list_patterns(scope: Scope) -> list[Pattern]:
    """Costliest first. Red tests and builds are the work itself, unless one has a lesson."""
    shown = Shown(scope.repository, scope.client, reader="")
    found = _recurring(dossiers.friction_by_cause(shown, everywhere=True))
    found = [pattern for pattern in found if not pattern.is_a_red_check or pattern.proposal]
    found = [pattern for pattern in found if pattern.rows[0].at >= scope.since]
    return sorted(found, key=lambda pattern: (-pattern.cost, pattern.id))


def patterns_of(subject: Subject) -> list[Pattern]:
    return _recurring(dossiers.friction_by_cause(subject.shown))


def find_pattern(given: str, scope: Scope) -> Pattern:
    found = [pattern for pattern in list_patterns(scope) if given and pattern.id.startswith(given)]
    if len(found) != 1:
        problem = "matches several patterns" if found else f"matches no pattern in {scope.label}"
        raise AxError(f"{given!r} {problem}. `ax reflect patterns` lists them.")
    return found[0]


def _recurring(by_cause: dict[str, list[FrictionRow]]) -> list[Pattern]:
    found = (Pattern(cause, rows) for cause, rows in by_cause.items() if len(rows) > 1)
    return list(
        _one_for_each_cause(
            [pattern for pattern in found if pattern.sessions >= verifier.MIN_WITNESSES]
        )
    )


def _one_for_each_cause(patterns: list[Pattern]) -> Iterator[Pattern]:
    claimed: dict[int, Pattern] = {}
    for pattern in sorted(
        patterns, key=lambda pattern: (-len(pattern.rows), -pattern.calls, pattern.id)
    ):
        if pattern.rows[0].kind == "error":
            twins = Counter(claimed[row.event] for row in pattern.rows if row.event in claimed)
            if any(
                shared >= verifier.SAME_CALLS * len(twin.rows) for twin, shared in twins.items()
            ):
                continue
            claimed |= {row.event: pattern for row in pattern.rows}
        yield pattern
