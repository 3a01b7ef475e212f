"""What Copilot CLI writes after a command's output. The hook uses this too."""

from ax_tui.core.lazy_regex import lazy

_ENDING = lazy(r"(?m)^<(?:exited|[^<>\n]*completed) with exit code (-?\d{1,10})>[ \t\r]*$")
_STILL_RUNNING = lazy(
    r"(?m)^<command (?:started in [a-z ]*background with \w+: ([^\s>]+)"
    r"|with \w+: ([^\s>]+) is still running)"
)


def output_and_exit_code(text: str) -> tuple[str, int | None]:
    """What follows the last exit code is from the client or a hook, and is left out."""
    at = text.rfind(" with exit code ")
    while at >= 0:
        start = text.rfind("\n", 0, at) + 1
        if ending := _ENDING.match(text, start):
            return text[:start].rstrip("\n"), int(ending[1])
        at = text.rfind(" with exit code ", 0, start)
    return text, None


def running_shell(text: str) -> str | None:
    """The id of the shell in which the command goes on."""
    found = _STILL_RUNNING.search(text)
    return (found[1] or found[2]) if found else None
