"""A lesson in full."""

from collections.abc import Iterator

from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.fixes.experiments.reasons import reason_for
from ax_tui.fixes.lesson_list import STAGES, LessonView
from ax_tui.fixes.proposals.queue import evidence_for
from ax_tui.ui.display.proposals import evidence_lines
from ax_tui.ui.display.text import (
    VERDICT_COLOURS,
    Paragraph,
    bullets,
    facts,
    line,
    section,
    verdict_words,
)

MAX_QUOTES = 8
PIPS = {"low": "●○○", "medium": "●●○", "high": "●●●"}


def lesson_lines(lesson: LessonView) -> Iterator[Paragraph]:
    yield line(lesson.draft.title, "bold")
    project = (lesson.repository or "all projects").rpartition("/")[2]
    yield facts(lesson.standing, project, *lesson.draft.phases)
    yield from section("Lesson", [line(lesson.draft.text)])
    confidence = f"{PIPS[lesson.confidence]} {lesson.confidence}: {STAGES[lesson.confidence]}"
    yield from section(
        "Confidence", [line(f"{confidence}, from {count(lesson.sessions, 'independent session')}.")]
    )
    if experiment := lesson.experiment:
        kind = "locked" if experiment.locked else "suggested"
        named = verdict_words(lesson.verdict, is_guarded=False)
        heading = f"Verdict: {named} ({kind})" if lesson.verdict else "No verdict yet"
        yield from section(
            heading,
            [line(reason_for(experiment))],
            f"bold {VERDICT_COLOURS.get(lesson.verdict or '', '')}",
        )
        ways = [*map(tilde, experiment.files)] or [
            {"hook": "A guard", "hint": "A hint at the error"}.get(
                experiment.form, "The start hook"
            )
        ]
        yield from section("Given by", bullets(ways))
    elif lesson.standing != "retired":
        how = (
            f"{step('preview_lesson', short_id(lesson.sig), leads=True)} to see what accepting it would write."
            if lesson.sig
            else "It is proposed once it recurs."
        )
        yield from section("Not in force", [line(how)])
    yield from section("Evidence", evidence_lines(evidence_for(lesson.id), MAX_QUOTES))
    yield line()
    yield facts(short_id(lesson.id), lesson.repository and tilde(lesson.repository))
