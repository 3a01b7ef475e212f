"""Tell what a person typed from what Gemini CLI files under `user`."""

from ax_tui.clients.gemini.rows import Row
from ax_tui.clients.transcripts.content import own_words
from ax_tui.clients.transcripts.lines import texts_of
from ax_tui.core.lazy_regex import lazy

_CLIENT_TEXT = lazy(
    r"(?:System: )?Please continue\.\Z|\[System: |System: Potential loop detected"
    r"|### \[System Note: |This is the Gemini CLI\. We are setting up"
    r"|Here is (?:the|a summary of changes in the) user's editor context"
    r"|I ran the following shell command:\n```|.*You have one final chance to complete the task"
)
_HOOK_CONTEXT = lazy(r"(?s)<hook_context>.*?</hook_context>")
_STEERING = lazy(r"(?s)User (?:steering update|hints):\n<user_input>\n(.*?)\n</user_input>")
_ATTACHED = "--- Content from referenced files ---"
_SUMMARY = "<state_snapshot>"


def text_of(content: object) -> str:
    """A message's text, less the model's thoughts."""
    parts = content if isinstance(content, list) else [content]
    return "\n".join(texts_of([p for p in parts if not (isinstance(p, dict) and p.get("thought"))]))


def is_a_summary(row: Row) -> bool:
    """Whether this is what a compaction left of the turns before it."""
    text = text_of(row.content)
    return _SUMMARY in text and text.rstrip("`\n ").endswith("</state_snapshot>")


def typed(row: Row) -> str:
    """`displayContent` is the request before a command or an `@file` was expanded."""
    sent = text_of(row.content)
    if steering := _STEERING.match(sent):
        return steering[1]
    shown = text_of(row.display_content) or sent
    words = own_words(_HOOK_CONTEXT.sub("", shown).partition(_ATTACHED)[0])
    return "" if _CLIENT_TEXT.match(words) or _CLIENT_TEXT.match(sent) else words
