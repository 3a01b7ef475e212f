"""What a person, a model, a pack or a team's record has stated outright."""

from collections.abc import Iterable
from typing import Any

from peewee import fn

from ax_tui.core.findings import Draft
from ax_tui.core.redaction import MASK
from ax_tui.store.database import rows_of
from ax_tui.store.fields import among, has_prefix
from ax_tui.store.ledger.models import Statement


def add(statement: Statement) -> None:
    statement.save(force_insert=True)


def find(own_id: str) -> Statement | None:
    return Statement.get_or_none(Statement.id == own_id)


def listed() -> list[Statement]:
    return list(Statement.select())


def of_lesson(lesson: str) -> list[Statement]:
    """Newest first."""
    # Mining asks this for each lesson that it rebuilds, where the query builder would cost the most.
    return rows_of(Statement, "lesson = ? ORDER BY at DESC", lesson)


def in_repository(repository: str) -> list[Statement]:
    return list(Statement.select().where(Statement.repository == repository))


def imported_since(lesson: str, since: float) -> list[Statement]:
    return list(
        Statement.select().where(
            Statement.lesson == lesson, Statement.origin == "imported", Statement.at >= since
        )
    )


def from_team_records() -> list[Statement]:
    return list(
        Statement.select().where(
            Statement.origin == "imported", Statement.cause.startswith("record:")
        )
    )


def without_a_cause() -> list[Statement]:
    return list(Statement.select().where(Statement.cause.is_null()))


def any_has_cause(cause: str) -> bool:
    return Statement.select().where(Statement.cause == cause).exists()


def lessons_signed_by(signer: str) -> list[str]:
    return list(
        Statement.select(Statement.lesson).where(Statement.signer == signer).distinct().scalars()
    )


def masked_causes() -> list[str]:
    """The causes that were made from words in which a secret has since been masked."""
    return list(Statement.select(Statement.cause).where(_is_masked()).scalars())


def clear_masked_causes() -> None:
    Statement.update(cause=None).where(_is_masked()).execute()


def _is_masked() -> Any:
    return has_prefix(Statement.cause, "rule:") & (fn.instr(Statement.draft, MASK) > 0)


def set_cause(own_id: str, cause: str) -> None:
    Statement.update(cause=cause).where(Statement.id == own_id).execute()


def set_incidents(own_id: str, incidents: int) -> None:
    Statement.update(incidents=incidents).where(Statement.id == own_id).execute()


def reword(lesson: str, draft: Draft) -> None:
    Statement.update(draft=draft).where(Statement.lesson == lesson).execute()


def move(sessions: Iterable[str], old: str, new: str) -> None:
    """What these sessions stated goes from one repository to another."""
    Statement.update(repository=new).where(
        Statement.repository == old, among(Statement.session, sessions)
    ).execute()


def remove(statements: Iterable[Statement]) -> None:
    Statement.delete().where(among(Statement.id, (each.id for each in statements))).execute()
