"""How surely each command of a shell line runs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.core.shell.parser import Command

# Whether a command runs: in any case, on a condition, if another fails, or not in this line.
ALWAYS, MAYBE, AS_FALLBACK, NEVER = range(4)
KEYWORDS = frozenset(("if", "then", "elif", "else", "while", "until", "do", "!", "{"))
MAX_NAMES = 32


class Flow:
    """The conditions and function bodies that are open at this point of a line."""

    def __init__(self, runs: int = ALWAYS) -> None:
        self.blocks, self.next = [runs], ALWAYS
        self.set_up: tuple[str, ...] = ()
        self.bodies: dict[str, list[Command]] = {}
        self.body: list[Command] = []
        self.cases, self.is_at_pattern = 0, False

    @property
    def runs(self) -> int:
        return max(self.next, self.blocks[-1])

    def open(self, runs: int = ALWAYS) -> None:
        self.blocks.append(max(runs, self.runs))
        self.next = ALWAYS

    def close(self) -> None:
        if len(self.blocks) > 1:
            self.blocks.pop()

    def note(self, name: str) -> None:
        self.set_up = (*self.set_up[-MAX_NAMES:], name)

    def define(self, name: str) -> None:
        self.note(f"{name}()")
        self.next = NEVER
        self.body = self.bodies[name] = []

    def record(self, command: Command) -> None:
        command.runs, command.set_up = self.runs, self.set_up
        if command.runs == NEVER:
            self.body.append(command)
        else:
            for called in self.bodies.pop(command.argv[0], ()):
                called.runs = max(MAYBE, command.runs)

    def follow(self, typed: list[str]) -> int:
        """Take in the reserved words that begin a command, and return how many they are."""
        at = 0
        while at < len(typed):
            word = typed[at]
            if word in ("if", "{"):
                self.open()
            elif word in ("then", "elif", "else"):
                was = self.blocks[-1]
                self.close()
                self.open(max(was, MAYBE if word == "then" else AS_FALLBACK))
            elif word in ("fi", "}"):
                self.close()
            elif word == "function" and typed[at + 1 :]:
                at += 1
                self.define(typed[at])
            elif word == "case":
                self.open(MAYBE)
                self.cases, self.is_at_pattern = self.cases + 1, True
                return len(typed)
            elif word == "esac":
                self.close()
                self.cases, self.is_at_pattern = max(0, self.cases - 1), False
            elif word not in KEYWORDS:
                break
            at += 1
        return at
