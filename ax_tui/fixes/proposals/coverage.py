"""Whether the user's own guidance or skills, or a client's memory, already say what a lesson says."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from ax_tui.clients.setup.guidance import guidance_texts, memory_texts
from ax_tui.clients.setup.installed_skills import SkillFile, skills_for
from ax_tui.core.documents import text_of
from ax_tui.core.findings import Draft
from ax_tui.core.language.speech import preference_in
from ax_tui.core.language.words import is_negative, keywords
from ax_tui.core.markdown import spans_in
from ax_tui.core.paths import Client
from ax_tui.fixes.writing import own_files
from ax_tui.store.edits.edit import resolved

MAX_LINE = 1_000
_DIRECTS = re.compile(r"\b(?:use|run|prefer|always|must|via|through|instead)\b")


class SetUp:
    """The guidance and the skills that a session in one checkout has. None is outside any."""

    def __init__(self, checkout: str | None) -> None:
        self._checkout = checkout

    def file_that_covers(self, draft: Draft, teachers: Callable[[], list[Client]]) -> Path | None:
        """`teachers` gives the clients whose sessions taught it. A file that none loads covers nothing.

        Nor does one while there is a wrong line to correct, or a step to add.
        """
        checkout = Path(self._checkout) if self._checkout else None
        if draft.request:
            skill = self.skill_for(draft)
            is_own = skill and skill in own_files.own_skills(checkout)
            if skill and is_own and own_files.missing_steps(draft, text_of(skill).encode()):
                return None
            return skill
        words = keywords(draft.title)
        found = [(file, line) for file, line in self._lines if _says(line, draft, words)]
        if not found:
            return None
        own = own_files.own_guidance(checkout) + own_files.own_skills(checkout)
        if own_files.corrections(draft, own, checkout, []).edits:
            return None
        given = [self._texts(client) for client in teachers() or [""]]
        return next(
            (file for file, line in found if any(line in each.get(file, "") for each in given)),
            None,
        )

    def written_rule(self, draft: Draft) -> tuple[Path, str] | None:
        """The line of the project's guidance that says it, and its file."""
        files, words = own_files.own_guidance(Path(self._checkout or "")), keywords(draft.title)
        return next(
            (each for each in self._lines if each[0] in files and _says(each[1], draft, words)),
            None,
        )

    def skill_for(self, draft: Draft) -> Path | None:
        job, name = keywords(draft.request), draft.name
        for skill in self._skills:
            own, file = skill.name.rpartition(":")[2], resolved(skill.path)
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

    def _texts(self, client: str) -> dict[Path, str]:
        skills = {skill.path: skill.text for skill in self._skills}
        return (
            guidance_texts(self._checkout, client) | memory_texts(self._checkout, client) | skills
        )

    @cached_property
    def _lines(self) -> list[tuple[Path, str]]:
        """Lines that ax wrote are left out, as their own experiments speak for them."""
        return [
            (file, line)
            for file, text in self._texts("").items()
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
