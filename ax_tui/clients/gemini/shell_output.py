"""Take apart what Gemini CLI tells the model of a command. The hook uses it too."""

from __future__ import annotations

STOPPED = "Command was cancelled by user"
_TIMED_OUT = "Command was automatically cancelled"
# The lines that follow the output, from the last one up.
_TRAILERS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code", "Error")
_NOTHING = ("(none)", "(empty)")


def unwrapped(text: str) -> str:
    """A result without the tags around it and what hooks added to it."""
    if text.endswith("</hook_context>"):
        text = text.rpartition("\n\n<hook_context>")[0] or text
    if text.startswith("<untrusted_context"):
        text = text.partition("\n")[2]
    return text.rpartition("\n</untrusted_context>")[0] or text


def parse(text: str) -> tuple[str, int | None, bool]:
    """The output, the exit code if it is known, and whether the command failed."""
    said = {}
    for name in _TRAILERS:
        rest, _, last = text.rpartition("\n")
        if last.startswith(f"{name}: ") and (name != "Error" or last == "Error: (none)"):
            text, said[name] = rest, last.removeprefix(f"{name}: ")
    if text.startswith("Command: "):  # Older versions repeat the command and its folder.
        text = text.partition("\nDirectory: ")[2].partition("\n")[2] or text
    has_ended = bool(said) or text.startswith("Output: ")
    output = text.removeprefix("Output: ")
    output = "" if output in _NOTHING else output
    code = said.get("Exit Code", "")
    if code.removeprefix("-").isdecimal() and len(code) < 12:
        return output, int(code), int(code) != 0
    if said.get("Signal", "0") not in ("0", *_NOTHING) or text.startswith(_TIMED_OUT):
        return output, None, True
    return output, 0 if has_ended else None, False
