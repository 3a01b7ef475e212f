"""What an existing project already knows, and its agents have not been told."""

import re
from collections.abc import Iterator
from pathlib import Path

from ax_tui.clients.setup.guidance import guidance_files
from ax_tui.core import git
from ax_tui.core.documents import text_of
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft
from ax_tui.core.text import code, count, series
from ax_tui.knowledge.project.manifests import stack_of
from ax_tui.knowledge.team import lessons_file
from ax_tui.lessons.learning.own_words import draft_from
from ax_tui.lessons.learning.stated import Source
from ax_tui.lessons.learning.verifier import ensure_specific
from ax_tui.lessons.rulebook.rules import rules_in
from ax_tui.store.graph import activity

MAX_FROM_A_FILE = 10
_PURPOSES = {"tests": "test", "types": "check types", "lint": "lint", "build": "build"}
_PACKAGE_MANAGERS = {
    "pnpm": "npm",
    "yarn": "npm",
    "bun": "npm",
    "uv": "pip",
    "poetry": "pip",
    "pdm": "pip",
}
# Guidance that was written for people, or for another agent.
_OTHER_GUIDANCE = (
    "CONTRIBUTING.md",
    ".cursorrules",
    ".cursor/rules/*.mdc",
    ".github/*-instructions.md",
)
_ORDER = re.compile(r"\W*(?:always|never|do not|don['’]t)\b", re.IGNORECASE)
_CONVENTIONAL = re.compile(r"[a-z]+(?:\([^)]+\))?!?: ")


def discover(checkout: Path, repository: str) -> Iterator[tuple[Draft, Source]]:
    said = " ".join(text_of(file) for file in guidance_files(str(checkout)))
    found = (
        *_stack(checkout, said),
        *_commands(checkout, repository, said),
        *_commit_style(checkout, said),
    )
    for words, quote in (*found, *_written_elsewhere(checkout, said)):
        try:
            ensure_specific(words)
            yield draft_from(words), Source("imported", quote, repository)
        except AxError:
            continue


def _stack(checkout: Path, said: str) -> Iterator[tuple[str, str]]:
    for tool, path in {
        manifest.tool: manifest.path for manifest in reversed(stack_of(str(checkout)))
    }.items():
        if tool in _PACKAGE_MANAGERS and not re.search(rf"\b{tool}\b", said):
            yield (
                f"Use `{tool}`, not `{_PACKAGE_MANAGERS[tool]}`",
                f"{code(path)} has a lock file of {tool}'s",
            )


def _commands(checkout: Path, repository: str, said: str) -> Iterator[tuple[str, str]]:
    """What sessions have seen to work comes before what a manifest declares."""
    known = {
        kind: (command, manifest.folder, code(manifest.path))
        for manifest in reversed(stack_of(str(checkout)))
        for kind, command in manifest.checks.items()
    }
    for each in reversed(activity.known_commands(repository)):
        if each.command and each.sessions > 1:
            known[each.kind] = each.command, each.folder, count(each.sessions, "session")
    new = {kind: known[kind] for kind in _PURPOSES if kind in known and known[kind][0] not in said}
    ways = [
        f"{_PURPOSES[kind]} with {code(command)}"
        + (f" from {code(folder + '/')}" if folder else "")
        for kind, (command, folder, _) in new.items()
    ]
    if ways:
        yield (
            f"In this project, {series(ways, 4)}",
            f"From {series(list(dict.fromkeys(e[2] for e in new.values())))}",
        )


def _commit_style(checkout: Path, said: str) -> Iterator[tuple[str, str]]:
    try:
        subjects = [
            commit.subject for commit in git.last_commits(str(checkout), 50) if commit.files
        ]
    except git.GitError:
        return
    typed = [
        subject
        for subject in subjects
        if re.match(r"(?:feat|fix|docs|chore|test|refactor|ci|build|perf)\b", subject)
    ]
    matching = list(filter(_CONVENTIONAL.match, typed))
    if (
        len(subjects) >= 10
        and len(matching) >= 0.8 * len(subjects)
        and "conventional" not in said.lower()
    ):
        words = "Write commit subjects as Conventional Commits: `feat: …`, `fix(scope): …`"
        yield words, f"{len(matching)} of the last {len(subjects)} commits are written so"


def _written_elsewhere(checkout: Path, said: str) -> Iterator[tuple[str, str]]:
    file = lessons_file.path_in(checkout)
    if file.name.lower() not in said.lower():
        yield from (
            (lesson, f"From {code(file.name)}")
            for lesson in lessons_file.lessons_in(text_of(file))[-MAX_FROM_A_FILE:]
        )
    for file in (path for pattern in _OTHER_GUIDANCE for path in sorted(checkout.glob(pattern))):
        orders = [
            written_rule
            for written_rule in rules_in(text_of(file))
            if _ORDER.match(written_rule.text)
            and len(written_rule.text) < 200
            and written_rule.text not in said
        ]
        for rule in orders[:MAX_FROM_A_FILE]:
            yield rule.text, f"From {code(str(file.relative_to(checkout)))}, line {rule.line}"
