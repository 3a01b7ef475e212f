"""The lines of a file that tell the agent to make a lesson's mistake.

The lesson says which commands are wrong. The words around one only ever hold an edit back.
"""

import re
from typing import NamedTuple

from ax_tui.core.findings import Draft
from ax_tui.core.language.words import is_negative
from ax_tui.core.markdown import CODE_SPAN, ITEM_MARK
from ax_tui.core.redaction import clean
from ax_tui.core.shell import parser as shell
from ax_tui.fixes.writing.outline import Outline, Snippet
from ax_tui.fixes.writing.right_way import mistakes_in, put_right

_WARNS = re.compile(
    r"(?i)[❌✗✘🚫⛔]|\b(?:instead of|rather than|wrong|incorrect|bad|deprecated|forbidden|banned"
    r"|prohibited|legacy|anti-?patterns?|mistakes?|don['’]ts|no _|over _|used to|previously"
    r"|formerly|obsolete|replace[sd]? _)|~~|\| *old\b"
)
# A name with its version, a pattern, or a name with what it means, as in a list of files.
_NO_COMMAND = re.compile(r"\S+?(?: *[=<>~^]=| +(?:v?\d+\.[\dx.+]*(?: |$)|[-–—←→*](?: |$)))")
_PREPARES = re.compile(
    r"(?:^|[;&] *)(?:source|\.|cd|pushd|ssh|export PATH\S*|\S+ (?:activate|shell))(?: |$)"
    r"|\b(?:exec|run) .* (?:/bin/)?(?:ba|z)?sh *(?:#|$)"
)
# What some other thing runs is a fact about it, and no advice.
_REPORTS = re.compile(
    r"(?i)\b(?:runs|calls|invokes|executes|wraps|uses|alias\w*|same as|equivalent)\b"
)
_LEADS_A_REPORT = re.compile(rf"{_REPORTS.pattern}(?: [\w ]*(?:following|these)[\w ]*)?[* ]*:")
_DOUBTS = re.compile(
    r"(?i)\b(?:from _|if|unless|inside|within|ci|docker\w*|containers?|windows|activat\w+|fails?|broken)\b"
)
_ORDERS = re.compile(r"(?i)\b(?:run|execute)(?: [\w ]{1,30}(?: with| via| using|:)|:)?\W*_$")
_TELLS = re.compile(
    r"(?i)\b(?:(?:re-?)?run|use|execute)\b.*_|\b(?:with|via|using) _|使|実行|执行|运行"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。；])")


class WrongLine(NamedTuple):
    """`right` is the whole line as it should be, or None if it cannot be rewritten safely."""

    number: int
    right: str | None


def wrong_lines(outline: Outline, draft: Draft) -> list[WrongLine]:
    found: dict[int, str | None] = {}
    for snippet in reversed(outline.snippets):  # From the right, so that columns hold.
        is_no_command = snippet.line in outline.off_limits or _NO_COMMAND.match(snippet.code)
        if is_no_command or not mistakes_in(snippet.code, draft):
            continue
        code, context = put_right(snippet.code, draft), _Context(outline, snippet)
        if not context.is_advice() or context.has_the_right_way(draft, code):
            continue
        line = found.get(snippet.line, outline.lines[snippet.line])
        # The journal keeps a rewritten line, so one with a secret is left as it is.
        if line is None or code is None or context.is_in_doubt() or clean(line) != line:
            found[snippet.line] = None
        else:
            end = snippet.column + len(snippet.code)
            found[snippet.line] = line[: snippet.column] + _aligned(code, snippet) + line[end:]
    return [WrongLine(*each) for each in sorted(found.items())]


def _aligned(code: str, snippet: Snippet) -> str:
    """A comment keeps its column, where there is room."""
    old, new = (re.search(r" {2,}#", each) for each in (snippet.code, code))
    if not (old and new):
        return code
    return f"{code[: new.start()]}  ".ljust(old.end() - 1) + code[new.end() - 1 :]


