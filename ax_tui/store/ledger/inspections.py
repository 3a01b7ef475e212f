"""What readers of later sessions have reported about the lessons in force."""

from collections.abc import Iterable

from ax_tui.store.database import ledger
from ax_tui.store.ledger.models import Breach, Inspection


def add(inspection: Inspection, breaches: Iterable[Breach]) -> None:
    """A turn that is cited again keeps one row, with the newer words if there are any."""
    with ledger.writing():
        inspection.save(force_insert=True)
        for breach in breaches:
            clash = "replace" if breach.rewording else "ignore"
            Breach.insert(breach.__data__).on_conflict(clash).execute()


def of_lesson(lesson: str) -> list[Inspection]:
    return list(Inspection.select().where(Inspection.lesson == lesson))


def breaches_of(lesson: str, since: float) -> list[Breach]:
    """Oldest first."""
    found = Breach.select().where(Breach.lesson == lesson, Breach.at > since)
    return list(found.order_by(Breach.at))


def totals() -> tuple[int, int]:
    return Inspection.select().count(), Breach.select().count()
