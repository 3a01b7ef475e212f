"""The lines of a repository's documents that say something which can be checked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core import markdown
from ax_tui.core.clients import of_every_client
from ax_tui.core.findings import Replacement
from ax_tui.core.lazy_regex import lazy
from ax_tui.knowledge.drift.tree import Tree

_STEMS = "|".join(of_every_client(lambda record: [record.guidance.names[0].removesuffix(".md")]))
_FOLDERS = "|".join(map(re.escape, of_every_client(lambda record: record.skills.project_folders)))
_FOR_AGENTS = lazy(
    rf"(?:^|/)(?:{_STEMS})(?:\.local|\.override)?\.md$|^(?:{_FOLDERS})/(?:rules|skills|commands)/.*\.md$"
    r"|^\.ax/records/.*\.toml$"
)
_README = lazy(r"readme\.md", re.IGNORECASE)
_NOT_OURS = lazy(
    r"(?:^|/)(?:tests?|fixtures?|testdata|examples?|templates?|vendor|third_party|node_modules)/"
)
# Such a line tells of the past, of what must not be, or of what the reader is to make.
_NO_CLAIM = lazy(
    r"\b(?:remov|delet|renam|replac|deprecat|migrat|former|previous|creat|generat|mov)(?:ed?|e?s|ing|ly)?\b"
    r"|\b(?:old|legacy|was|were|used to|no longer|not|never|instead|e\.g"
    r"|for example|such as|your|until|will)\b|n['’]t\b",
    re.IGNORECASE,
)
_PAST = lazy(
    r"change.?log|history|release notes|migrat|upgrad|what.s new|\bv?\d+\.\d+", re.IGNORECASE
)
_GONE = "no longer there"


class Claim(NamedTuple):
    """`named` are its code spans and links or, in a block of commands, the line itself.

    It `runs_on` if a sentence or a command goes over either of the line's ends.
    """

    path: str
    line: int
    text: str
    named: list[str]
    is_for_agents: bool
    is_a_command: bool = False
    runs_on: bool = False


class Stale(NamedTuple):
    """`corrected` is the line as it should be, or None to remove it."""

    claim: Claim
    evidence: str
    corrected: str | None

    def as_a_fix(self, document: str) -> Replacement:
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
        return Replacement(self.claim.path, before + lines[index], before + new)


def documents_in(tree: Tree) -> list[str]:
    own = (file for file in tree.files if _FOR_AGENTS.search(file) or _README.fullmatch(file))
    found = [each for each in own if each.startswith(".") or not _NOT_OURS.search(each)]
    return [each for each in found if not (tree.checkout / each).is_symlink()]


def claims_in(tree: Tree) -> Iterator[Claim]:
    for path in documents_in(tree):
        is_past, is_for_agents = False, not _README.fullmatch(path)
        edge = markdown.Line(0, "")
        lines = [edge, *markdown.lines_in(tree.text(path)), edge]
        for number, line in enumerate(lines):
            text, bare = line.text, line.text.strip()
            if line.kind == "heading":
                is_past = bool(_PAST.search(line.content))
            elif not bare or is_past or (path.endswith(".toml") and not bare.startswith("text")):
                continue
            elif line.kind == "prose":
                spans = ["".join(each) for each in markdown.SPAN_OR_LINK.findall(text)]
                named = [] if _NO_CLAIM.search(markdown.SPAN_OR_LINK.sub("", text)) else spans
                runs_on = _wraps(lines[number - 1], line) or _wraps(line, lines[number + 1])
                yield Claim(path, number, text, named, is_for_agents, False, runs_on)
            elif line.kind == "code" and line.language in markdown.SHELLS and _GONE not in bare:
                typed = line.content.strip().removeprefix("$ ")
                command = typed.partition(" #")[0].removesuffix("\\")
                runs_on = "\\" in (lines[number - 1].text.rstrip()[-1:], bare[-1])
                yield Claim(path, number, text, [command], is_for_agents, True, runs_on)


def _wraps(line: markdown.Line, following: markdown.Line) -> bool:
    return following.continues and not line.text.rstrip().endswith((".", "!", "?"))


def with_replaced(claim: Claim, old: str, new: str | None) -> str | None:
    """With nothing to put in its place, what names it goes. If that says more, it is only marked."""
    if new is not None:
        return re.sub(
            rf"(?<![\w/-])(\./)?{re.escape(old)}(?![\w-])",
            lambda found: (found[1] or "") + new,
            claim.text,
        )
    if claim.path.endswith(".toml") or (claim.is_a_command and claim.runs_on):
        return claim.text
    if claim.is_a_command:
        return f"{claim.text}  # {old} is {_GONE}" if re.search(r"[&;|]", claim.text) else None
    lead = markdown.ITEM_MARK.match(claim.text)
    start = lead.end() if lead else 0
    sentences = re.split(r"(?<=[.!?]) +(?=[A-Z`])", claim.text[start:])
    spans = (
        span[0]
        for sentence in sentences
        if old in sentence
        for span in markdown.SPAN_OR_LINK.finditer(sentence)
    )
    if claim.runs_on or any(old not in span for span in spans):
        naming = rf"`[^`]*{re.escape(old)}[^`]*`|\]\([^)]*{re.escape(old)}[^)]*\)"
        return re.sub(naming, rf"\g<0> ({_GONE})", claim.text, count=1)
    kept = [sentence for sentence in sentences if old not in sentence]
    return claim.text[:start] + " ".join(kept) if kept else None
