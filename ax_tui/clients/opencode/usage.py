"""The tokens of an OpenCode reply. Its `input` already leaves out the cache."""

import re
from collections.abc import Iterator

from ax_tui.clients.opencode.rows import Message, Part, Tokens
from ax_tui.clients.transcripts import content
from ax_tui.core.events import SessionFacts, Usage, key_of

_MAX_TOKENS = 1 << 40
# Earlier releases count reasoning in `output` too. Other channels' builds are all 0.0.0.
_REASONING_IS_APART = (1, 3, 16)
_RELEASE = re.compile(r"(?!0\.0\.0)(\d{1,4})\.(\d{1,4})\.(\d{1,4})")


def usage_of(
    identity: str, message: Message, parts: list[Part], session: SessionFacts, at: float
) -> Iterator[Usage]:
    """A message that took several steps, as early ones could, states only the last's tokens."""
    steps = [part.tokens for part in parts if part.type == "step-finish"]
    model = content.label(message.model_id or message.model.id, 100)
    for step, tokens in enumerate(steps if len(steps) > 1 else [message.tokens]):
        if tokens and is_spent(tokens):
            fresh, _, read, write = _counts(tokens)
            key, output = key_of(identity, "usage", str(step)), _written(tokens, session.version)
            yield Usage(key, session.id, model, fresh, output, read, write, at)


def is_spent(tokens: Tokens | None) -> bool:
    return tokens is not None and any(_counts(tokens))


def _written(tokens: Tokens, version: str) -> int:
    """With reasoning, counted once."""
    output, reasoning = _count(tokens.output), _count(tokens.reasoning)
    if tokens.total:
        is_included = tokens.total <= sum(_counts(tokens))
    else:
        release = _RELEASE.match(version)
        is_included = bool(release and tuple(map(int, release.groups())) < _REASONING_IS_APART)
    return output if is_included and output >= reasoning else output + reasoning


def _counts(tokens: Tokens) -> list[int]:
    return list(map(_count, (tokens.input, tokens.output, tokens.cache.read, tokens.cache.write)))


def _count(number: float | None) -> int:
    return int(number) if number and 0 < number < _MAX_TOKENS else 0
