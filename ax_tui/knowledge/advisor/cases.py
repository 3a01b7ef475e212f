"""Scored traces as evaluation cases, and how an answer to one is marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ax_tui.core.entry_bodies import Excerpt, Incident, Learning
from ax_tui.core.language.words import NEGATION, keywords, overlap
from ax_tui.core.redaction import clean
from ax_tui.knowledge.advisor import traces
from ax_tui.knowledge.advisor.retrieval import topic_of
from ax_tui.store.ledger import authors, entries

SAME_QUESTION = 0.8
HELD_OUT_EVERY = 3
# An answer with more key words than this many times the correction's, and a few, is padded.
ALLOWED_LENGTH = 3
_VERDICT_WORDS = keywords(
    "wrong outdated incorrect bad useless unhelpful stale right correct good answer"
)


@dataclass(frozen=True, slots=True)
class Case:
    """`expected` is the correction, or an answer that was confirmed. `wrong` is one that was not."""

    question: str
    expected: str
    entries: tuple[str, ...]
    code: str = ""
    sources: list[Excerpt] = field(default_factory=list, hash=False)
    wrong: str = ""
    weight: float = 1

    @property
    def wanted(self) -> frozenset[str]:
        """Repeating the question, or the wrong answer, earns nothing."""
        known = _terms(self.question)[0] | _terms(self.wrong)[0] | _VERDICT_WORDS
        return _terms(self.expected)[0] - known

    def mark(self, answer: str) -> float:
        said, (right, ruled_out) = _terms(answer)[0], _terms(self.expected)
        allowed = ALLOWED_LENGTH * len(right) + 20
        share = len(said & self.wanted) / len(
            self.wanted | said & ruled_out - _terms(self.question)[0]
        )
        return share * min(1, allowed / max(1, len(said)))


def _terms(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The key words and numbers that a text stands for, and those that it only denies."""
    affirmed, denied = set[str](), set[str]()
    for clause in re.split(r"[,;.:]\s|\n", text):
        turn = found.start() if (found := NEGATION.search(clause)) else len(clause)
        for own, part in ((affirmed, clause[:turn]), (denied, clause[turn:])):
            own.update(keywords(part), re.findall(r"\b\d+(?:\.\d+)*\b", part))
    return frozenset(affirmed), frozenset(denied - affirmed)


def split_cases() -> tuple[list[Case], list[Case]]:
    """For training, and held out, newest first. A question's side is fixed by its first feedback."""
    distinct: list[list[Case]] = []
    for case in _from_traces():
        if twins := next((each for each in distinct if _ask_the_same(each[0], case)), None):
            twins.append(case)
        else:
            distinct.append([case])
    training, held_out = list[Case](), list[Case]()
    for number, twins in enumerate(distinct, 1):
        side = training if number % HELD_OUT_EVERY else held_out
        side[:0] = [case for case in twins if case.wanted][-1:]
    lent = (
        case for case in _from_packs() if not any(_ask_the_same(case, each) for each in held_out)
    )
    return [*training, *sorted(lent, key=lambda case: -case.weight)], held_out


def _ask_the_same(one: Case, other: Case) -> bool:
    alike = overlap(topic_of(one.question), topic_of(other.question))
    return alike >= SAME_QUESTION or one.question == other.question


def _from_traces() -> Iterator[Case]:
    """Without the corrections among their sources, which would give the answer away."""
    for scored_trace in traces.in_order_of_first_feedback():
        if (said := scored_trace.feedback) is None:
            continue
        trace, is_good = scored_trace.trace, said.score >= traces.GOOD_SCORE
        answer = trace.answer if trace.model else ""
        yield Case(
            trace.question,
            answer if is_good else said.comment,
            (scored_trace.id, scored_trace.feedback_id),
            trace.code_context,
            [source for source in trace.sources if source.kind != "correction"],
            "" if is_good else answer,
        )


def _from_packs() -> Iterator[Case]:
    weights = authors.weights()
    for entry in (each for each in entries.of_form("learning") if each.is_imported):
        sources = [
            e for other in entry.related("derived_from")[-1:] for e in entries.with_id(other)
        ]
        if (weight := weights.get(entry.signer)) and sources:
            question = clean(
                f"How do I keep this from happening? {sources[0].read_as(Incident).what_happened}"
            )
            case = Case(
                question[:2_000],
                clean(entry.read_as(Learning).fix)[:2_000],
                (entry.id,),
                weight=weight,
            )
            if case.wanted:
                yield case
