"""Make a lesson of somebody's own words."""

from typing import Any

from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, one_line
from ax_tui.core.words import keywords
from ax_tui.friction.bypass import advises_a_bypass
from ax_tui.friction.rule_lessons import is_vague
from ax_tui.friction.speech import preference_in
from ax_tui.friction.wording import slug
from ax_tui.project.audit import is_a_known_program
from ax_tui.project.rule_checks import checks_for
from ax_tui.project.written_rules import WrittenRule

MAX_TEXT = 600
_GOOD_INTENTIONS = keywords(
    """better careful carefully code good keep more less write quality try sure thing things work well correct right
    proper properly mistake mistakes attention think best practice clean next time test tests testing thorough
    thoroughly improve communicate communication check double verify everything bugs bug avoid errors harder pay
    detail details plan planning ahead future follow review make mindful diligent robust issues problems before
    changes closer much often faster"""
)


def tidied(words: str, limit: int = MAX_TEXT) -> str:
    return one_line(clean(words).replace("<!--", "").replace("-->", ""), limit)


def ensure_checkable(words: str) -> None:
    only_intends = "`" not in words and not keywords(words) - _GOOD_INTENTIONS
    if only_intends or (is_vague(words) and not preference_in(words)[1]):
        raise AxError(
            f"“{one_line(words, 80)}” is too vague to check: it names no command, file or step. "
            "Say when to do what, as in “After a deploy, compare `svc version` with the build hash”."
        )


def check_in(text: str) -> dict[str, Any] | None:
    found = checks_for(WrittenRule(1, text), is_a_known_program)
    return next((each.check for each in found if each.kind in ("call", "branch")), None)


def draft_from(words: str) -> Draft:
    """It gets a check where the words plainly name a command or a path."""
    text = tidied(words)
    if advises_a_bypass(text):
        raise AxError(
            "That would teach the agent to get round a safeguard, which ax never does. State the real fix."
        )
    prefer, over = preference_in(text.rstrip("."))
    return Draft(
        title=clip(text.rstrip("."), 100),
        text=text + ("." if text[-1].isascii() and text[-1] not in ".!?" else ""),
        name=slug("rule", *text.split()[:8]),
        when="before starting work in which this could come up",
        steps=[f"Follow this throughout: {text}", "Before you finish, check your work against it."],
        check=check_in(text),
        prefer=prefer if over else "",
        over=over,
    )
