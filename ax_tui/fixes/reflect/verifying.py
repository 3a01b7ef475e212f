"""Put one written lesson through the verifier. It only reads, so it works inside a sandbox."""

from collections.abc import Set
from typing import NamedTuple

from ax_tui.core.findings import Draft, Witnessed
from ax_tui.core.ids import short_id
from ax_tui.core.language.words import keywords
from ax_tui.core.text import one_line, series
from ax_tui.fixes.proposals.queue import find_proposal, sig_of
from ax_tui.fixes.reflect import drafting
from ax_tui.fixes.reflect.answer import Submitted
from ax_tui.fixes.reflect.citations import Citation, citations_of
from ax_tui.fixes.reflect.grounding import Grounds
from ax_tui.fixes.reflect.twins import twins_of
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.merging import Known
from ax_tui.lessons.learning.stated import is_vouched_for
from ax_tui.lessons.learning.verifier import Refused
from ax_tui.store.graph.families import family_of
from ax_tui.store.ledger import lessons, repositories


class Verified(NamedTuple):
    """`patterns` are by cause. `twins` are undecided lessons that say the same."""

    draft: Draft
    repository: str
    cited: list[Citation]
    patterns: dict[str, list[Witnessed]]
    twins: list[Known]


def verify(written: Submitted, scope: Scope, reader: str, fresh: Set[str]) -> Verified:
    """Raises Refused, with the reason."""
    draft = drafting.worded(written)
    parts = [draft.title, draft.text, *draft.steps, *([draft.when] if written.when else [])]
    words = keywords(" ".join(parts))
    home, cited, faults = citations_of(written.evidence, "\n".join(parts), scope, reader)
    grounds = Grounds(parts, cited, home)
    verifier.ensure_safe(parts, grounds.said, grounds.is_routine)
    patterns = drafting.patterns_behind(draft, cited, words, home)
    asking = family_of(reader)
    seen = [
        witnessed for own in patterns.values() for witnessed in own if witnessed.family != asking
    ]
    draft.about_machine = _is_about_the_machine(seen, written.scope == "machine")
    if not draft.about_machine:  # What another project did says nothing about this one.
        faults += ["some of its evidence is from another repository"] * any(
            citation.repository != home for citation in cited
        )
        cited = [citation for citation in cited if citation.repository == home]
        seen = [witnessed for witnessed in seen if witnessed.repository == home]
    families = (
        {citation.family for citation in cited} | {witnessed.family for witnessed in seen}
        if cited
        else set()
    )
    try:
        verifier.ensure_witnessed(len(families), grounds.is_a_standing_order)
    except Refused as refusal:
        raise Refused(f"{refusal} {series(faults)}." if faults else str(refusal)) from None
    grounds.ensure_not_from_output()
    asked = {citation.family for citation in cited if citation.is_the_person}
    draft.needs_witnesses = 1 if grounds.is_a_standing_order else verifier.MIN_WITNESSES
    twins = twins_of(draft, home, {citation.event.key for citation in cited}, patterns, fresh)
    twins = [
        known_lesson for known_lesson in twins if _may_reword(known_lesson, draft, home, fresh)
    ]
    draft.unproven = grounds.unproven
    if not asked:
        draft.proven_in = _times_proven(seen, grounds)
    places = [] if draft.about_machine or not home else [home]
    is_asked = 2 * len(asked) > len({citation.family for citation in cited})
    draft = drafting.checked(draft, written, list(patterns.values()), places, is_asked)
    return Verified(draft, home, cited, patterns, twins)


def _times_proven(seen: list[Witnessed], grounds: Grounds) -> int:
    """The witnesses that ran what it advises or, where it names none, got past the error."""
    if grounds.advised:
        return 0 if grounds.unproven else len(set().union(*grounds.advised.values()))
    failures = ((witnessed.family, witnessed.friction.failure) for witnessed in seen)
    return len(
        {f for f, e in failures if e and (e.ending == "edit" or (e.changes and not e.ending))}
    )


def _is_about_the_machine(seen: list[Witnessed], is_said_to_be: bool) -> bool:
    """A writer sees one project, so its word alone never widens a lesson to all of them."""
    return bool(seen) and all(
        (failure := witnessed.friction.failure)
        and (failure.is_about_machine or (is_said_to_be and witnessed.friction.is_pooled))
        for witnessed in seen
    )


def _may_reword(twin: Known, draft: Draft, home: str, fresh: Set[str]) -> bool:
    """False where the two can stand side by side. Raises Refused where the twin stands alone."""
    named = f"“{one_line(twin.draft.title, 100)}”"
    proposal = find_proposal(sig) if (sig := sig_of(twin.id)) else None
    if proposal and proposal.status != "open":
        raise Refused(
            f"The user has already {proposal.status} this, as {named} ({short_id(proposal.sig)})."
        )
    if twin.id in fresh:
        raise Refused(f"It repeats {named}.")
    if twin.draft.author == "user" or is_vouched_for(twin.id):
        raise Refused(f"It is already proposed in somebody's own words, as {named}.")
    places = repositories.current(lessons.get(twin.id).repositories)
    if draft.about_machine or set(places) <= {home}:
        return True
    if twin.draft.prefer not in draft.text:  # This project cures it in a way of its own.
        return False
    raise Refused(f"It is already proposed for several projects, as {named}.")