class _Context:
    """`before` ends with the command and `after` follows it, in one sentence, with `_` for code.

    `above` is what introduces it: the headings, a lead-in, and in a fence the last comment.
    """

    def __init__(self, outline: Outline, snippet: Snippet) -> None:
        self.outline, self.snippet = outline, snippet
        self.part = outline.part_at(snippet.line)
        line, earlier = outline.lines[snippet.line], outline.lines[self.part.first : snippet.line]
        leads = [each for each in earlier if each.rstrip("* ").endswith(":")]
        if snippet.is_fenced:
            self.before, self.after = "_", snippet.code.partition(" #")[2]
            leads += [each for each in earlier if each.lstrip().startswith("#")][-1:]
        else:
            later = outline.lines[snippet.line + 1 : self.part.end]
            if line.lstrip().startswith("|"):
                leads, earlier, later = earlier[:1], [], []
            start = " ".join([*earlier, line[: snippet.column].rstrip(" ").rstrip("`")])
            end = " ".join(
                [line[snippet.column + len(snippet.code) :].lstrip(" ").lstrip("`"), *later]
            )
            self.before = _SENTENCE_END.split(CODE_SPAN.sub("_", start) + "_")[-1]
            self.after = _SENTENCE_END.split(CODE_SPAN.sub("_", end))[0]
        titles = outline.titles_over(snippet.line)
        self.above = CODE_SPAN.sub("_", " ".join([*titles, self._lead_in(), *leads]))

    def _lead_in(self) -> str:
        parts = self.outline.section_at(self.snippet.line).parts
        others = [part for part in parts if part.end <= self.part.first and part.kind == "other"]
        text = self.outline.text_of(others[-1]).strip() if others else ""
        is_a_lead = text.rstrip("*").endswith(":") or text.endswith("**")
        return _SENTENCE_END.split(text)[-1] if is_a_lead else ""

    def is_advice(self) -> bool:
        said = f"{self.above} {self.before}"
        if is_negative(self.before) or self._is_under_a_ban():
            return False
        is_a_report = _REPORTS.search(self.before) or _LEADS_A_REPORT.search(self.above)
        if is_a_report or _WARNS.search(f"{said} {self.after}"):
            return False
        return self.snippet.is_fenced or self._is_more_than_a_mention()

    def _is_under_a_ban(self) -> bool:
        """A lead-in such as "Never commit until these pass:" bans something else."""
        return is_negative(self.above) and not re.search(
            r"(?i)\b(?:until|without|before)\b", self.above
        )

    def _is_more_than_a_mention(self) -> bool:
        """It is ordered, or listed. One word may only name a tool, so that needs other commands near."""
        is_listed = ITEM_MARK.sub("", self.before, count=1).lstrip("*") == "_" or re.search(
            r"(?:[|:：]| [-–—])[ *]*_(?:(?:,| or| and| /)+ _)*$", self.before
        )
        if " " in self.snippet.code:
            return bool(is_listed or _TELLS.search(f"{self.before} {self.after}"))
        return bool(_ORDERS.search(self.before)) or (
            bool(is_listed and re.match(r"\s*(?:$|[|:#(–—-])", self.after))
            and (
                "commands" in self.above.lower()
                or any(
                    " " in each.code and abs(each.line - self.snippet.line) == 1
                    for each in self.outline.snippets
                )
            )
        )

    def has_the_right_way(self, draft: Draft, right: str | None) -> bool:
        """On its own line or, as an alternative to it, in its own block."""
        wanted = [command.argv for command in shell.parse(right or "")]
        named = re.compile(rf"(?i)(?<![\w-]){re.escape(draft.prefer)}(?![\w-])")
        is_telling = draft.prefer and not named.search(self.snippet.code)
        return any(
            (is_telling and each.line == self.snippet.line and named.search(each.code))
            or (wanted and wanted == [command.argv for command in shell.parse(each.code)])
            for each in self.outline.snippets
            if self.part.first <= each.line < self.part.end
        )

    def is_in_doubt(self) -> bool:
        """It may be meant for another place, or follow a step that makes it work."""
        section = self.outline.section_at(self.snippet.line)
        is_prepared = any(
            _PREPARES.search(each.code)
            for each in self.outline.snippets
            if section.parts[0].first <= each.line <= self.snippet.line
            and (each.line >= self.part.first or "&&" not in each.code)
        )
        said = f"{self.above} {self.before} {self.after}"
        return is_prepared or is_negative(said) or _DOUBTS.search(said) is not None
