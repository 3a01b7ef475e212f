"""Proposals: the first fix for each lesson, and the follow-ups to its experiments."""

from peewee import fn

from ax_tui.core.findings import Status
from ax_tui.core.verdicts import FollowUp
from ax_tui.store.database import ledger, rows_of
from ax_tui.store.fields import has_prefix
from ax_tui.store.ledger import lesson_sources
from ax_tui.store.ledger.models import Lesson, Proposal

_IS_FIX = Proposal.purpose == "fix"


def add(proposal: Proposal) -> Proposal:
    proposal.save(force_insert=True)
    return proposal


def get(sig: str) -> Proposal:
    return Proposal.get_by_id(sig)


def is_decided(sig: str) -> bool:
    return Proposal.select().where(Proposal.sig == sig, Proposal.status != "open").exists()


def any_is_decided(lesson: str) -> bool:
    return Proposal.select().where(Proposal.lesson == lesson, Proposal.status != "open").exists()


def any_is_rejected(lesson: str) -> bool:
    return (
        Proposal.select().where(Proposal.lesson == lesson, Proposal.status == "rejected").exists()
    )


def unmerged(status: Status | None = None) -> list[Proposal]:
    found = Proposal.select().where(Proposal.merged_into.is_null())
    return list(found.where(Proposal.status == status) if status else found)


def fix_for(lesson: str) -> Proposal | None:
    # Mining asks this for each cause in the history, where the query builder would cost the most.
    return next(iter(rows_of(Proposal, "lesson = ? AND purpose = 'fix'", lesson)), None)


def fixes() -> dict[str, Proposal]:
    """By lesson."""
    return {proposal.lesson: proposal for proposal in Proposal.select().where(_IS_FIX)}


def follow_ups() -> dict[str, Proposal]:
    """By sig."""
    return {proposal.sig: proposal for proposal in Proposal.select().where(~_IS_FIX)}


def made_since(at: float) -> list[str]:
    """Their sigs."""
    return list(Proposal.select(Proposal.sig).where(Proposal.created_at > at).scalars())


def fixes_fed_by(cause: str) -> list[tuple[str, Proposal]]:
    """Each repository in which the cause feeds a lesson that has a fix, and that fix."""
    fed = ((place, fix_for(lesson)) for place, lesson in lesson_sources.of_cause(cause))
    return [(place, fix) for place, fix in fed if fix]


def starting(prefix: str) -> list[Proposal]:
    """By a prefix of the sig, or of the part after the form. Aliases too."""
    is_meant = has_prefix(Proposal.sig, prefix) | (fn.instr(Proposal.sig, f"__{prefix}") > 0)
    return list(Proposal.select().where(is_meant)) if prefix else []


def sigs_starting(prefix: str) -> list[str]:
    """An alias gives the sig that stands for it."""
    return list(dict.fromkeys(each.merged_into or each.sig for each in starting(prefix)))


def set_status(sig: str, status: Status) -> None:
    Proposal.update(status=status).where(Proposal.sig == sig).execute()


def set_follow_up(sig: str, follow_up: FollowUp) -> None:
    Proposal.update(follow_up=follow_up).where(Proposal.sig == sig).execute()


def withdraw(sig: str) -> None:
    Proposal.update(is_withdrawn=True).where(Proposal.sig == sig).execute()


def remove_if_open(sig: str) -> None:
    Proposal.delete().where(Proposal.sig == sig, Proposal.status == "open").execute()


def follow_merged_lessons() -> None:
    """The proposals of a merged lesson become aliases of its keeper's fix."""
    kept = Proposal.alias("kept")
    pairs = (
        Proposal.select(Proposal.sig, kept.sig)
        .join(Lesson, on=Lesson.id == Proposal.lesson)
        .join(kept, on=kept.lesson == Lesson.merged_into)
        .where(kept.purpose == "fix", fn.coalesce(Proposal.merged_into, "") != kept.sig)
    )
    for sig, keeper in ledger.tuples(pairs).fetchall():
        Proposal.update(merged_into=keeper).where(Proposal.sig == sig).execute()
