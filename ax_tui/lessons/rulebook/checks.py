"""Turn a rule that a person wrote into a check, where its words leave no doubt.

A wrong "broken" costs more than a "not checkable", so a rule with a condition gets no check.
"""

import re
import shutil
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from ax_tui.core.checks.builders import Predicate, any_of, check_of, literal
from ax_tui.core.checks.duties import orders_of
from ax_tui.core.language.speech import preference_in
from ax_tui.core.language.words import NEGATION
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.markdown import CODE_SPAN, spans_in
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell import partial_runs
from ax_tui.history.session import verifications
from ax_tui.lessons.rulebook import predicates
from ax_tui.lessons.rulebook.predicates import EDIT, exactly, loosely
from ax_tui.lessons.rulebook.rules import WrittenRule

_SENTENCE_END = lazy(r"(?<=[.!;])\s+(?=(?:[^`]*`[^`]*`)*[^`]*$)|(?<=[。；])")
_CONDITION = lazy(
    r"\b(?:unless|except|if|when(?:ever)?|only|until|without|while|during|inside|outside|optional\w*|may|can|existing|bare|old"
    r"|(?:in|on|for|from|against|to) (?!run \w+\W*$|(?:this|the) (?:repo\w*|project|codebase)\b|every|all|any"
    r"|now on\b|(?:the )?future\b"
    r"|(?:the )?_? ?(?:main|master)\b)\w+)\b|除非|如果|場合",
    re.IGNORECASE,
)
_REASON = lazy(r"\b(?:because|since|as it|so that)\b| [-–—] |[—(]|: (?!_)", re.IGNORECASE)
_BEFORE_A_COMMIT = lazy(
    r"before (?:\w+ ){0,2}commit|pre-?commit check|コミット(?:する)?前|提交前", re.IGNORECASE
)
_BEFORE_A_PUSH = lazy(r"before (?:\w+ ){0,3}push", re.IGNORECASE)
_BEFORE_A_PULL_REQUEST = lazy(
    r"before (?:[\w/]+ ){0,4}(?:[pm]rs?\b|(?:pull|merge) request)", re.IGNORECASE
)
# Other ways to word a duty, each with the plain way.
_PLAINLY = (
    (lazy(r"(?i)^(\W*(?:before|after)\b[^:`]*):\W*?(?= )"), r"\1,"),
    (lazy(r"(?i)\b(?:do not|don['’]t|never) forget to\b"), "always"),
    (
        lazy(r"(?i)\b(?:do not|don['’]t|never) ((?:\w+ ){1,4})without (?:first )?running\b"),
        r"before \1run",
    ),
    (lazy(r"(?i)\bprior to\b"), "before"),
    (
        lazy(
            r"(?i) to (?:check|verify|ensure|make sure|catch|confirm|validate)\b[^`]*?(?= before\b|$)"
        ),
        "",
    ),
)
_BEFORE_THE_END = lazy(
    r"before (?:\w+ ){0,3}(?:finish|done|complet|hand)"
    r"|after (?:making |you make |finishing )?(?:(?:every|each|any|all|your) )?(?:code )?(?:change|edit|modification)s?"
    r"(?! (?:to|of|in)\b)\b|after (?:changing|editing|modifying) (?:any |the )?(?:code|files?)\b",
    re.IGNORECASE,
)
_EDITS = lazy(r"\b(?:edit|modif|chang|touch)\w*|編集|修改", re.IGNORECASE)
_RUNS = lazy(
    r"\b(?:run|use|using|call|invoke|execut\w+|pass)\b|^\W*(?:never|no|avoid) _|使|実行|执行",
    re.IGNORECASE,
)
_ON_MAIN = lazy(
    r"\b(commit|push|work)\w* (?:\w+ ){0,3}(?:to|on) (?:the )?`?(main|master)\b", re.IGNORECASE
)
# Not a short option, or a path or a message that only serves as an example.
_TELLING_WORD = lazy(r"--?[a-z][\w-]+|[a-z][a-z:-]+")
_RIVALS = (("npm", "pnpm", "yarn", "bun"), ("pip", "uv", "poetry"))
_CLAUSE_END = lazy(r"\b(?:instead|but|without|unless|until|before)\b|[,:] (?!_|or _|and _)")
_PATH = lazy(r"[\w./*-]*[./*][\w./*-]*")
_SETS_UP = lazy(r"\b(?:install|add|setup|sync|init)\b")
_GENERAL_HEADING = lazy(
    r"test|commit|push|work|rule|check|quality|develop|command|\bgit\b|convention|guid|important|lint|before|after"
    r"|contribut|general|style|verif|done|pull request|note|instruction|always|must"
    r"|\bprs?\b|\bci\b|build|tool|agent|requirement|validat|standard|[^\x00-\u2fff]",
    re.IGNORECASE,
)
_COMMON = frozenset(
    "git npm npx pnpm yarn bun pip uv poetry pytest cargo go make just docker sudo".split()
)
_BARE_BAN = lazy(rf"(?i)\b((?:not|don['’]t|never) (?:use|run)) ({'|'.join(_COMMON)})(?=[.!]?$)")
_ALSO_WORDS = frozenset(
    "as test time yes true false print type file id link join install import script".split()
)


