"""Turn somebody's own words, or an item of a retro, into a proposal."""

import re

from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Witnessed
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, one_line
from ax_tui.friction.bypass import advises_a_bypass
from ax_tui.friction.catalogue import draft_lesson
from ax_tui.friction.speech import preference_in
from ax_tui.friction.wording import slug
from ax_tui.history.sessions import SessionView
from ax_tui.lessons.stated import Source, state
from ax_tui.project.audit import is_a_known_program
from ax_tui.project.rule_checks import checks_for
from ax_tui.project.written_rules import WrittenRule
from ax_tui.proposals.queue import ProposalView, find_proposal
from ax_tui.proposals.stage import propose_now
from ax_tui.store import frictions
from ax_tui.store.database import graph

MAX_TEXT = 600
_LABEL = re.compile(r"^(?:(?:Sub-agent|Later): )+")
_LEADS = {
    "tried": "Start with what was tried before: ",
    "worked": "Keep to what has worked before: ",
    "failed": "Watch out, as this has gone wrong before: ",
}


def draft_from(words: str) -> Draft:
    """It gets a check where the words plainly name a command or a path."""
    text = one_line(clean(words).replace("<!--", "").replace("-->", ""), MAX_TEXT)
    if advises_a_bypass(text):
        raise AxError(
            "That would teach the agent to get round a safeguard, which ax never does. State the real fix."
        )
    checks = [
        e.check
        for e in checks_for(WrittenRule(1, text), is_a_known_program)
        if e.kind in ("call", "branch")
    ]
    prefer, over = preference_in(text.rstrip("."))
    return Draft(
        title=clip(text.rstrip("."), 100),
        text=text + ("." if text[-1].isascii() and text[-1] not in ".!?" else ""),
        name=slug("rule", *text.split()[:8]),
        when="before starting work in which this could come up",
        steps=[f"Follow this throughout: {text}", "Before you finish, check your work against it."],
        check=checks[0] if checks else None,
        prefer=prefer if over else "",
        over=over,
    )


def propose(draft: Draft, source: Source) -> ProposalView:
    return find_proposal(propose_now(state(draft, source)))


def propose_item(session: SessionView, section: str, item: str) -> ProposalView:
    """An item that tells of friction gets the lesson that ax would draft, had it happened twice."""
    item = _LABEL.sub("", item)
    family = graph.rows(
        """SELECT number, id, family, coalesce(repository, '') FROM session
           WHERE family = (SELECT family FROM session WHERE id = ?)""",
        session.id,
    ).fetchall()
    told = (
        Witnessed(friction, *place)
        for number, *place in family
        for friction in frictions.of_session(number)
        if any(
            words and item.startswith(words)
            for words in (friction.problem, friction.advice, friction.remedy)
        )
    )
    if seen := next(told, None):
        friction = seen.friction
        twice = [seen, seen._replace(family="")]
        draft = (draft_lesson(twice) if friction.cause else None) or draft_from(
            friction.advice or _LEADS["failed"] + friction.quote
        )
        source = Source(
            "person",
            friction.quote,
            seen.repository,
            seen.session,
            friction.event,
            friction.cause or None,
        )
        return propose(draft, source)
    repository = next(place[-1] for _, *place in family if place[0] == session.id)
    source = Source("person", f"From a retro: “{item}”", repository, session.id)
    return propose(draft_from(_LEADS.get(section, "") + item), source)
