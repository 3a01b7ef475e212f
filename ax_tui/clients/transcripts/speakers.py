"""Tell a person from a program, among prompts that came through an SDK or a headless run.

The clients record both alike. A program asks once, or goes on at once, or fills in a template.
A person reads the answer, and then says something in plain words.
"""

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core.events import SCRIPTED, Event, key_of
from ax_tui.core.lazy_regex import lazy

SECONDS_TO_READ = 2.0
_TEMPLATE_OPENING = 40
_FROM_A_HOST = lazy(r"\s*<(?:system[-_]instructions?|ide_\w+)>")
_FOR_A_MODEL = lazy(
    r"(?im)^\W*(?:you are (?:an?|the) |act as |your (?:task|job|role) is )"
    r"|^<(?!system-reminder|command-|image)([a-z][\w-]*)(?: [^<>\n]*)?>(?s:.*)</\1>"
    r"|\b(?:respond|reply|answer|output|return)\b[^.\n]{0,60}"
    r"\b(?:(?:only|valid|in|with|as|the \w+) (?:json|xml)\b|nothing else)"
)


class Speakers(Struct):
    """`opening` is the first prompt, taken for a program's until a person shows."""

    opening: Event | None = None
    templates: list[int] = []
    is_attended: bool = False
    began_as_a_program: bool = False
    answered_at: float = 0.0
    has_worked: bool = False

    def follow(self, event: Event) -> None:
        if event.kind in ("reply", "call"):
            self.answered_at = event.at
            self.has_worked |= event.kind == "call"

    def judge(self, prompt: Event, as_sent: str) -> list[Event]:
        """Marks the prompt if it is a program's. Returns earlier ones that prove to be a person's."""
        is_first, template = not self.templates, key_of(prompt.text[:_TEMPLATE_OPENING])
        is_hosted = _FROM_A_HOST.match(as_sent) is not None
        is_for_a_model = not is_hosted and _FOR_A_MODEL.search(as_sent[:8_000]) is not None
        self.began_as_a_program |= is_first and is_for_a_model
        self.is_attended |= is_hosted or (
            0 < self.answered_at <= prompt.at - SECONDS_TO_READ
            and not is_for_a_model
            and template not in self.templates
            and (self.has_worked or not self.began_as_a_program)
        )
        self.templates = [*self.templates[-15:], template]
        if not self.is_attended or (is_for_a_model and self.began_as_a_program):
            prompt.name = SCRIPTED
            if is_first and not is_for_a_model:
                self.opening = prompt
            return []
        opening, self.opening = self.opening, None
        return [replace(opening, name="")] if opening else []
