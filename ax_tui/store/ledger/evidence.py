"""The quotes that each lesson rests on."""

from collections.abc import Iterable

from ax_tui.core.findings import Witnessed
from ax_tui.store.database import AMONG, array, ledger
from ax_tui.store.fields import among
from ax_tui.store.ledger.models import Evidence

# Mining runs the statements that are written out here for each lesson that it rebuilds, with a row
# for each quote, and building them would cost many times what running them does.


def families_of(lesson: str) -> dict[str, str]:
    """Each session that is quoted, and its family."""
    return dict(ledger.rows("SELECT session, family FROM evidence WHERE lesson = ?", lesson))


def replace(lesson: str, seen: Iterable[Witnessed], keeping: Iterable[str]) -> None:
    """What is quoted from the sessions in `keeping` stays."""
    ledger.rows(
        f"DELETE FROM evidence WHERE lesson = ? AND session NOT {AMONG}", lesson, array(keeping)
    )
    ledger.run_many(
        "INSERT INTO evidence (lesson, session, family, event, at, origin, quote) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (lesson, session, family, friction.event, friction.at, friction.origin, friction.quote)
            for friction, session, family, _ in seen
        ),
    )


def of_lesson(lesson: str) -> list[Evidence]:
    """In the order in which they were saved."""
    return list(Evidence.select().where(Evidence.lesson == lesson).order_by(Evidence.id))


def quoted_sessions() -> list[str]:
    return list(
        Evidence.select(Evidence.session).where(Evidence.session != "").distinct().scalars()
    )


def lessons_quoting(turns: Iterable[int]) -> list[str]:
    return list(Evidence.select(Evidence.lesson).where(among(Evidence.event, turns)).scalars())


def remove_quote(lesson: str, quote: str) -> None:
    Evidence.delete().where(Evidence.lesson == lesson, Evidence.quote == quote).execute()
