"""Remove secrets from text before it is stored, shown or sent.

Each rule runs only when one of its hints is in the text, which keeps clean text cheap.
"""

import re
from collections.abc import Iterator, Mapping

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.multi_search import MultiSearch
from ax_tui.core.secrets.assignments import NAME_HINTS, named_secrets
from ax_tui.core.secrets.commands import INSERT_HINT, PLACES, inserted_secrets
from ax_tui.core.secrets.names import is_secret, strength_of
from ax_tui.core.secrets.shapes import SHAPES
from ax_tui.core.secrets.urls import URL_HINT, url_passwords
from ax_tui.core.secrets.values import MASK, Look, Span, look_of
from ax_tui.core.text import CONTROLS, plain

__all__ = ["MASK", "VERSION", "clean", "is_a_secret_field", "secrets_in"]

# Raising it has everything that is stored redacted again.
VERSION = 3
# A mask can bring a name within reach of another value, so text that changed is looked at again.
_MAX_PASSES = 5


def _rules_by_hint() -> dict[str, list[tuple[re.Pattern[str], Look]]]:
    rules: dict[str, list[tuple[re.Pattern[str], Look]]] = {}
    for hints, pattern, least in (*SHAPES, *PLACES):
        rule = lazy(pattern), least
        for hint in hints:
            rules.setdefault(hint, []).append(rule)
    return rules


_RULES = _rules_by_hint()
_UNPRINTABLE = CONTROLS | {"\\ud"}  # The second is how `folded` spells a lone surrogate.
_HINTS = MultiSearch([*_UNPRINTABLE, *NAME_HINTS, *_RULES, INSERT_HINT, URL_HINT])


def clean(text: str) -> str:
    """Text fit to store: no control characters and no secrets."""
    found = _HINTS.among(text)
    if not found:
        return text
    if not found.isdisjoint(_UNPRINTABLE):
        text = plain(text)
        found = _HINTS.among(text)  # An escape sequence may have split a hint.
    for _ in range(_MAX_PASSES):
        if not (spans := _merged(text, found)):
            break
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        text = MASK.join(
            text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
        )
    return text


def secrets_in(text: str) -> list[Span]:
    """Where they are, in order. The text must hold no lone surrogate."""
    return _merged(text, _HINTS.among(text))


def is_a_secret_field(name: str, fields: Mapping[str, object]) -> bool:
    """By its own name or, for the `value` of a pair, by the name beside it."""
    value = fields[name]
    if name.lower() == "value":
        name = str(fields.get("name") or fields.get("key") or "")
    strength = strength_of(name[-100:])
    return bool(strength) and isinstance(value, str | int) and is_secret(strength, str(value), True)


def _merged(text: str, hints: set[str]) -> list[Span]:
    merged: list[Span] = []
    # An escaped line end, as in JSON, counts as one. The length stays the same.
    for start, end in sorted(_found(text.replace("\\n", " \n"), hints)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif text[start:end] != MASK:
            merged.append((start, end))
    return merged


def _found(text: str, hints: set[str]) -> Iterator[Span]:
    for pattern, least in {rule for hint in hints for rule in _RULES.get(hint, ())}:
        for match in pattern.finditer(text):
            group = "secret" if "secret" in pattern.groupindex else 0
            if not least or look_of(match[group]) >= least:
                yield match.span(group)
    if names := hints & NAME_HINTS:
        yield from named_secrets(text, names)
    if URL_HINT in hints:
        yield from url_passwords(text)
    if INSERT_HINT in hints:
        yield from inserted_secrets(text)
