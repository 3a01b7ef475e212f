"""What the advisor was asked, and how each answer was scored."""

from typing import NamedTuple

from ax_tui.clients.models.choosing import model_for
from ax_tui.core import config
from ax_tui.core.entry_bodies import Feedback, Trace
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Author
from ax_tui.core.redaction import clean
from ax_tui.core.shell.bypass import advises_a_bypass
from ax_tui.core.text import one_line
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.advisor import checkpoints
from ax_tui.store.database import ledger
from ax_tui.store.diary import reading, writing
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import entries

GOOD_SCORE = 0.7
MAX_COMMENT = 2_000


class Scored(NamedTuple):
    """With the latest feedback, if there is any."""

    id: str
    at: float
    trace: Trace
    feedback_id: str = ""
    feedback: Feedback | None = None


class Status(NamedTuple):
    checkpoint: int
    traces: int
    with_feedback: int
    average_score: float | None
    student: str | None
    teacher: str | None


def asked_in(scope: Scope, limit: int) -> list[Scored]:
    """Newest first."""
    found = (each for each in recent() if each.at >= scope.since)
    return [each for each in found if scope.path in (None, each.trace.repository)][: limit or None]


def recent(limit: int = 0) -> list[Scored]:
    """Newest first."""
    said = {
        entry.read_as(Feedback).trace: (entry.id, entry.read_as(Feedback))
        for entry in entries.of_form("feedback")
    }
    traces = [(entry, entry.read_as(Trace)) for entry in entries.of_form("trace", limit)[::-1]]
    return [
        Scored(each.id, each.at, trace, *said.get(trace.index, ("", None)))
        for each, trace in traces
    ]


def in_order_of_first_feedback() -> list[Scored]:
    scored = {scored_trace.trace.index: scored_trace for scored_trace in recent()}
    order = dict.fromkeys(entry.read_as(Feedback).trace for entry in entries.of_form("feedback"))
    return [scored[each] for each in order if each in scored]


def next_index() -> int:
    return entries.last_trace_index() + 1


def give_feedback(
    index: int | None, scope: Scope, score: float, label: str, comment: str, author: Author
) -> Scored:
    """For the latest trace in scope unless one is named. It supersedes earlier feedback, but keeps its comment."""
    if not 0 <= score <= 1:
        raise UsageError("A score is from 0 to 1.")
    if len(comment) > MAX_COMMENT:
        raise UsageError(f"A comment may have {MAX_COMMENT:,} characters. Shorten it.")
    if advises_a_bypass(comment):
        raise AxError(
            "That would teach a way round a safeguard, which ax never does. State the real fix."
        )
    with ledger.writing():
        found = (
            entries.latest_trace(scope.path)
            if index is None
            else reading.matching(f"trace:{index}")
        )
        if not found:
            which = (
                "to score yet. Ask a question first"
                if index is None
                else f"{index}. List the traces"
            )
            raise AxError(f"There is no trace {which}.")
        trace = found[0].read_as(Trace)
        earlier = [each for each in entries.referring_to(found[0].id) if each.form == "feedback"][
            -1:
        ]
        comment = comment.strip() or "".join(entry.read_as(Feedback).comment for entry in earlier)
        feedback = Feedback(
            trace.index, float(score), one_line(clean(label), 60), clean(comment).strip()
        )
        own_id = writing.write(
            feedback,
            author,
            tags=[feedback.label] if feedback.label else [],
            derived_from=[found[0].id],
            supersedes=earlier[0].id if earlier else "",
        )
    return Scored(found[0].id, found[0].at, trace, own_id, feedback)


def student(given: str = "") -> str:
    """Its sources, and the traces that it is trained on, may come from any session."""
    return given or config.load().models.student or model_for(sessions.all_clients())


def teacher(given: str = "") -> str:
    return given or config.load().models.teacher or student()


def status() -> Status:
    traces = recent()
    scores = [scored_trace.feedback.score for scored_trace in traces if scored_trace.feedback]
    average = round(sum(scores) / len(scores), 3) if scores else None
    version = checkpoints.history()[-1].checkpoint.version
    return Status(version, len(traces), len(scores), average, student() or None, teacher() or None)
