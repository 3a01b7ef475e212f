"""Remove secrets from text before it is stored, shown or sent.

Each pattern runs only when one of its hints is in the text, which keeps clean text cheap.
"""

import re
from functools import lru_cache

from ax_tui.core.hints import Hints, folded
from ax_tui.core.patterns import lazy
from ax_tui.core.text import CONTROLS, plain

MASK = "[redacted]"

Patterns = tuple[tuple[tuple[str, ...], str], ...]

# Keys that their own shape gives away.
_SHAPED: Patterns = (
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    (("github_pat_",), r"github_pat_\w{20,}"),
    (("glpat-",), r"glpat-[\w-]{16,}"),
    (("AKIA", "ASIA"), r"A[KS]IA[0-9A-Z]{16}"),
    (("sk-",), r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,80}[A-Z0-9])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("xox", "xapp-"), r"x(?:ox[a-z]|app)-[A-Za-z0-9-]{10,}"),
    (("AIza", "ya29."), r"AIza[\w-]{30,}|ya29\.[\w-]{20,}"),
    (("npm_", "hf_", "gsk_", "dop_v1_"), r"\b(?:npm|hf|gsk|dop_v1)_[A-Za-z0-9]{30,}"),
    (("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    (("SG.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("eyJ",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
)
# Secrets that their surroundings give away. Only `secret` is masked.
_PLACED: Patterns = (
    (
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
        r"|(?m:^)(?>(?:[A-Za-z0-9+/=]{16,}\n){1,200})[A-Za-z0-9+/=]*\n?-----END [A-Z ]*KEY-----",
    ),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    (("://",), r"://[^\s:/@]*+:(?!\$)(?P<secret>[^\s/]+)@"),
    (("://",), r"://(?P<secret>[\w-]{20,}+)@"),
    (
        ("sig=", "signature=", "key=", "auth="),
        r"[?&](?i:sig|[\w-]*signature|key|auth)=(?P<secret>[\w%+/=-]{16,})",
    ),
    (
        (" login ", "redis-cli"),
        r"(?: login |redis-cli)[^\n|;&]{0,200}?(?<= )-[pa] +[\"']?(?P<secret>[^\s\"'$]{4,})",
    ),
    (
        ("bearer ", "authorization"),
        r"(?i:bearer |authorization[\"']?\s*[:=]\s*[\"']?(?:basic |token )?)"
        r"(?P<secret>(?=[\w.~+/=-]{0,80}[0-9=])[\w.~+/=-]{12,}|[\w.~+/=-]{24,})",
    ),
    (("cookie:",), r"(?i:cookie:) *(?P<secret>[\w.-]+=[^\n\"']{8,})"),
    (("curl ",), r" (?:-u|--user)[ =][\"']?[^\s:\"']+:(?P<secret>[^\s\"'$]+)"),
    (("mysql", "sshpass"), r"(?:mysql\w*\b[^\n|;&]{0,200}? -p|sshpass -p ?)(?P<secret>[^\s$]{4,})"),
)
# Each hint of a secret's name, and how far into the hint that name starts.
_NAME_HINTS = {
    **dict.fromkeys(("secret", "token", "passw", "passphrase", "pwd", "credential", "_auth"), 0),
    **{
        f"{lead}key": len(lead)
        for lead in ("_", "-", "api", "api ", "access", "private", "account")
    },
    "_pass": 1,
}
# Matched on lower-cased text at each name: the name, then a quoted value or a bare one that is not
# a variable, a placeholder, a call or a path.
_NAMED = lazy(
    r"(?:secret|token|pass(?:w(?:or)?d|phrase)|(?<=_)pass|pwd|credentials?|_auth\b"
    r"|(?:(?<=[_-])|(?<=api)|(?<=access)|(?<=private)|(?<=account)|(?<=api ))key)"
    r"(?:key|(?:[_-](?!file|path|name|type|url|id\b|count|limit|usage|len|size|budget)[a-z0-9]+){0,3})"
    r"""(?P<joint>\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*| is | )\\?["']?(?P<secret>"""
    r"""(?<=")[^"\n$<{\[][^"\n]{3,}(?=")|(?<=')[^'\n$<{\[][^'\n]{3,}(?=')"""
    r"""|(?<==)/[\w+/]{39}(?![\w/.])"""
    r"""|(?<!["'])(?![$<{\[(/~=:*-]|\./)(?>(?:[^\s"'`,;&(){}\[\]\\]|&(?![&\s]|\w+=)){6,})(?![(\[]))"""
)
_SECRET_NAME = re.compile(
    r"(?:secret|token|passw(?:or)?d|credentials?|(?:api|access|private)[_-]?key|authorization|cookie)$",
    re.IGNORECASE,
)
_PATTERNS = [(hints, lazy(pattern)) for hints, pattern in (*_SHAPED, *_PLACED)]
_UNPRINTABLE = CONTROLS | {"\\ud"}  # The second is how `folded` spells a lone surrogate.
_HINTS = Hints([*_UNPRINTABLE, *_NAME_HINTS, *(hint for hints, _ in _PATTERNS for hint in hints)])


def clean(text: str) -> str:
    """Text fit to store: no control characters and no secrets."""
    found = _HINTS.among(text)
    if not found:
        return text
    if not found.isdisjoint(_UNPRINTABLE):
        text = plain(text)
        found = _HINTS.among(text)  # An escape sequence may have split a hint.
    for hints, pattern in _PATTERNS:
        if not found.isdisjoint(hints):
            text = pattern.sub(_mask, text)
    names = found.intersection(_NAME_HINTS)
    return _mask_named_values(text, names) if names else text


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def _mask(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return MASK
    text, (start, end) = match.string, match.span("secret")
    return text[match.start() : start] + MASK + text[end : match.end()]


def _mask_named_values(text: str, hints: set[str]) -> str:
    lower, spans = folded(text).decode(), []
    for hint in hints:
        at = lower.find(hint)
        while at >= 0:
            match = _NAMED.match(lower, at + _NAME_HINTS[hint])
            if match and _is_secret(text, match):
                spans.append(match.span("secret"))
                at = match.end() - 1
            at = lower.find(hint, at + 1)
    if not spans:
        return text
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _is_secret(text: str, match: re.Match[str]) -> bool:
    """Tell `PASSWORD=swordfish` from prose and code that only talk about passwords."""
    value, joint = text[slice(*match.span("secret"))], match["joint"]
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if joint in (" ", " is "):
        before = text[max(0, match.start() - 30) : match.start()].rpartition(" ")[2]
        is_option = before.startswith("--") and joint == " "
        return is_option or (mixed and " " not in value and (joint != " " or len(value) >= 20))
    is_password = match[0].startswith(("pass", "secret"))
    quoted = text[match.start("secret") - 1] in "\"'"
    is_variable = joint == "=" and text[match.start() : match.start("joint")].isupper()
    return mixed or is_variable or (is_password and (quoted or joint == "=" or "." not in value))
