"""What a person or an agent reports, as it is stored in the ledger's entries."""

from typing import Literal

from msgspec import Struct

from ax_tui.core.findings import Confidence, Replacement

Severity = Literal["low", "medium", "high"]


class Review(Struct):
    """An after-action review."""

    expected: str
    actual: str
    why: str
    next: str
    tags: list[str] = []
    fixes: list[Replacement] = []


class Reviewed(Struct):
    lesson: str
    review: Review


class Account(Struct):
    """What can be made out of the words of a flag. Any part may be empty."""

    what_happened: str = ""
    root_cause: str = ""
    context_gap: str = ""
    tool_pattern: str = ""
    fix: str = ""
    watch_for: str = ""
    scope: str = ""
    severity: str = ""
    paths: list[str] = []
    tags: list[str] = []


class Incident(Struct):
    """`repository` is the checkout in which it was flagged."""

    what_happened: str
    root_cause: str
    context_gap: str
    tool_pattern: str
    severity: Severity
    paths: list[str]
    tags: list[str]
    raw: str
    repository: str | None
    branch: str
    dirty_files: list[str]
    recent_failures: list[str]


class Learning(Struct):
    fix: str
    watch_for: str
    scope: Literal["project", "user"]
    severity: Severity
    paths: list[str]
    tags: list[str]
    lesson: str


class Excerpt(Struct):
    """One thing that an answer may rest on. `id` finds it again."""

    kind: Literal["correction", "lesson", "diary", "guidance", "history"]
    id: str
    text: str


class Trace(Struct):
    """A question to the advisor, and its answer. `model` is empty if none wrote that.

    `repository` is the main checkout that it was about.
    """

    index: int
    question: str
    code_context: str
    answer: str
    confidence: Confidence
    sources: list[Excerpt]
    checkpoint: int
    model: str
    repository: str | None


class Feedback(Struct):
    trace: int
    score: float
    label: str
    comment: str


class Checkpoint(Struct):
    """The scores are on `cases` held-out cases. A roll-back has none, and names what it `restores`."""

    version: int
    instruction: str
    score: float | None = None
    score_before: float | None = None
    cases: int = 0
    restores: int | None = None


class Imported(Struct):
    """The `lessons` that a pack's learnings became, by each learning's id."""

    signer: str
    repository: str
    lessons: dict[str, str]


class Tombstone(Struct, omit_defaults=True):
    """Each entry that was `erased`, with the id of the one before it, so that the chain still joins.

    An entry that was `redacted` keeps its id, and here is the id of what it now holds.
    """

    erased: dict[str, str | None]
    redacted: dict[str, str] = {}