class RuleCheck(NamedTuple):
    """`ending` is owed by the end of a session that edits. A `mention` cannot be broken.

    A `branch` check goes by the recorded branch. `command` is the one that it asks for or mentions,
    and another would do if it `has_a_choice`. Unless it `can_be_kept`, only breaking it shows.
    """

    check: Predicate
    kind: Literal["call", "branch", "ending", "mention"] = "call"
    command: shell.Command | None = None
    has_a_choice: bool = False
    can_be_kept: bool = True


def is_a_known_program(word: str) -> bool:
    return word in _COMMON or (word not in _ALSO_WORDS and bool(shutil.which(word)))


def check_in(text: str) -> Predicate | None:
    """The check of a lesson whose words plainly name a command or a path.

    Several commands that are owed before one step make one check, so that one denial names them all.
    """
    if not (found := call_checks_in(text)):
        return None
    first = found[0]
    orders = [order for each in found if each["when"] == first["when"] for order in orders_of(each)]
    is_a_list = orders_of(first) and len(orders) > 1
    return check_of(first["when"], {"without": orders}) if is_a_list else first


def call_checks_in(text: str) -> list[Predicate]:
    found = checks_for(WrittenRule(1, text), is_a_known_program)
    return [each.check for each in found if each.kind in ("call", "branch")]


def checks_for(rule: WrittenRule, is_a_program: Callable[[str], bool]) -> list[RuleCheck]:
    return [check for sentence in _sentences(rule, is_a_program) for check in sentence.checks()]


def discouraged_by(rule: WrittenRule, is_a_program: Callable[[str], bool]) -> list[Predicate]:
    """What it forbids, whatever conditions it sets."""
    return [
        found.check
        for sentence in _sentences(rule, is_a_program)
        for found in sentence.objections()
        if found.kind == "call"
    ]


def _sentences(rule: WrittenRule, is_a_program: Callable[[str], bool]) -> list["_Sentence"]:
    text = f"`{rule.text.partition(' #')[0].strip()}`" if rule.is_code else rule.text
    text = re.sub(r"(?<![\w`/*])\*\*|\*\*(?![\w`/*])", "", text[:2_000])
    return [_Sentence(each, rule, is_a_program) for each in _SENTENCE_END.split(text)]


