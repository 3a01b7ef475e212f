"""Compare claims with the repository's history, and with what sessions did.

Something is stale only if the repository once had it. A name that it never had may be anybody's.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.text import code, count
from ax_tui.fixes.proposals.queue import why_withheld
from ax_tui.knowledge.drift.claims import GONE, Claim, Mention, Stale, claims_in
from ax_tui.knowledge.drift.corrections import corrected
from ax_tui.knowledge.drift.manifests import MAX_MANIFESTS, Manifests
from ax_tui.knowledge.drift.paths import paths_in
from ax_tui.knowledge.drift.scripts import scripts_in
from ax_tui.knowledge.drift.tree import Tree
from ax_tui.store.graph import activity
from ax_tui.store.ledger import lessons, proposals
from ax_tui.store.ledger.models import Lesson

_FAILING = "failing "
_REQUIREMENT = lazy(r"[A-Za-z][\w.-]+")
# Many packages are named after ordinary words, such as `debug`.
_OF_A_PACKAGE = lazy(
    r"\b(?:us(?:es?|ing)|through|via|with|librar|package|depend|import|crate|framework|stack|built on)",
    re.IGNORECASE,
)


class Facts:
    def __init__(self, tree: Tree, repository: str) -> None:
        self._tree, self._repository = tree, repository
        self._manifests = Manifests(tree)

    def stale(self) -> Iterator[Stale]:
        """One for each line and cause."""
        for claim in claims_in(self._tree):
            by_cause: dict[str, list[Mention]] = {}
            for mention in self._mentions(claim):
                by_cause.setdefault(mention.cause, []).append(mention)
            for cause, mentions in by_cause.items():
                line = corrected(claim, mentions, is_shared=len(by_cause) > 1)
                if line != claim.text:
                    yield Stale(claim, cause, mentions[0].evidence, line, self._open_fix(cause))

    def _mentions(self, claim: Claim) -> list[Mention]:
        """Where two overlap, the first is the better reason."""
        found = [*paths_in(self._tree, claim), *scripts_in(self._tree, self._manifests, claim)]
        for text in claim.code if claim.is_in_a_guide else ():
            if claim.mood_at(start := claim.text.find(text)) == "plain":
                found += self._failing(claim, text) if claim.is_for_agents and " " in text else ()
                found += self._dependency(claim, text, start)
        kept: list[Mention] = []
        for each in found:
            is_marked = each.new is None and GONE in claim.text
            if not is_marked and all(each.end <= it.start or it.end <= each.start for it in kept):
                kept.append(each)
        return kept

    def _dependency(self, claim: Claim, name: str, start: int) -> Iterator[Mention]:
        if (
            _REQUIREMENT.fullmatch(name.replace("@", "").replace("/", ""))
            and _OF_A_PACKAGE.search(claim.text)
            and (loss := self._manifests.lost_dependency(name))
            and not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", self._set_up, re.IGNORECASE)
            and not self._tree.code_has(name)
        ):
            evidence = f"{code(name)} is no longer a dependency: {loss.path} last had it in {loss.last_commit[:7]}"
            yield Mention(start, start + len(name), None, f"dependency {loss.name}", evidence)

    @cached_property
    def _set_up(self) -> str:
        """The files' names, and all that could still bring a package in."""
        named = re.compile(
            r"(?:^|/)(?:package\.json|.*requirements.*\.txt|Makefile|tox\.ini|setup\.\w+)$|\.(?:toml|ya?ml)$"
        )
        files = [
            file for file in self._tree.files if named.search(file) and not file.startswith(".ax/")
        ][: 3 * MAX_MANIFESTS]
        self._tree.read_ahead(files)
        return "\n".join([*self._tree.files, *map(self._tree.text, files)])

    def _failing(self, claim: Claim, text: str) -> Iterator[Mention]:
        """It was refused in two sessions or more, and has not worked since."""
        for command in shell.parse(text):
            name = " ".join(cmd.head(command))
            sessions, error = activity.refusals_of(name, self._repository)
            if sessions < 2:
                continue
            evidence = (
                f"{code(name)} failed in {count(sessions, 'session')}, with {code(error, 80)}"
            )
            start = claim.text.find(text)
            for found in re.finditer(rf"(?<![\w/-]){re.escape(name)}(?![\w-])", text):
                first, last = start + found.start(), start + found.end()
                better = self._lessons[name].draft.prefer if name in self._lessons else None
                yield Mention(first, last, better, f"{_FAILING}{name}", evidence)

    def _open_fix(self, cause: str) -> str:
        lesson = (
            self._lessons.get(cause.removeprefix(_FAILING)) if cause.startswith(_FAILING) else None
        )
        fix = lesson and proposals.fix_for(lesson.id)
        return fix.sig if fix and fix.status == "open" and not why_withheld(fix.lesson) else ""

    @cached_property
    def _lessons(self) -> dict[str, Lesson]:
        """By the command that each replaces."""
        return {
            lesson.draft.over: lesson
            for lesson in lessons.supported()
            if lesson.draft.symptom and self._repository in lesson.repositories
        }
