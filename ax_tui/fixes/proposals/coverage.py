"""Whether the user's own guidance or skills already say what a lesson says."""

import re
from functools import cached_property
from pathlib import Path

from ax_tui.clients.setup.guidance import guidance_texts
from ax_tui.clients.setup.installed_skills import SkillFile, skills_for
from ax_tui.core.findings import Draft
from ax_tui.core.language.speech import preference_in
from ax_tui.core.language.words import is_negative, keywords
from ax_tui.core.markdown import spans_in

MAX_LINE = 1_000
_DIRECTS = re.compile(r"\b(?:use|run|prefer|always|must|via|through|instead)\b")


class SetUp:
    """The guidance and the skills that a session in one checkout has. None is outside any."""

    def __init__(self, checkout: str | None) -> None:
        self._checkout = checkout

    def file_that_covers(self, draft: Draft) -> Path | None:
        if draft.request:
            return self._skill_for(keywords(draft.request), draft.name)
        words = keywords(draft.title)
        for file, line in self._lines:
            if _says(line, draft, words):
                return file
        return None

    def _skill_for(self, job: frozenset[str], name: str) -> Path | None:
        for skill in self._skills:
            own, file = skill.name.rpartition(":")[2], skill.path
            described = skill.fields.get("description")
            named = keywords(own.replace("_", " "))
            by_description = len(job) > 1 and described and job <= keywords(described)
            if (
                own == name
                or by_description
                or (named and (job <= named or (named <= job and len(named) * 2 >= len(job))))
            ):
                return file
        return None

    @cached_property
    def _skills(self) -> list[SkillFile]:
        return [skill for skill in skills_for(self._checkout) if not skill.is_shipped]

    @cached_property
    def _lines(self) -> list[tuple[Path, str]]:
        """Lines that ax wrote are left out, as their own experiments speak for them."""
        texts = list(guidance_texts(self._checkout).items())
        texts += [(skill.path, skill.text) for skill in self._skills]
        return [
            (file, line)
            for file, text in texts
            for line in text.splitlines()
            if "<!-- ax:" not in line and 8 < len(line) < MAX_LINE
        ]


def _names(line: str, thing: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(thing.lower())}(?![\w-])", line) is not None


def _says(line: str, draft: Draft, words: frozenset[str]) -> bool:
    lower = line.lower()
    if draft.over:
        if not _names(lower, draft.prefer) or preference_in(line)[1] == draft.prefer.lower():
            return False
        names_both = _names(lower, draft.over)
        # With `tool` for `wrapper tool`, naming the right way is no advice against the wrong one.
        if draft.prefer in draft.over.split():
            return names_both and is_negative(line)
        is_advice = " " in draft.prefer or _DIRECTS.search(lower) or f"`{draft.prefer}" in lower
        return names_both if is_negative(line) else bool(is_advice)
    if draft.prefer:
        is_ordered = re.search(r"before|after|always|must|first", lower) is not None
        return _names(lower, draft.prefer) and is_ordered
    if draft.symptom and len(spans := spans_in(draft.title)) > 1:
        names_all = all(_names(lower, word) for span in spans for word in span.split())
        return names_all and is_negative(line) == is_negative(draft.title)
    if len(words) < 2 or not any(word in lower for word in words):
        return False
    return len(words & keywords(line)) >= 0.8 * len(words) and is_negative(line) == is_negative(
        draft.title
    )
