"""The records that pass from one stage of the loop to the next, and are stored as JSON."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType

from ax_tui.core.paths import Client
from ax_tui.core.tolls import NO_TOLL, Toll

Origin = Literal["person", "outcome", "agent", "imported"]
Form = Literal["skill", "guidance", "hook", "hint"]
Author = Literal["agent", "user"]
Status = Literal["open", "skipped", "rejected", "accepted"]
Phase = Literal["design", "plan", "implement", "validate", "release"]
EndingKind = Literal[
    "committed",
    "edited",
    "answered",
    "planned",
    "waiting",
    "red",
    "interrupted",
    "error",
    "unfinished",
]
Confidence = Literal["low", "medium", "high"]


def confidence_of(sessions: int) -> Confidence:
    return "high" if sessions >= 3 else "medium" if sessions == 2 else "low"


class Phrase(Struct):
    """A sentence whose cause is found by grouping it with others of its kind."""

    kind: str
    text: str


class Change(Struct, frozen=True, omit_defaults=True):
    """What came between a failure and the same job succeeding. `old` and `new` are the words that differ.

    start: a wrapper, program or subcommand. step: another command, run in between. argument: one
    that a tool other than the shell went without. `chance` is how likely a step was to come anyway.
    """

    kind: Literal[
        "start", "options", "variable", "folder", "quoting", "escalation", "step", "argument"
    ]
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    chance: float = 0

    @property
    def key(self) -> str:
        """Equal for the same change, whatever command it was made to."""
        added = [word for word in self.new if self.kind != "start" or word not in self.old]
        dropped = self.old if self.kind in ("options", "argument") else ()
        return f"{self.kind}:{' '.join(dropped)}>{' '.join(added)}"


class Failure(Struct, omit_defaults=True):
    """An error, the call that met it, and what followed.

    `start` is the words that began the command, or the name of a `tool` that is not the shell.
    `telltale` is what else the error blames, as the keys of a check's `command`. It is None when
    only the result gives the mistake away. `ending` says how the job next came out, where no
    `changes` explain that: it worked on a plain `retry`, worked after an `edit`, or failed `again`
    in spite of the changes.
    """

    symptom: str
    line: str
    signature: str
    start: tuple[str, ...]
    tool: str = "shell"
    telltale: dict[str, Any] | None = None
    is_about_machine: bool = False
    changes: list[Change] = []
    ending: Literal["", "retry", "edit", "again"] = ""
    # The words that began the command which then worked.
    worked_as: str = ""
    # The key of the call with which the job next came out right.
    recovered_by: int = 0

    @property
    def headline(self) -> str:
        """Its line, after the command that printed it unless it names that."""
        words = [word.rpartition("/")[2] for word in self.start]
        is_named = not words or words[0] in self.line
        return self.line if is_named else f"{' '.join(words)[:30]}: {self.line}"


class Rule(Struct, omit_defaults=True):
    """An instruction that somebody gave outright. `prefer` and `over` are set for "use X, not Y"."""

    text: str
    is_standing: bool = False
    prefer: str = ""
    over: str = ""
    phase: str = ""


class Friction(Struct, omit_defaults=True):
    """One costly moment in one session: what happened, and never what to do about it.

    Friction with the same `cause` is one pattern; with none, it is only told in the retro. A `check`
    is a red test, build or linter, and a `note` an item of a written retro. `problem` and `remedy`
    are the retro's words if it `is_told` there. `ran` names what the agent did for a request, or
    the files that an `unverified` ending left unchecked.
    """

    cause: str
    event: int
    at: float
    problem: str
    kind: Literal["", "error", "check", "request", "correction", "note", "unverified"] = ""
    remedy: str = ""
    origin: Origin = "outcome"
    wasted_calls: int = 1
    wasted_tokens: int = 0
    failure: Failure | None = None
    rule: Rule | None = None
    phrase: Phrase | None = None
    ran: list[str] = []
    is_told: bool = True
    toll: Toll = NO_TOLL

    def __reduce__(self) -> tuple[Callable[[bytes], "Friction"], tuple[bytes]]:
        """Defaults are left out of the JSON by identity, which a plain pickle would lose."""
        return friction_from, (msgspec.json.encode(self),)

    @property
    def quote(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem

    @property
    def is_pooled(self) -> bool:
        """Whether it may be about the machine, so that other repositories' sessions bear on it."""
        failure = self.failure
        return bool(failure and (failure.is_about_machine or failure.symptom == "missing_program"))


def friction_from(stored: bytes | str) -> Friction:
    return msgspec.json.decode(stored, type=Friction)


class Witnessed(NamedTuple):
    """Friction and where it happened. A session in no repository has "" for one."""

    friction: Friction
    session: str
    family: str
    repository: str


def witnesses(seen: Iterable[Witnessed]) -> int:
    return len({witnessed.family for witnessed in seen})


def changes_by_support(seen: list[Witnessed]) -> list[tuple[str, int]]:
    """The key of each change that helped, with its number of witnesses, the best supported first."""
    pairs = dict.fromkeys(
        (change.key, witnessed.family)
        for witnessed in seen
        if (failure := witnessed.friction.failure) and failure.ending != "again"
        for change in failure.changes
    )
    return Counter(key for key, _ in pairs).most_common()


class Retro(Struct):
    tried: list[str] = []
    worked: list[str] = []
    failed: list[str] = []
    next: list[str] = []


class Ending(Struct, frozen=True):
    """How a session ended, as a word and as a sentence."""

    kind: EndingKind
    text: str


class Correction(Struct, frozen=True):
    """A person's words, and what they had just done to stop the agent, if anything."""

    words: str
    after: str = ""


class DerivedRetro(Retro):
    """It has no `ending` until this version of ax has analysed the session."""

    ending: Ending | None = None
    corrected: list[Correction] = []


class Replacement(Struct, forbid_unknown_fields=True):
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
    fixes: list[Replacement] = []
    # The id of the team's record that it came from.
    record: str = ""
    # The lines of guidance that its record says were corrected, each as it is and as it was.
    corrected: list[tuple[str, str]] | UnsetType = UNSET
    # The one client that this record is for.
    client: Client | None = None
    # It only corrects a document: it is not primed, listed as a lesson, or judged.
    is_correction: bool = False
    # The sessions in which the fix was seen to work. None where each witness vouches for it.
    proven_in: int | None = None
    # Commands that it tells the agent to run, and that no session ran with success.
    unproven: list[str] = []
    # Its check was mined from failed calls, though no one error may tell them.
    is_from_failures: bool = False

    @property
    def rests_on_an_error(self) -> bool:
        """The mistake is wrong because it fails, and not because the person forbade it."""
        return bool(self.symptom) or self.is_from_failures

    @property
    def is_only_a_command(self) -> bool:
        """Whether the right command says it all. Somebody's own words may say more."""
        return self.author == "ax" and bool(self.symptom)

    def confidence_with(self, witnesses: int) -> Confidence:
        """Confidence is in the fix, so failures that nobody got past do not add to it."""
        return confidence_of(
            min(witnesses, witnesses if self.proven_in is None else self.proven_in)
        )


class Backtest(Struct):
    """A check run over history. The first two count independent sessions, the others calls."""

    opportunities: int = 0
    mistakes: int = 0
    matched_calls: int = 0
    false_alarms: int = 0
    clean_since: int = 0
    # Nearly every session does it, and hardly any came to harm.
    is_normal_work: bool = False
