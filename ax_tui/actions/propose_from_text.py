"""Turn somebody's own words, or an item of a retro, into a proposal."""

import re

from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Friction, Witnessed
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.history.queries.sessions import SessionView
from ax_tui.lessons.learning.own_words import draft_from
from ax_tui.lessons.learning.rules_writer import from_change
from ax_tui.lessons.learning.stated import Source, state
from ax_tui.lessons.retros.mishaps import problem_of
from ax_tui.store.graph import families, frictions

_LABEL = re.compile(r"^(?:(?:Sub-agent|Later): )+")
_LEADS = {
    "worked": "Keep to what has worked before: ",
    "failed": "Watch out, as this has gone wrong before: ",
}


def propose(draft: Draft, source: Source) -> ProposalView:
    return find_proposal(propose_now(state(draft, source)))


def propose_item(session: SessionView, section: str, item: str) -> ProposalView:
    """The user vouches for the item, so one session is enough."""
    if section == "tried":
        raise AxError("What was only tried is no lesson. Choose an item from another section.")
    item = _LABEL.sub("", item)
    family = families.relatives_of(session.id)
    told = (
        Witnessed(friction, member.id, member.family, member.repository or "")
        for member in family
        for friction in frictions.of_session(member.number)
        if item.startswith((friction.problem, problem_of(friction)))
        or (friction.rule and friction.rule.text in item)
    )
    if seen := next(told, None):
        friction = seen.friction
        source = Source(
            "person",
            friction.quote,
            seen.repository,
            seen.session,
            friction.event,
            friction.cause or None,
        )
        return propose(_lesson_in(friction), source)
    repository = next(member.repository or "" for member in family if member.id == session.id)
    source = Source("person", f"From a retro: “{item}”", repository, session.id)
    return propose(draft_from(_LEADS.get(section, "") + item), source)


def _lesson_in(friction: Friction) -> Draft:
    if friction.failure and friction.remedy:
        return from_change([(friction.failure, friction.failure.changes[0])], [friction.failure])
    return draft_from(friction.rule.text if friction.rule else _LEADS["failed"] + friction.quote)
