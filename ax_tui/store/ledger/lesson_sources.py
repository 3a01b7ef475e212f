"""Which lesson the friction of each cause feeds, in each repository."""

from collections.abc import Collection, Iterable

from ax_tui.store.database import ledger
from ax_tui.store.fields import among, json_at
from ax_tui.store.ledger.models import Lesson, LessonSource

# Mining runs the statements that are written out here once or more for each cause in the history,
# and building one would cost many times what running it does.


def of_cause(cause: str) -> list[tuple[str, str]]:
    """Each repository, and the lesson that the cause feeds there."""
    return ledger.rows(
        "SELECT repository, lesson FROM lesson_source WHERE cause = ?", cause
    ).fetchall()


def of_lesson(lesson: str) -> list[tuple[str, str]]:
    """Each cause, with a repository."""
    return ledger.rows(
        "SELECT cause, repository FROM lesson_source WHERE lesson = ?", lesson
    ).fetchall()


def feed(lesson: str, sources: Iterable[tuple[str, str]]) -> None:
    """Each cause and repository now feeds this lesson, whichever it fed before."""
    sql = "INSERT OR REPLACE INTO lesson_source VALUES (?, ?, ?)"
    ledger.run_many(sql, ((cause, repository, lesson) for cause, repository in sources))


def feed_if_free(lesson: str, cause: str, repository: str) -> None:
    LessonSource.insert(
        cause=cause, repository=repository, lesson=lesson
    ).on_conflict_ignore().execute()


def causes_of(lesson: str, repositories: Collection[str] | None = None) -> list[str]:
    own = (
        cause for cause, place in of_lesson(lesson) if repositories is None or place in repositories
    )
    return list(dict.fromkeys(own))


def lesson_fed_by(cause: str, repository: str) -> str | None:
    return dict(of_cause(cause)).get(repository)


def in_repository(repository: str) -> list[LessonSource]:
    return list(LessonSource.select().where(LessonSource.repository == repository))


def mined_fixes(repository: str) -> list[tuple[str, str | None]]:
    """Each cause there whose lesson no writer has worded, and the command that the lesson prefers."""
    found = LessonSource.select(LessonSource.cause, json_at(Lesson.draft, "prefer")).join(
        Lesson, on=Lesson.id == LessonSource.lesson
    )
    return list(
        ledger.tuples(
            found.where(
                LessonSource.repository == repository, json_at(Lesson.draft, "author").is_null()
            )
        )
    )


def remove_of_lesson(lesson: str, repositories: Iterable[str] | None = None) -> None:
    own = LessonSource.delete().where(LessonSource.lesson == lesson)
    if repositories is not None:
        own = own.where(among(LessonSource.repository, repositories))
    own.execute()


def remove_of_cause(cause: str, repository: str | None = None) -> None:
    own = LessonSource.delete().where(LessonSource.cause == cause)
    if repository is not None:
        own = own.where(LessonSource.repository == repository)
    own.execute()
