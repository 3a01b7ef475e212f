"""Tell whether a prompt fits a server's context, before the call and after it."""

import re

from ax_tui.clients.models.backend import PromptTooLong, Request

THINKING_TOKENS = 8_000
# Tokenizers split text into about these pieces first, and each piece takes a token or more.
_PIECE = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+(?!\w)")
_USUAL_CONTEXTS = tuple(2**power for power in range(11, 19))
_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|n_ctx|maximum model length|prompt is too long", re.I
)
_CONTEXT_NAMED = re.compile(
    r"(?:n_ctx|(?:context (?:length|size|window)|model length)(?: is| of)?(?: only)?)\W{1,4}(\d{3,9})",
    re.I,
)


def fewest_tokens(prompt: str) -> int:
    """A count that a whole prompt reaches with any usual tokenizer."""
    return len(_PIECE.findall(prompt)) * 9 // 10


def answer_limit(request: Request, context: int | None) -> int:
    """Room for the answer, and for as much thinking as fits. Raises PromptTooLong."""
    wanted = request.answer_tokens + THINKING_TOKENS
    if context is None:
        return wanted
    if fewest_tokens(request.prompt) + request.answer_tokens > context:
        raise too_long(context)
    return max(request.answer_tokens, min(wanted, context - request.estimate))


def was_cut(request: Request, read: int, written: int, context: int | None) -> bool:
    """Whether the server dropped some of the prompt, going by the tokens that it counted."""
    if read < fewest_tokens(request.prompt):
        return True
    if context and read + written > context:  # It forgot the start to make room as it wrote.
        return True
    # A small cut shows only in a count that stops at the context, or at half of it.
    edges = (context, context // 2) if context else _USUAL_CONTEXTS
    return request.estimate > read and any(abs(read - edge) <= 4 for edge in edges)


def is_overflow(refusal: str) -> bool:
    return _OVERFLOW.search(refusal) is not None


def context_in(refusal: str) -> int | None:
    found = _CONTEXT_NAMED.search(refusal)
    return int(found[1]) if found else None


def too_long(context: int) -> PromptTooLong:
    return PromptTooLong(
        f"The prompt and its answer do not fit the model's context of about {context:,} tokens. "
        "Raise it on the server (Ollama: OLLAMA_CONTEXT_LENGTH, llama.cpp: --ctx-size, "
        "vLLM: --max-model-len, LM Studio: Context Length), or use another model.",
        context,
    )
