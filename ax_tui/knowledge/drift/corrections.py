"""Reword stale lines, and turn the new words into exact edits."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from ax_tui.core import markdown
from ax_tui.core.findings import Replacement
from ax_tui.knowledge.drift.claims import GONE, SENTENCE_END, Claim, Mention, Stale


def corrected(claim: Claim, mentions: list[Mention], *, is_shared: bool) -> str | None:
    """With nothing to put in its place, what names it goes. If that says more, it is only marked.

    A line `is_shared` if another cause has made it stale too.
    """
    text, first = claim.text, mentions[0]
    if first.new is not None:
        for each in sorted(mentions, key=lambda mention: -mention.start):
            text = text[: each.start] + (each.new or "") + text[each.end :]
        return text
    old = text[first.start : first.end]
    if claim.path.endswith(".toml") or (claim.kind == "code" and claim.runs_on):
        return text
    if claim.kind == "code":
        says_more = is_shared or re.search(r"[&;|]", text.lstrip(" |"))
        others = re.search(r"^\S+ +\w.* \w", old) or re.match(r" \w", text[first.end :])
        return f"{text}  # {old} is {GONE}" if says_more or others else None
    lead = markdown.ITEM_MARK.match(text)
    start = lead.end() if lead else 0
    sentences = SENTENCE_END.split(text[start:])
    naming = " ".join(sentence for sentence in sentences if old in sentence)
    names_more = any(old not in span[0] for span in markdown.SPAN_OR_LINK.finditer(naming))
    if claim.runs_on or is_shared or names_more or claim.kind == "heading" or "|" in text:
        span = rf"`[^`]*{re.escape(old)}[^`]*`(?!\]\()|\]\([^)]*{re.escape(old)}[^)]*\)"
        return re.sub(span, rf"\g<0> ({GONE})", text, count=1)
    kept = [sentence for sentence in sentences if old not in sentence]
    return text[:start] + " ".join(kept) if kept else None


class _Change(NamedTuple):
    start: int
    end: int
    new: str


def replacements(document: str, own: list[Stale], others: list[Stale]) -> list[Replacement]:
    """Each quotes enough to be the only match, and if it can, nothing that the `others` change.

    So the proposals for one document can be accepted in any order.
    """
    avoided, shift, found = _changes(document, others), 0, []
    path = own[0].claim.path
    for change in _changes(document, own):
        start, end = change.start + shift, change.end + shift
        left = max((it.end for it in avoided if it.end <= start), default=0)
        right = min((it.start for it in avoided if it.start >= end), default=len(document))
        first, last = (
            _only_match(document, start, end, left, right)
            or _only_match(document, start, end, 0, len(document))
            or (0, len(document))
        )
        new = document[first:start] + change.new + document[end:last]
        found.append(Replacement(path, document[first:last], new))
        document = document[:start] + change.new + document[end:]
        growth = len(change.new) - (end - start)
        shift += growth
        avoided = [
            _Change(it.start + growth, it.end + growth, "") if it.start >= end else it
            for it in avoided
        ]
    return found


def is_mended_by(fixes: list[Replacement], claim: Claim, document: str) -> bool:
    for fix in fixes:
        if fix.path == claim.path and fix.old in document:
            document = document.replace(fix.old, fix.new, 1)
    return claim.text not in document.split("\n")


def _only_match(text: str, start: int, end: int, left: int, right: int) -> tuple[int, int] | None:
    """Widened a line at a time, backwards first, within these bounds."""
    start = max(left, text.rfind("\n", 0, start) + 1)
    end = min(right, text.find("\n", max(start, end - 1)) + 1 or len(text))
    while text.find(text[start:end]) != text.rfind(text[start:end]):
        if start > left:
            start = max(left, text.rfind("\n", 0, start - 1) + 1)
        elif end < right:
            end = min(right, text.find("\n", end) + 1 or len(text))
        else:
            return None
    return start, end


def _changes(document: str, found: list[Stale]) -> list[_Change]:
    starts = [0, *accumulate(len(line) + 1 for line in document.split("\n"))]
    changes = []
    for stale in found:
        start, text = starts[stale.claim.line - 1], stale.claim.text
        if stale.corrected is None:
            changes.append(_Change(start, min(start + len(text) + 1, len(document)), ""))
            continue
        old, new = (re.findall(r"[\w./:-]+|.", each) for each in (text, stale.corrected))
        at = list(accumulate(map(len, old), initial=start))
        changes += [
            _Change(at[a], at[b], "".join(new[c:d]))
            for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if kind != "equal"
        ]
    return sorted(changes)
