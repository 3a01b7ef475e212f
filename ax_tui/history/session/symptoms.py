"""How shells, runtimes and common tools word their errors, sorted by what each one means."""

from typing import Literal

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.multi_search import MultiSearch

Symptom = Literal[
    "missing_program",
    "bad_subcommand",
    "bad_option",
    "bad_argument",
    "missing_module",
    "wrong_folder",
    "unmatched_glob",
    "shell_syntax",
    "blocked",
    "network",
    "missing_path",
    "work",
    "other",
    "unclear",
]

_Q = "[`'\"‘“]?"
_NAME = rf"{_Q}(?P<subject>[\w./@:+~-]*[\w+])"
_OPTION = rf"{_Q}(?P<subject>-{{0,2}}\w[\w-]*)"
_UNKNOWN = ("unrecognized", "unknown", "invalid", "no such", "could not find", "missing")

# A symptom, lower-case hints of which a line must hold one, and the pattern. First match wins.
_WORDINGS: tuple[tuple[Symptom, tuple[str, ...], str], ...] = (
    ("missing_program", ("command not found",), rf"command not found: {_NAME}"),
    ("missing_program", ("not found",), rf"(?:^|: ){_NAME}: (?:command )?not found$"),
    ("missing_program", ("not recognized",), rf"{_NAME}{_Q} is not recognized as"),
    (
        "missing_program",
        ("to spawn", "is set for"),
        rf"(?:Failed to spawn:|is set for (?:shim:|command)) {_NAME}",
    ),
    ("missing_program", ("env: ",), rf"^env: {_NAME}[’']?: No such file"),
    (
        "bad_subcommand",
        (
            *(
                f"{lead} {thing}"
                for lead in _UNKNOWN
                for thing in ("command", "subcommand", "script", "task")
            ),
            "script not found",
            "make target",
            "build task",
            "contain recipe",
            "invalid choice",
            "lifecycle phase",
        ),
        rf"(?i:(?:{'|'.join(_UNKNOWN)}) (?:sub)?(?:command|script|task)"
        r"|script not found|no rule to make target|how to build task|does not contain recipe"
        r"|invalid choice|unknown lifecycle phase)" + rf":? {_NAME}",
    ),
    ("bad_subcommand", ("is not a ",), rf"{_NAME}{_Q} is not a \w+ command"),
    (
        "bad_subcommand",
        (" found",),
        rf"(?i:command|task|script) ['\"`]{_NAME}{_Q} (?:was )?not found|no task (?P<bare>\S+) found",
    ),
    (
        "bad_option",
        (" option", " flag", " switch", "flag provided"),
        r"(?i:(?:illegal|invalid|unknown|unrecognized|no such|bad|unsupported) (?:command.line |shorthand )?"
        rf"(?:option|flag|switch)|flag provided but not defined):? (?:-- )?{_OPTION}",
    ),
    (
        "bad_option",
        ("d argument", "n argument"),
        rf"(?i:unexpected|unrecognized|unknown|found) arguments?:? {_Q}(?P<subject>--?\w[\w-]*)",
    ),
    ("bad_option", ("primary",), r"(?P<subject>-\w+): unknown primary"),
    (
        "bad_argument",
        (" argument", "accepts ", " field", "invalid value"),
        r"(?i:unexpected (?:extra )?argument|unrecognized arguments|unknown (?:\w+ )?field|invalid value):? "
        r"[('\"`](?P<subject>[^'\"`)]+)|accepts (?:at most )?\d+ arg|too many arguments$",
    ),
    (
        "missing_module",
        ("no module", "find module", "load such file", "find package"),
        rf"(?:No module named|Cannot find (?:module|package)|cannot load such file --) {_NAME}",
    ),
    (
        "wrong_folder",
        (
            "not find",
            "not found",
            "not a git",
            "not locate",
            "package.json",
            "no pom",
            "main module",
        ),
        r"could not find `Cargo\.toml`|go\.mod file not found|cannot find main module|no POM in this"
        r"|not a git repository|Could not locate Gemfile|no makefile found"
        r"|(?i:ENOENT|could not (?:read|find)|couldn't find|no) [^\n]{0,120}package\.json",
    ),
    # zsh takes a word that starts with = for a program to look up, and drops the first character.
    ("unmatched_glob", ("= not found",), r"^(?:zsh|\(eval\)):\d+: (?P<subject>=+) not found"),
    ("unmatched_glob", ("no matches found",), r"no matches found: (?P<subject>\S+)"),
    (
        "shell_syntax",
        ("sh:", "(eval)"),
        r"^(?:\S*sh|\(eval\)):.*(?:parse error|syntax error|unexpected EOF|unmatched|bad substitution"
        r"|bad pattern|event not found|read-only variable)",
    ),
    (
        "blocked",
        (
            "not permitted",
            "resolve host",
            "name resolution",
            "no such host",
            "error connecting",
            "read-only",
            "unreachable",
            "eperm",
            "enotfound",
            "eai_again",
        ),
        r"(?i:operation not permitted|could not resolve host|no such host|error connecting to "
        r"|read-only file system|network is unreachable|failure in name resolution)"
        r"|\b(?:EPERM|ENOTFOUND|EAI_AGAIN)\b",
    ),
    (
        "network",
        (
            "eof",
            "timeout",
            "timed out",
            "connection reset",
            "econnreset",
            "gateway",
            "unavailable",
            "rate limit",
        ),
        r"https?://\S+:? (?:unexpected )?EOF$|ECONNRESET|ETIMEDOUT|(?i:(?:i/o|handshake|gateway) time-?out"
        r"|connection (?:reset|timed out)|bad gateway|service unavailable|rate limit exceeded)",
    ),
    (
        "work",
        ("fail", "error", "panic", "warning:", "diff in", "would reformat", ".go:", "━━", "✕", "●"),
        r"^(?:--- |\()?(?:FAIL|FAILED|fail)\b\W+\w|^[✕●] |Assertion(?:Failed)?Error|panicked at|^panic:"
        r"|error\[E\d+\]|\berror (?!MSB1)[A-Z]{2,4}\d+|\.\w+:\d+(?::\d+)?: (?:error|warning)|\.go:\d+:\d+: "
        r"|^Diff in |^Would reformat|\.\w+(?::\d+:\d+)? (?:lint/|assist/|format )",
    ),
    # Summaries come second, so that a line that names the test or the file is preferred.
    (
        "work",
        ("fail", "error", "offens", "problem"),
        r"\b[1-9]\d* (?:\w+ )?(?:fail(?:ed|ing|ures?)?|errors?|problems?|offenses?)\b|^FAIL"
        r"|could not compile|(?:BUILD|TEST) FAIL|test result: FAILED|[Ff]ail(?:ures|ed): +[1-9]",
    ),
    (
        "missing_path",
        ("no such file", "does not exist", "is a directory", "did not match"),
        r"no such file or directory: (?P<subject>\S+)|(?P<bare>[^\s:'\"]+)['\"]?: (?:\[Errno 2\] )?No such file"
        r"|(?i:no such file or directory|is a directory)|pathspec .* did not match",
    ),
)
_PATTERNS = [(symptom, hints, lazy(pattern)) for symptom, hints, pattern in _WORDINGS]
_HINTS = MultiSearch(hint for _, hints, _ in _PATTERNS for hint in hints)
_LINES_PER_HINT = 12
# A passing test's name may quote any error.
PASSED = lazy(r"^(?:\S+: +)?(?:\(pass\)|[✓✔√]|ok \d|(?:--- )?PASS\b)|\.\.\. ok$|\bPASSED\b")


def find(output: str, with_work: bool = True) -> list[tuple[Symptom, str, str]]:
    """Each recognised line as (symptom, subject, line), the most telling symptoms first."""
    hinted = _HINTS.lines_in(output)
    lines = output.split("\n") if hinted else []
    found: list[tuple[Symptom, str, str]] = []
    for symptom, hints, pattern in _PATTERNS:
        if hinted.keys().isdisjoint(hints) or (symptom == "work" and not with_work):
            continue
        for number in sorted({n for hint in hints for n in hinted.get(hint, ())[:_LINES_PER_HINT]}):
            line = lines[number].strip()[:400]
            if (match := pattern.search(line)) and not PASSED.search(line):
                groups = match.groupdict()
                found.append(
                    (symptom, groups.get("subject") or groups.get("bare") or "", line.rstrip("━ "))
                )
                if symptom == "work":
                    with_work = False
                    break
    return found
