"""Read an after-action review."""

import msgspec

from ax_tui.core.entry_bodies import Review
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Replacement
from ax_tui.core.json_text import object_in
from ax_tui.core.redaction import clean
from ax_tui.core.shell.bypass import advises_a_bypass
from ax_tui.lessons.learning.own_words import MAX_TEXT, tidied
from ax_tui.lessons.learning.verifier import ensure_specific

QUESTIONS = {
    "expected": "What was supposed to happen?",
    "actual": "What actually happened?",
    "why": "Why do they differ?",
    "next": "What should be done the same, or differently, next time?",
}
MAX_ANSWER = 2_000


def review_from_json(text: str) -> Review:
    try:
        given = {
            key.strip().lower(): value
            for key, value in object_in(text).items()
            if value is not None
        }
        if unknown := sorted(given.keys() - set(Review.__struct_fields__)):
            raise ValueError(f"it has the key {unknown[0][:40]!r}")
        if isinstance(tags := given.get("tags"), str):
            given["tags"] = tags.split(",")
        return checked(msgspec.convert(given, Review))
    except ValueError as error:
        shape = (
            '{"expected", "actual", "why", "next", "tags": [], "fixes": [{"path", "old", "new"}]}'
        )
        raise AxError(f"The review was not saved: {error}. Send JSON with {shape}.") from None


def checked(review: Review) -> Review:
    """Redacted, with each answer on one line."""
    answers = {name: getattr(review, name) for name in QUESTIONS}
    for name, answer in answers.items():
        limit = MAX_TEXT if name == "next" else MAX_ANSWER
        if not answer.strip() or len(answer) > limit:
            raise AxError(
                f"`{name}` needs an answer of at most {limit:,} characters. {QUESTIONS[name]}"
            )
    ensure_specific(review.next)
    for fix in review.fixes:
        if fix.old == fix.new:
            raise AxError(
                f"The fix to {fix.path!r} changes nothing. Give it `old` and `new` text that differ."
            )
        added = fix.new.replace(fix.old, "") if fix.old else fix.new
        if advises_a_bypass(added) or "allowed-tools" in added or "hooks:" in added:
            raise AxError(
                "A fix may not teach a way round a safeguard, or grant a permission. State the real fix."
            )
    tags = dict.fromkeys(
        tidied(tag, 40).replace(",", " ") for tag in review.tags[:20] if tag.strip()
    )
    fixes = [
        Replacement(replacement.path, clean(replacement.old), clean(replacement.new))
        for replacement in review.fixes
    ]
    return Review(
        **{name: tidied(answer, MAX_ANSWER) for name, answer in answers.items()},
        tags=list(tags),
        fixes=fixes,
    )
