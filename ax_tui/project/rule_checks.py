"""Turn a rule that a person wrote into a check, where its words leave no doubt.

A wrong "broken" costs more than a "not checkable", so a rule with a condition gets no check.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ax_tui.core.words import NEGATION
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates
from ax_tui.friction.speech import preference_in
from ax_tui.friction.wording import Predicate, any_of, check_of, literal
from ax_tui.project.written_rules import WrittenRule
from ax_tui.rules import shell

_SPAN = re.compile(r"`([^`]+)`")
_SENTENCE_END = re.compile(r"(?<=[.!;])\s+(?=(?:[^`]*`[^`]*`)*[^`]*$)|(?<=[。；])")
_CONDITION = re.compile(
    r"\b(?:unless|except|if|when(?:ever)?|only|until|without|while|during|inside|outside|optional\w*|may|can"
    r"|(?:in|on|for|from|against|to) (?!(?:this|the) (?:repo\w*|project|codebase)\b|every|all|any"
    r"|(?:the )?_? ?(?:main|master)\b)\w+)\b|除非|如果|場合",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|since|as it|so that)\b| [-–—] |[—(]|: (?!_)", re.IGNORECASE)
_BEFORE_A_COMMIT = re.compile(
    r"before (?:\w+ ){0,2}commit|pre-?commit check|コミット(?:する)?前|提交前", re.IGNORECASE
)
_BEFORE_A_PUSH = re.compile(r"before (?:\w+ ){0,3}(?:push|pr\b|pull request)", re.IGNORECASE)
_BEFORE_THE_END = re.compile(
    r"before (?:\w+ ){0,3}(?:finish|done|complet|hand)|after (?:\w+ ){0,3}(?:chang|edit|modif)|always run",
    re.IGNORECASE,
)
_EDITS = re.compile(r"\b(?:edit|modif|chang|touch|writ)\w*|編集|修改", re.IGNORECASE)
_RUNS = re.compile(
    r"\b(?:run|use|using|call|invoke|execut\w+|pass)\b|^\W*(?:never|no|avoid) _|使|実行|执行",
    re.IGNORECASE,
)
_ON_MAIN = re.compile(
    r"\b(commit|push|work)\w* (?:\w+ ){0,3}(?:to|on) (?:the )?`?(main|master)\b", re.IGNORECASE
)
# Not a short option, or a path or a message that only serves as an example.
_TELLING_WORD = re.compile(r"--?[a-z][\w-]+|[a-z][a-z:-]+")
_RIVALS = (("npm", "pnpm", "yarn", "bun"), ("pip", "uv", "poetry"))
_EDIT: Predicate = {"tool": ["edit"]}


class RuleCheck(NamedTuple):
    """`ending` is owed by the end of a session that edits. A `mention` cannot be broken."""

    check: Predicate
    kind: Literal["call", "ending", "mention"] = "call"


def checks_for(rule: WrittenRule, is_a_program: Callable[[str], bool]) -> list[RuleCheck]:
    text = f"`{rule.text.partition(' #')[0].strip()}`" if rule.is_code else rule.text
    text = re.sub(r"(?<![\w`/*])\*\*|\*\*(?![\w`/*])", "", text[:2_000])
    return [
        check
        for sentence in _SENTENCE_END.split(text)
        for check in _Sentence(sentence, rule.lead, is_a_program).checks()
    ]


class _Sentence:
    def __init__(self, text: str, lead: str, is_a_program: Callable[[str], bool]) -> None:
        self.text, self.lead, self.is_a_program = text, lead, is_a_program
        self.prose = _REASON.split(_SPAN.sub("_", text))[0]
        self.spans = _SPAN.findall(text)[: self.prose.count("_")]

    def checks(self) -> Iterator[RuleCheck]:
        commands = [each for span in self.spans for each in self._commands(span)]
        negation = NEGATION.search(self.prose)
        is_banned = bool(
            negation
            or re.search(r"\b(?:never|don['’]?t|do not|forbidden)\W*$", self.lead, re.IGNORECASE)
        )
        is_conditional = _CONDITION.search(self.prose) or re.search(
            r"\b(?:if|when|unless)\b", self.lead, re.IGNORECASE
        )
        if is_conditional:
            yield from () if is_banned else _mentions(commands)
        elif preferred := self._preference():
            yield preferred
        elif is_banned:
            yield from self._bans(self.prose[: negation.start()].count("_") if negation else 0)
        else:
            yield from list(self._duties(commands)) or _mentions(commands)

    def _commands(self, span: str) -> list[shell.Command]:
        span = re.sub(r"<[\w -]+>|\[[\w -]+\]|\.\.\.$", "", span) if "./..." not in span else span
        return [each for each in shell.parse(span) if self.is_a_program(each.argv[0])]

    def _preference(self) -> RuleCheck | None:
        prefer, over = preference_in(self.text.rstrip(".!"))
        rights, wrongs = self._commands(prefer), self._commands(over)
        if not over and not NEGATION.search(self.prose):
            rivals = next((each for each in _RIVALS if prefer in each), ())
            wrongs = [
                c for name in rivals if name != prefer for c in shell.parse(f"{name} install")
            ]
        if not (prefer and wrongs and (rights or over)):
            return None
        wrong = any_of(map(_exactly, wrongs))
        right = [{"command": {"starts": list(map(literal, prefer.split()))}}]
        is_narrower = prefer.split()[: len(wrongs[0].argv)] == wrongs[0].argv
        mistake = (
            {"any": [wrong], "not": any_of(map(_exactly, rights))}
            if is_narrower and rights
            else wrong
        )
        return RuleCheck(check_of(any_of([wrong, *right]), mistake))

    def _bans(self, skipped: int) -> Iterator[RuleCheck]:
        """`skipped` spans come before the "never", and those after "instead" are the right way."""
        clause = re.split(
            r"\binstead\b|, (?:use|run|prefer|always)\b", self.prose, flags=re.IGNORECASE
        )[0]
        if on_main := _ON_MAIN.search(self.text):
            verb = on_main[1].lower()
            step = _EDIT if verb == "work" else _git("push") if verb == "push" else gates.COMMIT
            if verb == "push":
                step = any_of([step, gates.COMMIT]) if "commit" in self.text.lower() else step
            yield RuleCheck(check_of(step, {"branch": [on_main[2].lower()]}))
            return
        if re.search(r"force.push", clause, re.IGNORECASE):
            forced = any_of(_git("push", option) for option in ("--force", "-f"))
            yield RuleCheck(check_of(_git("push"), forced))
        for span in self.spans[skipped : clause.count("_")]:
            if (
                _EDITS.search(clause)
                and re.fullmatch(r"[\w./*-]+", span)
                and re.search(r"[./*]", span)
            ):
                path = span.removeprefix("./").replace("**/", "").replace("**", "*")
                yield RuleCheck(
                    check_of(
                        _EDIT, any_of({"path": each} for each in (path, path.rstrip("/") + "/*"))
                    )
                )
            elif re.fullmatch(r"--[a-z][\w-]+", span):
                used: Predicate = {"command": {"has": [span]}}
                yield RuleCheck(
                    check_of(any_of([used, gates.COMMIT]) if "verify" in span else used, used)
                )
            elif _RUNS.search(f"{clause} {self.lead}") or not clause.strip("_ .,"):
                for command in self._commands(span)[:1]:
                    yield RuleCheck(
                        check_of(any_of([_loosely(command), _exactly(command)]), _exactly(command))
                    )

    def _duties(self, commands: list[shell.Command]) -> Iterator[RuleCheck]:
        said = f"{self.lead} {self.prose}"
        for command in commands:
            if cmd.is_look_around(command):
                continue
            order = {"without": {"step": _loosely(command), "since": _EDIT}}
            if _BEFORE_A_COMMIT.search(said):
                yield RuleCheck(check_of(gates.COMMIT, order))
            elif _BEFORE_A_PUSH.search(said):
                yield RuleCheck(check_of(_git("push"), order))
            elif _BEFORE_THE_END.search(said) and not re.search(
                r"(?:chang|edit|modif)\w* (?!any|code|files?\b)\w*_", said
            ):
                yield RuleCheck(check_of(_EDIT, order), "ending")


def _mentions(commands: list[shell.Command]) -> Iterator[RuleCheck]:
    for command in commands:
        if not cmd.is_text_tool(command):
            rest = command.argv[len(cmd.head(command)) :]
            used = _loosely(command, [each for each in rest if _TELLING_WORD.fullmatch(each)])
            yield RuleCheck(check_of(used, used), "mention")


def _git(verb: str, *has: str) -> Predicate:
    return {"command": {"starts": ["git", verb], **({"has": list(has)} if has else {})}}


def _loosely(command: shell.Command, has: Sequence[str] = ()) -> Predicate:
    """The same program and subcommand, behind a wrapper or not."""
    words = list(map(literal, cmd.head(command)))
    wrappers: tuple[list[str], ...] = ([], ["*"], ["*", "run"], ["*", "exec"], ["*", "-m"])
    return any_of({"command": {"starts": [*each, *words], "has": list(has)}} for each in wrappers)


def _exactly(command: shell.Command) -> Predicate:
    head = cmd.head(command)
    rest = list(map(literal, command.argv[len(head) :]))
    return {"command": {"starts": list(map(literal, head)), **({"has": rest} if rest else {})}}