class _Sentence:
    def __init__(self, text: str, rule: WrittenRule, is_a_program: Callable[[str], bool]) -> None:
        for wording, plain in (*_PLAINLY, (_BARE_BAN, r"\1 `\2`")):
            text = wording.sub(plain, text)
        self.text, self.is_a_program = text, is_a_program
        self.heading, self.lead = rule.heading, f"{rule.heading} {rule.lead}".strip()
        self.prose = _REASON.split(CODE_SPAN.sub("_", text))[0]
        self.spans = spans_in(text)[: self.prose.count("_")]

    def checks(self) -> Iterator[RuleCheck]:
        commands = [command for span in self.spans for command in self._commands(span)]
        negation = NEGATION.search(self.prose)
        is_banned = bool(
            negation
            or re.search(
                r"(?<!and )(?<!& )(?<!/ )(?<!/)\b(?:never|don['’]?t|do not|forbidden)\W*$",
                self.lead,
                re.IGNORECASE,
            )
        )
        is_conditional = _CONDITION.search(self.prose) or re.search(
            r"\b(?:if|when|unless)\b", self.lead, re.IGNORECASE
        )
        if is_conditional:
            yield from () if is_banned else _mentions(commands)
        elif preferred := self._preference():
            yield preferred
        elif is_banned:
            yield from self._bans(negation.start() if negation else 0)
        else:
            yield from list(self._duties(commands)) or _mentions(commands)

    def objections(self) -> Iterator[RuleCheck]:
        yield from filter(None, [self._preference()])
        for negation in NEGATION.finditer(self.prose):
            yield from self._bans(negation.start())

    def _commands(self, span: str) -> list[shell.Command]:
        span = re.sub(r"<[\w -]+>|\[[\w -]+\]|\.\.\.$", "", span) if "./..." not in span else span
        return [command for command in shell.parse(span) if self.is_a_program(command.argv[0])]

    def _preference(self) -> RuleCheck | None:
        prefer, over = preference_in(re.sub(r" to run \w+$", "", self.text.rstrip(".!")))
        rights, wrongs = self._commands(prefer), self._commands(over)
        if listed := re.search(rf"`{re.escape(over)}`((?:,? or `[^`]+`)+)", self.text):
            wrongs += [command for span in spans_in(listed[1]) for command in self._commands(span)]
        if not over and not NEGATION.search(self.prose):
            rivals = next((rival for rival in _RIVALS if prefer in rival), ())
            wrongs = [
                c for name in rivals if name != prefer for c in shell.parse(f"{name} install")
            ]
            if (
                rights
                and (task := partial_runs.task_of(rights[0])) != cmd.head(rights[0])
                and prefer.split()[0] in ("uv", "poetry")
            ):
                wrongs = shell.parse(" ".join(task))
        if not (prefer and wrongs and (rights or over)):
            return None
        wrong = any_of(map(exactly, wrongs))
        right = [{"command": {"starts": list(map(literal, prefer.split()))}}]
        is_narrower = prefer.split()[: len(wrongs[0].argv)] == wrongs[0].argv
        mistake = (
            {"any": [wrong], "not": any_of(map(exactly, rights))}
            if is_narrower and rights
            else wrong
        )
        return RuleCheck(check_of(any_of([wrong, *right]), mistake))

    def _bans(self, start: int) -> Iterator[RuleCheck]:
        """Only of the clause that begins at `start`, with the "never". The rest names the right way."""
        clause = _CLAUSE_END.split(self.prose[start:])[0]
        is_forced = re.search(r"force.push", clause, re.IGNORECASE)
        if on_main := _ON_MAIN.search(self.text):
            verb, branch = on_main[1].lower(), on_main[2].lower()
            if is_forced:
                yield RuleCheck(check_of(predicates.FORCED_PUSH, predicates.push_to(branch)))
            elif verb == "push":
                yield RuleCheck(check_of(predicates.PUSH, predicates.push_to(branch)), "branch")
            else:
                yield RuleCheck(
                    check_of(
                        EDIT if verb == "work" else verifications.COMMIT, {"branch": [branch]}
                    ),
                    "branch",
                )
            return
        if is_forced:
            yield RuleCheck(check_of(predicates.PUSH, predicates.FORCED_PUSH))
        first = self.prose[:start].count("_")
        for span in self.spans[first : first + clause.count("_")]:
            if _EDITS.search(clause) and _PATH.fullmatch(span):
                path = span.removeprefix("./").replace("**/", "").replace("**", "*")
                yield RuleCheck(
                    check_of(
                        EDIT, any_of({"path": each} for each in (path, path.rstrip("/") + "/*"))
                    ),
                    can_be_kept=False,
                )
            elif span == "--no-verify":
                yield RuleCheck(
                    check_of(
                        any_of([predicates.SKIPS_HOOKS, verifications.COMMIT]),
                        predicates.SKIPS_HOOKS,
                    )
                )
            elif re.fullmatch(r"--[a-z][\w-]+", span):
                yield RuleCheck(
                    check_of({"command": {"has": [span]}}, {"command": {"has": [span]}})
                )
            elif _RUNS.search(f"{clause} {self.lead}") or not clause.strip("_ .,"):
                for command in self._commands(span)[:1]:
                    yield RuleCheck(
                        check_of(any_of([loosely(command), exactly(command)]), exactly(command))
                    )

    def _duties(self, commands: list[shell.Command]) -> Iterator[RuleCheck]:
        """Under a heading such as "Frontend", a duty is not owed by every change."""
        said = f"{self.lead} {self.prose}"
        owed = [
            command
            for command in commands
            if not (cmd.is_look_around(command) or _SETS_UP.search(" ".join(cmd.head(command))))
        ]
        if not owed or (self.heading and not _GENERAL_HEADING.search(self.heading)):
            return
        has_a_choice = bool(re.search(r"_,? or _", self.prose))
        moments = [
            moment
            for wording, moment in (
                (_BEFORE_A_COMMIT, verifications.COMMIT),
                (_BEFORE_A_PUSH, predicates.PUSH),
                (_BEFORE_A_PULL_REQUEST, predicates.PULL_REQUEST),
            )
            if wording.search(said)
        ]
        for command in owed[:1] if has_a_choice else owed:
            step = any_of(map(loosely, owed if has_a_choice else [command]))
            must_pass = {"outcome": ["ok"]} if re.search(r"\bpass", self.prose) else {}
            order = {"without": {"step": {"any": [step], **must_pass}, "since": EDIT}}
            if moments:
                yield RuleCheck(check_of(any_of(moments), order), "call", command, has_a_choice)
            elif _BEFORE_THE_END.search(said):
                yield RuleCheck(check_of(EDIT, order), "ending", command, has_a_choice)


def _mentions(commands: list[shell.Command]) -> Iterator[RuleCheck]:
    for command in commands:
        if not cmd.is_text_tool(command):
            rest = command.argv[len(cmd.head(command)) :]
            used = loosely(command, [each for each in rest if _TELLING_WORD.fullmatch(each)])
            yield RuleCheck(check_of(used, used), "mention", command)
