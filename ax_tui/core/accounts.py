"""What a person or an agent reports, as it is stored in the ledger's entries."""

from typing import Literal

from msgspec import Struct

from ax_tui.core.findings import Fix

Severity = Literal["low", "medium", "high"]


class Review(Struct):
    """An after-action review."""

    expected: str
    actual: str
    why: str
    next: str
    tags: list[str] = []
    fixes: list[Fix] = []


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
    """An `episodic` entry."""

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
    """A `semantic` entry. It is `derived_from` its incident."""

    fix: str
    watch_for: str
    scope: Literal["project", "user"]
    severity: Severity
    paths: list[str]
    tags: list[str]
    lesson: str
    derived_from: str
