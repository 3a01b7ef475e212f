"""The lines of a repository's documents that say something which can be checked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from ax_tui.core import markdown
from ax_tui.core.clients import of_every_client
from ax_tui.core.lazy_regex import lazy
from ax_tui.knowledge.drift.tree import Tree

MAX_DOCUMENTS = 300
GONE = "no longer there"
_STEMS = "|".join(of_every_client(lambda record: [record.guidance.names[0].removesuffix(".md")]))
_FOLDERS = "|".join(map(re.escape, of_every_client(lambda record: record.skills.project_folders)))
_FOR_AGENTS = lazy(
    rf"(?:^|/)(?:{_STEMS})(?:\.local|\.override)?\.md$"
    rf"|^(?:{_FOLDERS})/(?:rules|skills|commands|agents)/.*\.md$|^\.ax/records/.*\.toml$"
)
_NOT_OURS = lazy(
    r"(?:^|/)(?:tests?/(?![A-Z]+\.md$)"
    r"|(?:fixtures?|testdata|examples?|templates?|vendor|third_party|node_modules)/)"
)
_OF_ITS_DAY = lazy(
    r"^\.ax/|\d{4}-\d\d|\d\.\d|(?<![a-z])(?:change(?:s|.?logs?|sets?)|history|news|release.?notes"
    r"|releases|migrat\w+|upgrad\w+|adrs?|decisions?|rfcs?|plans?|proposals?|specs?|archived?|blog"
    r"|posts|reports?|post.?mortems?)(?![a-z])",
    re.IGNORECASE,
)
_PAST_HEADING = lazy(
    r"change.?log|(?:^\W*|version |release |revision )history"
    r"|release notes|migrat(?!ions)|upgrad|what.s new|\bv?\d+\.\d+",
    re.IGNORECASE,
)
_SECTION_NUMBER = lazy(r"^\d\d?\.\d\d?\.? +(?=[A-Za-z])")
_PAST = lazy(
    r"\b(?:(?:remov|delet|renam|replac|deprecat|migrat|mov)ed|formerly|previously"
    r"|was|were|used to be|no longer)\b",
    re.IGNORECASE,
)
# Such a sentence may tell of what must not be, or of what the reader is to make.
_HEDGE = lazy(
    r"\b(?:remov|delet|renam|replac|deprecat|migrat|former|previous|creat|generat|mov)(?:ed?|e?s|ing)?\b"
    r"|\b(?:old|legacy|used to|not|never|instead|e\.g|for example|such as|your|until|will)\b|n['’]t\b",
    re.IGNORECASE,
)
SENTENCE_END = lazy(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +(?=[A-Z`])")
_PLAIN_TEXT = frozenset(("text", "txt", "plain", "plaintext", "tree"))
_SETTINGS = frozenset(("yaml", "yml", "json", "jsonc", "toml", "makefile", "dockerfile"))
_LINES_OF_CONTEXT = 12

Mood = Literal["plain", "hedged", "past"]


class Claim(NamedTuple):
    """It `runs_on` if a sentence or a command goes over either of the line's ends.

    `above` are the lines just before it or, in a fenced block, all of the block so far.
    """

    path: str
    line: int
    text: str
    kind: Literal["prose", "heading", "code", "settings"]
    runs_on: bool
    above: list[str]

    @property
    def is_for_agents(self) -> bool:
        return bool(_FOR_AGENTS.search(self.path))

    @property
    def is_in_a_guide(self) -> bool:
        return _is_a_guide(self.path)

    @property
    def code(self) -> list[str]:
        """Its code spans or, in a fenced block, the line itself."""
        if self.kind != "code":
            return markdown.spans_in(self.text)
        return [self.text.strip().removeprefix("$ ").partition(" #")[0].removesuffix("\\")]

    def is_code_at(self, index: int) -> bool:
        if self.kind == "code":
            return not re.search(r"(?:^|\s)#", self.text[:index])
        return any(it.start() < index < it.end() for it in markdown.CODE_SPAN.finditer(self.text))

    def mood_at(self, index: int) -> Mood:
        if self.kind == "code" and self.is_code_at(index):
            return "plain"
        words = re.sub(r"`[^`]+`|\S*/\S*", lambda name: "`" * len(name[0]), self.text)
        if _PAST.search(
            SENTENCE_END.split(words[: index + 1])[-1] + SENTENCE_END.split(words[index + 1 :])[0]
        ):
            return "past"
        return "hedged" if _HEDGE.search(words) or _PAST.search(words) else "plain"


class Mention(NamedTuple):
    """The part of a line that names something stale, and what to write there, if anything."""

    start: int
    end: int
    new: str | None
    cause: str
    evidence: str


class Stale(NamedTuple):
    """`corrected` is the line with this one `cause` mended, or None to remove it."""

    claim: Claim
    cause: str
    evidence: str
    corrected: str | None
    # The open proposal of a lesson that corrects this line itself.
    mended_by: str = ""


def _is_a_guide(path: str) -> bool:
    return bool(_FOR_AGENTS.search(path)) or path.lower() == "readme.md"


def documents_in(tree: Tree) -> list[str]:
    """The guides come first, and then other Markdown that tells of today."""
    ours = [file for file in tree.files if file.startswith(".") or not _NOT_OURS.search(file)]
    others = [
        file
        for file in ours
        if file.endswith(".md") and not _is_a_guide(file) and not _OF_ITS_DAY.search(file)
    ]
    others.sort(key=lambda file: file.count("/"))
    found = [*filter(_is_a_guide, ours), *others[:MAX_DOCUMENTS]]
    return [each for each in found if not (tree.checkout / each).is_symlink()]


def claims_in(tree: Tree) -> Iterator[Claim]:
    documents = documents_in(tree)
    tree.read_ahead(documents)
    for path in documents:
        past_rank, fence, edge = 0, 0, markdown.Line(0, "")
        lines = [edge, *markdown.lines_in(tree.text(path)), edge]
        texts = [line.text for line in lines]
        for number, line in enumerate(lines):
            bare = line.text.strip()
            # A title's words say nothing of the sections under it.
            if line.kind == "heading" and (past_rank < 2 or line.rank <= past_rank):
                is_past = _PAST_HEADING.search(_SECTION_NUMBER.sub("", line.content))
                past_rank = line.rank if is_past else 0
            if line.kind == "fence":
                fence = number
            elif not bare or past_rank or (path.endswith(".toml") and not bare.startswith("text")):
                continue
            elif line.kind != "code":
                runs_on = _wraps(lines[number - 1], line) or _wraps(line, lines[number + 1])
                above = texts[max(0, number - _LINES_OF_CONTEXT) : number]
                yield Claim(path, number, line.text, line.kind, runs_on, above)
            elif line.language in markdown.SHELLS | _PLAIN_TEXT and GONE not in bare:
                runs_on = "\\" in (texts[number - 1].rstrip()[-1:], bare[-1])
                yield Claim(path, number, line.text, "code", runs_on, texts[fence + 1 : number])
            elif line.language in _SETTINGS:
                yield Claim(path, number, line.text, "settings", False, texts[fence + 1 : number])


def _wraps(line: markdown.Line, following: markdown.Line) -> bool:
    return following.continues and not line.text.rstrip().endswith((".", "!", "?"))


def holds(
    tree: Tree, claim: Claim, mention: Mention, last_commit: str, *, is_explicit: bool
) -> bool:
    """Whether the line really means the thing that was last there in this commit.

    A guide's code span, link or command does. Anything less is followed only to a new name, and only
    if it was written while the old name was right.
    """
    mood = claim.mood_at(mention.start)
    if mood == "past":
        return False
    if is_explicit and mood == "plain" and claim.is_in_a_guide and claim.kind != "settings":
        return True
    name = claim.text[mention.start : mention.end]
    earlier = (line for line in tree.text(claim.path, last_commit).split("\n") if name in line)
    return mention.new is not None and any(
        line == claim.text or SequenceMatcher(None, line, claim.text, False).ratio() > 0.75
        for line in earlier
    )
