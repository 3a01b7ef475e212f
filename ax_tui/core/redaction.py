"""Remove secrets from text before it is stored, shown or sent.

Each pattern runs only when one of its hints is in the text, which keeps clean text cheap.
"""

import re
from functools import cache

from ax_tui.core.text import plain

MASK = "[redacted]"

_NAMES = (
    r"secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|account)[_-]?key"
)
# A quoted value, or a bare one that is not a variable, a placeholder, a call or a path.
_VALUE = (
    r"""(?:(?<=")[^"\n$<{\[][^"\n]{3,}(?=")|(?<=')[^'\n$<{\[][^'\n]{3,}(?=')"""
    r"""|(?<!["'])(?![$<{\[(/~=:*-]|\./)[^\s"'`,;&(){}\[\]\\]{6,}+(?![(\[]))"""
)
# Hints, in lower case, and a pattern whose group `secret` (or whole match) is masked.
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
        r"|(?m:^)(?:[A-Za-z0-9+/=]{16,}\n){1,200}+[A-Za-z0-9+/=]*\n?-----END [A-Z ]*KEY-----",
    ),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    (("github_pat_",), r"github_pat_\w{20,}"),
    (("glpat-",), r"glpat-[\w-]{16,}"),
    (("akia", "asia"), r"A[KS]IA[0-9A-Z]{16}"),
    (("sk-",), r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,80}[A-Z0-9])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("xox", "xapp-"), r"x(?:ox[a-z]|app)-[A-Za-z0-9-]{10,}"),
    (("aiza", "ya29."), r"AIza[\w-]{30,}|ya29\.[\w-]{20,}"),
    (("npm_", "hf_", "gsk_", "dop_v1_"), r"\b(?:npm|hf|gsk|dop_v1)_[A-Za-z0-9]{30,}"),
    (("pypi-ag",), r"pypi-Ag[\w-]{30,}"),
    (("sg.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("eyj",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    (("://",), r"://[^\s:/@]*+:(?!\$)(?P<secret>[^\s/]+)@"),
    (
        ("bearer ", "authorization"),
        r"(?i:bearer |authorization[\"']?\s*[:=]\s*[\"']?(?:basic |token )?)"
        r"(?P<secret>(?=[\w.~+/=-]{0,80}[0-9A-Z=])[\w.~+/=-]{12,})",
    ),
    (("cookie:",), r"(?i:cookie:) *(?P<secret>[\w.-]+=[^\n\"']{8,})"),
    (("curl ",), r" (?:-u|--user)[ =][\"']?[^\s:\"']+:(?P<secret>[^\s\"'$]+)"),
    (("mysql", "sshpass"), r"(?:mysql\w*\b[^\n|;&]{0,200}? -p|sshpass -p ?)(?P<secret>[^\s$]{4,})"),
)
_NAME_HINTS = ("secret", "token", "passw", "passph", "pwd", "key", "credential", "_pass")
# Runs on lower-cased text, because ignoring case makes a search several times slower.
_NAMED = (
    rf"(?:{_NAMES}|_key|_pass)(?:[_-]?(?:key|value|base|access_key))?"
    rf"""(?P<joint>\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*| is | )\\?["']?(?P<secret>{_VALUE})"""
)
_SECRET_NAME = re.compile(rf"(?:{_NAMES}|authorization|cookie)$", re.IGNORECASE)
_compiled = cache(re.compile)


def clean(text: str) -> str:
    """Text fit to store: no control characters and no secrets."""
    return redact(plain(text))


def redact(text: str) -> str:
    if len(text) < 10:
        return text
    lower = text.lower()
    for hints, pattern in _PATTERNS:
        for hint in hints:
            if hint in lower:
                text = _compiled(pattern).sub(_mask, text)
                break
    if any(hint in lower for hint in _NAME_HINTS):
        text = _mask_named_values(text)
    return text


def names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def _mask(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return MASK
    return match.string[match.start() : match.start("secret")] + (
        MASK + match.string[match.end("secret") : match.end()]
    )


def _mask_named_values(text: str) -> str:
    lower = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    parts, done = [], 0
    for match in _compiled(_NAMED).finditer(lower):
        start, end = match.span("secret")
        if _is_secret(text, match):
            parts += [text[done:start], MASK]
            done = end
    return "".join([*parts, text[done:]]) if parts else text


def _is_secret(text: str, match: re.Match[str]) -> bool:
    """Tell `PASSWORD=swordfish` from prose and code that only talk about passwords."""
    value, joint = text[slice(*match.span("secret"))], match["joint"]
    mixed = any(c.isdigit() for c in value) and any(c.isalpha() for c in value)
    if joint in (" ", " is "):
        before = text[max(0, match.start() - 30) : match.start()].rpartition(" ")[2]
        is_option = before.startswith("--") and joint == " "
        return is_option or (mixed and " " not in value and (joint != " " or len(value) >= 20))
    is_password = match[0].startswith(("pass", "_pass", "secret"))
    quoted = text[match.start("secret") - 1] in "\"'"
    is_variable = joint == "=" and text[match.start() : match.start("joint")].isupper()
    return mixed or is_variable or (is_password and (quoted or joint == "=" or "." not in value))
