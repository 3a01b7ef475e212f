"""Show a writer the lessons in force, and verify its report of where each was broken."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ax_tui.core import times
from ax_tui.core.ids import short_id
from ax_tui.core.language.words import keywords
from ax_tui.core.text import one_line, series
from ax_tui.fixes.reflect import drafting
from ax_tui.fixes.reflect.answer import Report, Submitted
from ax_tui.fixes.reflect.citations import Citation, citations_of
from ax_tui.fixes.reflect.grounding import Grounds
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.verifier import Refused
from ax_tui.store.ledger import experiments, inspections, repositories
from ax_tui.store.ledger.models import Breach, Experiment, Inspection

# Fewer new words than this only add emphasis.
FEWEST_NEW_WORDS = 3
_EMPHASIS = """important critical crucial essential vital imperative mandatory required requirement obligatory
    compulsory non-negotiable absolutely definitely certainly extremely highly utterly strictly strongly
    seriously urgent warning attention caution note notice reminder rule priority top highest utmost
    exception excuse fail without under circumstances whatsoever matter what ever every single each time
    case make ensure certain careful follow obey skip ignore violate break forbidden prohibited
    unacceptable allowed optional hard firm"""


class Inspected(NamedTuple):
    """A report that passed. `doubts` tell of the parts of it that were left out."""

    lesson: str
    title: str
    repository: str
    cited: list[Citation]
    rewording: str
    doubts: list[str]


def in_force_for(repository: str | None) -> list[Experiment]:
    """One for each lesson. Those with no check lead, as nothing else can judge them."""
    applying = {
        experiment.lesson: experiment
        for experiment in reversed(experiments.running())
        if not experiment.repositories
        or repository in repositories.current(experiment.repositories)
    }
    return sorted(applying.values(), key=lambda each: bool(each.draft.check or each.draft.request))


def section_for(repository: str | None, room: int) -> str:
    """The instruction and the list, or nothing where no lesson is in force."""
    lines = []
    for experiment in in_force_for(repository):
        since = times.local_date(experiment.accepted_at)
        line = f"- {short_id(experiment.lesson)}, since {since}: {one_line(experiment.draft.text, 300)}\n"
        if (room := room - len(line)) > 0:
            lines.append(line)
    return f"{_instruction()}{''.join(lines)}\n" if lines else ""


def inspect(report: Report, scope: Scope, reader: str) -> Inspected:
    """Raises Refused, with the reason. It only reads, so it works inside a sandbox."""
    named = short_id(report.lesson.strip())
    running = in_force_for(scope.repository) if scope.repository else experiments.running()
    experiment = next((each for each in running if short_id(each.lesson) == named), None)
    if experiment is None:
        raise Refused("No lesson in force here has that id.")
    home, cited, doubts = citations_of(report.broken, experiment.draft.text, scope, reader)
    if any(citation.event.at <= experiment.accepted_at for citation in cited):
        doubts.append("what came before it was accepted does not count")
    cited = [citation for citation in cited if citation.event.at > experiment.accepted_at]
    if report.broken and not cited:  # Nor may it then pass for a report that all went well.
        raise Refused(f"None of its refs shows a breach: {series(doubts)}.")
    try:
        rewording = _verified_words(report.reworded, experiment, cited, home)
    except Refused as refusal:
        rewording = ""
        doubts.append(f"its new words were refused. {str(refusal).rstrip('.')}")
    home = home or next(iter(repositories.current(experiment.repositories)), "")
    return Inspected(experiment.lesson, experiment.draft.title, home, cited, rewording, doubts)


def save(inspected: Inspected, client: str, at: float) -> None:
    lesson, rewording = inspected.lesson, inspected.rewording
    turns = (citation.event for citation in inspected.cited)
    inspections.add(
        Inspection(lesson=lesson, repository=inspected.repository, client=client, at=at),
        [
            Breach(
                lesson=lesson, event=turn.key, session=turn.session, at=turn.at, rewording=rewording
            )
            for turn in turns
        ],
    )


def _verified_words(words: str, experiment: Experiment, cited: list[Citation], home: str) -> str:
    """New words meet the rules for a new lesson, and must still be the same lesson."""
    if not (words.strip() and cited):
        return ""
    old = experiment.draft.text
    text = drafting.worded(Submitted(title=experiment.draft.title, text=words, evidence=[])).text
    if len(keywords(text) - keywords(old) - keywords(_EMPHASIS)) < FEWEST_NEW_WORDS:
        raise Refused("They say nothing that the old ones did not.")
    if verifier.reverses(text, old) or not keywords(text) & keywords(old):
        raise Refused("They are another lesson.")
    grounds = Grounds([experiment.draft.title, text], cited, home)
    grounds.said += f"\n{old}"  # The user has said yes to these.
    verifier.ensure_safe([text], grounds.said, grounds.is_routine)
    grounds.ensure_not_from_output()
    return text


@cache
def _instruction() -> str:
    return Path(__file__).with_suffix(".md").read_text(encoding="utf-8")
