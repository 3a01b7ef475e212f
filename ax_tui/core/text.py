"""Make untrusted text safe to show, and short enough to read."""

import re

from ax_tui.core.lazy_regex import lazy

# Those of ASCII and Latin-1, and those that reverse the direction of text.
CONTROLS = frozenset(
    map(chr, (*range(32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)))
) - {"\n", "\t"}
_CONTROL = lazy(f"[{''.join(sorted(CONTROLS))}\ud800-\udfff]")
_ESCAPE = lazy(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?"
    r"|\x1b[ -/]*[0-~]"
)
_PLAN = lazy(r"Implement the following plan:\s*#*\s*(.+)")
_LINK = lazy(r"\[([^\]\n]{1,200})\]\(https?://[^\s)]+\)|(https?://[^\s)]+)")
_BACKTICKS = lazy(r"`+")
_PRINTABLE_ASCII = bytes(range(32, 127)) + b"\n\t"


def plain(text: str) -> str:
    """Drop escape sequences, and then every control character but newline and tab."""
    if text.isprintable():
        return text
    if text.isascii():  # Several times faster than the pattern.
        if not text.encode().translate(None, _PRINTABLE_ASCII):
            return text
    elif not _CONTROL.search(text):
        return text
    text = _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub("", text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int = 200) -> str:
    return clip(" ".join(plain(text[: limit * 4]).split()), limit)


def subject_of(message: str) -> str:
    """One spelling of a subject, so that git's and a transcript's can be compared."""
    return one_line(message.strip().partition("\n")[0], 160)


def gist(request: str, limit: int) -> str:
    """A request on one line. A plan that was handed over is known by its heading."""
    plan = _PLAN.match(request)
    text = (plan[1] if plan else request)[: 8 * limit]
    return one_line(_LINK.sub(_link_in_short, text) if "http" in text else text, limit)


def _link_in_short(link: re.Match[str]) -> str:
    """Its label or, if that is an address too, the last two parts of that."""
    label = link[1] or link[2]
    return "/".join(label.rstrip("/").split("/")[-2:]) if label.startswith("http") else label


def head_and_tail(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail:
        return text
    return f"{text[:head]}\n…\n{text[-tail:]}"


def code(text: str, limit: int = 120) -> str:
    """A Markdown code span that `text` cannot break out of."""
    text = one_line(text, limit).replace("<!--", "<!-").replace("-->", "->")
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, _BACKTICKS.findall(text))) + 1)
    return f"{fence} {text} {fence}"


def slug(*phrases: str) -> str:
    """A skill's name. Codex shows the model nothing else, so it has to say when it applies."""
    words = re.findall(r"[a-z0-9]+", " ".join(phrases).lower())
    return "-".join(words)[:60].strip("-") or "lesson"


def reference(session: str, turn: int | None) -> str:
    """A short name for a session, or one of its turns.

    As `ax sessions show` takes it. Codex's ids begin with the time, so they need more digits.
    """
    length = 18 if session[14:15] == "7" else 8 if session[8:9] == "-" else 24
    return session[:length] + (f"#{turn}" if turn else "")


def has_words(text: str, words: str) -> bool:
    """Whether every word of a filter is somewhere in the text, in any case."""
    return all(word in text.casefold() for word in words.casefold().split())


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def series(items: list[str], limit: int = 3) -> str:
    """Up to `limit` items as prose: "a, b and 4 more"."""
    shown = items if len(items) <= limit else [*items[:limit], f"{len(items) - limit} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def compact(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.{1 if number < 10 * size else 0}f}{suffix}"
    return f"{number:.0f}"


def dollars(amount: float) -> str:
    """To the cent below $100. What would round to nothing is not shown as free."""
    if 0 < amount < 0.005:
        return "<$0.01"
    return f"${amount:,.{2 if amount < 99.995 else 0}f}"
