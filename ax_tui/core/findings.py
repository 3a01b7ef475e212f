"""The records that pass from one stage of the loop to the next, and are stored as JSON."""

from collections import Counter
from typing import Any, Literal, NamedTuple

from msgspec import Struct

Origin = Literal["person", "outcome", "agent", "imported"]
Form = Literal["skill", "guidance", "hook"]
Writer = Literal["agent", "user"]
Status = Literal["open", "skipped", "rejected", "accepted"]
Phase = Literal["design", "plan", "implement", "validate", "release"]
Confidence = Literal["low", "medium", "high"]


def confidence_of(sessions: int) -> Confidence:
    return "high" if sessions >= 3 else "medium" if sessions == 2 else "low"


class Phrase(Struct):
    """A sentence whose cause is found by grouping it with others of its kind."""

    kind: Literal["request", "brief", "rule", "warning"]
    text: str


class Friction(Struct, omit_defaults=True):
    """One costly moment in one session.

    Friction with the same `cause` is the same mistake; with none, it is only told in the retro.
    Friction with the same `fix` was cured in the same way. `problem`, `remedy` and `advice` are
    the retro's words if it `is_told` there, and `detail` is the detector's own.
    """

    detector: str
    cause: str
    event: int
    at: float
    problem: str
    fix: str = ""
    remedy: str = ""
    advice: str = ""
    origin: Origin = "outcome"
    wasted_calls: int = 1
    wasted_tokens: int = 0
    detail: dict[str, Any] = {}
    phrase: Phrase | None = None
    is_told: bool = True

    @property
    def quote(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem


class Witnessed(NamedTuple):
    """Friction and where it happened. A session in no repository has "" for one."""

    friction: Friction
    session: str
    family: str
    repository: str


def witnesses(seen: list[Witnessed]) -> int:
    return len({each.family for each in seen})


def fixes_by_support(seen: list[Witnessed]) -> list[tuple[str, int]]:
    """Each fix with its number of witnesses, the best supported first and then the newest."""
    pairs = dict.fromkeys((each.friction.fix, each.family) for each in seen if each.friction.fix)
    return Counter(fix for fix, _ in pairs).most_common()


class Retro(Struct):
    tried: list[str] = []
    worked: list[str] = []
    failed: list[str] = []
    next: list[str] = []


class Fix(Struct, forbid_unknown_fields=True):
    """Replace `old`, which must be in the file once, with `new`. With no `old`, add `new` at the end."""

    path: str
    old: str = ""
    new: str = ""


class Draft(Struct, omit_defaults=True):
    """A lesson in words, with everything needed to deliver it in any form.

    `symptom` is the error signature that tells a real mistake from a call that only looks like
    one. `name`, `when` and `steps` make the skill.
    """

    title: str
    text: str
    name: str
    when: str
    steps: list[str]
    form: Form = "guidance"
    check: dict[str, Any] | None = None
    symptom: str = ""
    about_machine: bool = False
    is_safety_rule: bool = False
    # What to use and what not to, by which the same lesson and its opposite are known.
    prefer: str = ""
    over: str = ""
    request: str = ""
    commands: list[str] = []
    for_person: str = ""
    needs_witnesses: int = 2
    author: Literal["ax", "model", "user"] = "ax"
    phases: list[str] = []
    # Exact edits that deliver it, in place of a line of guidance.
    fixes: list[Fix] = []
    # The id of the team's record that it came from.
    record: str = ""
    # It only corrects a document: it is not primed, listed as a lesson, or judged.
    is_correction: bool = False


class Backtest(Struct):
    """A check run over history. The first two count independent sessions, the others calls."""

    opportunities: int = 0
    mistakes: int = 0
    matched_calls: int = 0
    false_alarms: int = 0
    clean_since: int = 0
