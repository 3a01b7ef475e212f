"""The lines of a repository's documents that say something which can be checked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core.findings import Fix
from ax_tui.knowledge.drift.tree import Tree

_FOR_AGENTS = re.compile(
    r"(?:^|/)(?:CLAUDE|AGENTS)(?:\.local|\.override)?\.md$|^\.(?:claude|agents|codex)/(?:rules|skills|commands)/.*\.md$"
    r"|^\.ax/records/.*\.toml$"
)
_README = re.compile(r"readme\.md", re.IGNORECASE)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:tests?|fixtures?|testdata|examples?|templates?|vendor|third_party|node_modules)/"
)
# Such a line tells of the past, of what must not be, or of what the reader is to make.
_NO_CLAIM = re.compile(
    r"\b(?:remov|delet|renam|replac|deprecat|migrat|former|previous|creat|generat|mov)(?:ed?|e?s|ing|ly)?\b"
    r"|\b(?:old|legacy|was|were|used to|no longer|not|never|instead|e\.g"
    r"|for example|such as|your|until|will)\b|n['’]t\b",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"change.?log|history|release notes|migrat|upgrad|what.s new|\bv?\d+\.\d+", re.IGNORECASE
)
_SPAN = re.compile(r"`([^`]+)`|\]\(([^)#\s]+)")


class Claim(NamedTuple):
    """`named` are its code spans and links or, in a block of commands, the line itself."""

    path: str
    line: int
    text: str
    named: list[str]
    is_for_agents: bool


class Stale(NamedTuple):
    """`corrected` is the line as it should be, or None to remove it."""

    claim: Claim
    evidence: str
    corrected: str | None

    def as_a_fix(self, document: str) -> Fix:
        """With as many lines before it as it takes to be the only match."""
        lines, index = document.splitlines(keepends=True), self.claim.line - 1
        start = next(
            (n for n in range(index, -1, -1) if document.count("".join(lines[n : index + 1])) == 1),
            0,
        )
        before = "".join(lines[start:index])
        new = (
            "" if self.corrected is None else lines[index].replace(self.claim.text, self.corrected)
        )
        return Fix(self.claim.path, before + lines[index], before + new)


def documents_in(tree: Tree) -> list[str]:
    own = (each for each in tree.files if _FOR_AGENTS.search(each) or _README.fullmatch(each))
    found = [each for each in own if each.startswith(".") or not _NOT_OURS.search(each)]
    return [each for each in found if not (tree.checkout / each).is_symlink()]


def claims_in(tree: Tree) -> Iterator[Claim]:
    for path in documents_in(tree):
        fence, is_past, is_for_agents = None, False, not _README.fullmatch(path)
        for number, text in enumerate(tree.text(path).split("\n"), 1):
            bare = text.strip()
            if bare.startswith(("```", "~~~")):
                fence = bare.strip("`~ ").lower() if fence is None else None
            elif fence is None and bare.startswith("#"):
                is_past = bool(_PAST.search(bare))
            elif path.endswith(".toml") and not bare.startswith("text"):
                continue
            elif (
                bare
                and not is_past
                and fence in (None, "", "sh", "bash", "shell", "console", "zsh")
            ):
                spans = ["".join(each) for each in _SPAN.findall(text)]
                if fence is not None:
                    yield Claim(
                        path,
                        number,
                        text,
                        [bare.removeprefix("$ ").partition(" #")[0]],
                        is_for_agents,
                    )
                else:
                    yield Claim(
                        path,
                        number,
                        text,
                        [] if _NO_CLAIM.search(_SPAN.sub("", text)) else spans,
                        is_for_agents,
                    )


def with_replaced(claim: Claim, old: str, new: str | None) -> str | None:
    """With nothing to put in its place, the sentence that names it goes, or else the line."""
    if new is not None:
        return re.sub(
            rf"(?<![\w/-])(\./)?{re.escape(old)}(?![\w-])",
            lambda found: (found[1] or "") + new,
            claim.text,
        )
    if claim.path.endswith(".toml"):
        return claim.text
    lead = re.match(r"\s*(?:[-*+]|\d+\.)?\s*", claim.text)
    start = lead.end() if lead else 0
    kept = [
        each for each in re.split(r"(?<=[.!?]) +(?=[A-Z`])", claim.text[start:]) if old not in each
    ]
    return claim.text[:start] + " ".join(kept) if kept else None
