"""Split a shell line into the simple commands that it runs.

Mining and guarding share this parser, so a check means the same in a backtest and in a live
call. It never raises: text that a shell would refuse yields the commands that can be made out.
"""

from __future__ import annotations

import posixpath
import re

from ax_tui.core.shell.flow import ALWAYS, AS_FALLBACK, KEYWORDS, Flow

MAX_DEPTH = 16
SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh"))
QUOTING = "'\"\\$\n"

_PLAIN = r"[^\s;&|()<>'\"\\$`#]++(?![^\s;&|()])"
_TOKEN = re.compile(
    r"(?:[ \t\r]|\\\r?\n)*(?:"
    rf"(?P<plain>{_PLAIN}(?: {_PLAIN})*)"
    r"|(?P<quoted>'[^']*+'|\"[^\"\\$`]*+\")(?![^ \n;&|()])"
    r"|(?P<comment>#[^\n]*)"
    r"|(?P<process>[<>]\()"
    r"|(?P<heredoc><<(?!<)-?)"
    r"|(?P<redirect>&>>?|\d*(?:<<<|>>|>\||<>|[<>]&?))"
    r"|(?P<operator>&&|\|\||\|&|;;|[;&|\n()])"
    r"|)"
)
_UNQUOTED = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_IN_DOUBLE_QUOTES = re.compile(r'[^"\\$`]+')
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
_NOT_COMMANDS = frozenset(("for", "select", "done", "function"))
_FOLDER_OPTIONS = frozenset(
    """-C --chdir --cwd --dir --directory --prefix --project --project-dir --project-directory --root
    --rootdir --manifest-path --package-path --git-dir --work-tree --workdir --working-dir
    --working-directory""".split()
)
# Those that come before git's verb, each with the number of values that follow it.
_GIT_OPTIONS = {"-C": 1, "-c": 1, "--git-dir": 1, "--work-tree": 1, "--no-pager": 0, "-P": 0}
# Programs that only start the command after them, each with its options that take a value.
_LAUNCHERS = {
    "env": ("-u", "-C", "--chdir"),
    "time": (),
    "nohup": (),
    "exec": (),
    "command": (),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
}


class Command:
    """One simple command.

    `argv` is unquoted and `typed` holds the same words as written. `folder` is where earlier
    `cd`s of the line led ("" for none), `then` is the operator that follows it, and `launchers`
    are the programs, such as `timeout`, that were passed over to reach it. `runs` says how
    surely it runs, and `set_up` names the variables and functions that the line set before it.
    """

    __slots__ = ("argv", "env", "folder", "launchers", "runs", "set_up", "then", "typed")

    def __init__(
        self, argv: list[str], typed: list[str], env: dict[str, str], folder: str, then: str
    ) -> None:
        self.argv, self.typed, self.env, self.folder, self.then = argv, typed, env, folder, then
        self.launchers: list[str] = []
        self.runs = ALWAYS
        self.set_up: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Command({self.argv!r})"


def parse(line: str) -> list[Command]:
    """Every command that `line` runs, in order, those inside `sh -c` and `$(...)` included."""
    found: list[Command] = []
    _Parser(line, found).sequence("", 0, nested=False)
    return found


def without_quoting(line: str) -> str:
    """Holds each word that `parse` gives, unless that has one of the `QUOTING` characters."""
    for each in QUOTING:
        line = line.replace(each, "")
    return line


def is_unresolved(folder: str) -> bool:
    """Whether a folder cannot be worked out from the line. Only the shell knows where it is."""
    return any(mark in folder for mark in "$`*?%") or folder.startswith(("~+", "~-"))


def folder_after(folder: str, target: str) -> str:
    """Where `cd target` leads from `folder`."""
    if target == "-":
        return "$OLDPWD"
    joined = target if target.startswith(("~", "$")) else posixpath.join(folder, target)
    return joined if is_unresolved(joined) or joined[:1] == "~" else posixpath.normpath(joined)


class _Parser:
    def __init__(self, text: str, found: list[Command], outer: Flow | None = None) -> None:
        self.flow = Flow(outer.runs if outer else ALWAYS)
        self.flow.set_up = outer.set_up if outer else ()
        self.pushed: list[str] = []
        self.text, self.found, self.at = text, found, 0
        self.heredocs: list[str] = []
        self.exported: dict[str, str] = {}

    def sequence(self, folder: str, depth: int, nested: bool) -> None:
        """Read commands to the end of the text or, when `nested`, to the closing bracket."""
        if depth > MAX_DEPTH:
            self.at = len(self.text)
            return
        argv: list[str] = []
        typed: list[str] = []
        flow = self.flow
        while self.at < len(self.text) and (token := _TOKEN.match(self.text, self.at)):
            kind, self.at = token.lastgroup, token.end()
            if kind == "plain":
                words = token[kind].split(" ")
                argv += words
                typed += words
            elif kind == "quoted":
                argv.append(token[kind][1:-1])
                typed.append(token[kind])
            elif kind == "operator":
                operator = token[kind]
                if flow.is_at_pattern and typed[:1] != ["esac"]:
                    flow.is_at_pattern = operator != ")"
                    argv, typed = [], []
                    continue
                if operator == "(" and argv and argv[-1] not in KEYWORDS and argv != ["time"]:
                    self.skip_definition(argv, typed)
                    continue
                folder = self.finish(argv, typed, folder, operator, depth)
                argv, typed = [], []
                if operator == "\n":
                    self.skip_heredocs()
                elif operator == "||":
                    flow.next = AS_FALLBACK
                elif operator == ";;":
                    flow.is_at_pattern = flow.cases > 0
                elif flow.is_at_pattern:
                    flow.is_at_pattern = operator != ")"
                elif operator == "(":
                    self.bracketed(folder, depth)
                    flow.next = ALWAYS
                elif operator == ")" and nested:
                    return
            elif kind == "process":
                self.bracketed(folder, depth)
            elif kind in ("heredoc", "redirect"):
                while self.text[self.at : self.at + 1] in (" ", "\t"):
                    self.at += 1
                target = self.word(folder, depth)
                if kind == "heredoc":
                    self.heredocs.append(target)
            elif self.at >= len(self.text):
                break
            elif kind is None:
                start = self.at
                argv.append(self.word(folder, depth))
                typed.append(self.text[start : self.at])
        self.finish(argv, typed, folder, "", depth)

    def bracketed(self, folder: str, depth: int) -> None:
        upcoming = self.flow.next
        self.flow.open()
        self.sequence(folder, depth + 1, nested=True)
        self.flow.close()
        self.flow.next = upcoming

    def skip_definition(self, argv: list[str], typed: list[str]) -> None:
        """Pass over the brackets of `name()` or `array=(...)`, which run nothing."""
        end = self.text.find(")", self.at)
        if end == self.at:
            self.flow.define(argv[-1])
            argv.clear()
            typed.clear()
        self.at = len(self.text) if end < 0 else end + 1

    def word(self, folder: str, depth: int) -> str:
        text, parts, quoted = self.text, [], False
        while self.at < len(text):
            if run := (_IN_DOUBLE_QUOTES if quoted else _UNQUOTED).match(text, self.at):
                parts.append(run[0])
                self.at = run.end()
                continue
            start, char = self.at, text[self.at]
            following = text[start + 1 : start + 2]
            if char == '"':
                quoted = not quoted
                self.at += 1
            elif char == "'":
                parts.append(self.until("'", start + 1))
            elif char == "\\":
                if following != "\n":
                    literal = quoted and following not in '"\\$`'
                    parts.append(char + following if literal else following)
                self.at += 2
            elif char == "`":
                inner = self.until("`", start + 1)
                _Parser(inner, self.found, self.flow).sequence(folder, depth + 1, nested=False)
                parts.append(text[start : self.at])
            elif char == "$":
                parts.append(self.expansion(following, quoted, folder, depth))
            else:
                break
        return "".join(parts)

    def expansion(self, following: str, quoted: bool, folder: str, depth: int) -> str:
        start = self.at
        if following == "'" and not quoted:
            return self.until("'", start + 2)
        if self.text.startswith("$((", start):
            self.until("))", start)
        elif following == "(":
            self.at += 2
            self.bracketed(folder, depth)
        elif following == "{":
            self.until("}", start)
        else:
            self.at += 1
        return self.text[start : self.at]

    def until(self, closer: str, start: int) -> str:
        end = self.text.find(closer, start)
        end = len(self.text) if end < 0 else end
        self.at = min(end + len(closer), len(self.text))
        return self.text[start:end]

    def skip_heredocs(self) -> None:
        for delimiter in self.heredocs:
            while self.at < len(self.text) and self.until("\n", self.at).strip() != delimiter:
                pass
        self.heredocs.clear()

    def finish(self, argv: list[str], typed: list[str], folder: str, then: str, depth: int) -> str:
        """Record one command, and return the folder that the next one runs in."""
        if reserved := self.flow.follow(typed):
            argv, typed = argv[reserved:], typed[reserved:]
        if argv:
            folder = self.simple_command(argv, typed, folder, then, depth)
            if then != "|":
                self.flow.next = ALWAYS
        return folder

    def simple_command(
        self, argv: list[str], typed: list[str], folder: str, then: str, depth: int
    ) -> str:
        env, launchers, own_folder = self.exported.copy(), [], folder
        if start := _skip_prefixes(argv, typed, env):
            launchers = [word for word in argv[:start] if word in _LAUNCHERS]
            if "env" in launchers:
                own_folder = folder_named(argv[:start], folder)
            argv, typed = argv[start:], typed[start:]
        if not argv:
            for name in env:
                self.flow.note(name)
            return folder
        if typed[0] in _NOT_COMMANDS:
            return folder
        if argv[0] == "popd":
            return self.pushed.pop() if self.pushed else "$OLDPWD"
        if argv[0] in ("cd", "pushd"):
            if argv[0] == "pushd":
                self.pushed.append(folder)
            return folder_after(folder, argv[-1] if argv[1:] else "~")
        if argv[0] == "export":
            self.flow.note("export")
            _skip_prefixes(argv[1:], argv[1:], self.exported)
        elif (script := inline_script(argv)) is not None:
            inner = _Parser(script, self.found, self.flow)
            inner.exported = env
            before = len(self.found)
            inner.sequence(own_folder, depth + 1, nested=False)
            if len(self.found) > before:
                self.found[-1].then = then
        else:
            command = Command(argv, typed, env, own_folder, then)
            command.launchers = launchers
            self.flow.record(command)
            self.found.append(command)
        return folder


def folder_named(words: list[str], folder: str) -> str:
    """Where an option such as `-C` sends a program that is started in `folder`."""
    for index, word in enumerate(words):
        option, is_joined, value = word.partition("=")
        if option in _FOLDER_OPTIONS and (is_joined or words[index + 1 :]):
            folder = folder_after(folder, value if is_joined else words[index + 1])
    return folder


def past_git_options(argv: list[str]) -> list[str]:
    """`git -C app commit` as `git commit`. Any other command is left as it is."""
    at = 1
    while argv[0] == "git" and argv[at : at + 1] and argv[at].partition("=")[0] in _GIT_OPTIONS:
        at += 1 + _GIT_OPTIONS.get(argv[at], 0)
    return argv if at == 1 else [argv[0], *argv[at:]]


def inline_script(argv: list[str]) -> str | None:
    """The script of `bash -lc SCRIPT` and its like."""
    if argv and argv[0].rpartition("/")[2] in SHELLS:
        for index, word in enumerate(argv[1:-1], 1):
            if word.startswith("-") and not word.startswith("--") and "c" in word:
                return argv[index + 1]
            if not word.startswith("-") and not argv[index - 1].endswith("o"):
                break
    return None


def _skip_prefixes(argv: list[str], typed: list[str], env: dict[str, str]) -> int:
    """Where the command proper starts, after keywords, variables and launchers."""
    index = 0
    while index < len(argv):
        word = argv[index]
        if typed[index] in KEYWORDS:
            index += 1
        elif "=" in word and (assignment := _ASSIGNMENT.match(typed[index])):
            env[assignment[1]] = word[assignment.end() :]
            index += 1
        elif word in _LAUNCHERS and argv[index + 1 : index + 2] not in ([], ["-v"], ["-V"]):
            index += 1
            while index < len(argv) and argv[index].startswith("-"):
                index += 2 if argv[index] in _LAUNCHERS[word] else 1
            if word == "timeout":
                index += 1
        else:
            break
    return index
