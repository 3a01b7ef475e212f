"""Which checks the current changes call for, and which have passed since the last edit."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import git
from ax_tui.core.file_kinds import LANGUAGES, extension_of, is_prose
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell import partial_runs
from ax_tui.core.text import count
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.project.live import Run, checks_run_since
from ax_tui.knowledge.project.manifests import manifests_in
from ax_tui.store.graph import activity
from ax_tui.store.graph.activity import CHECK_KINDS, KnownCommand

MIN_SESSIONS = 2


class Check(Struct, frozen=True):
    """`files` are the changes that call for it. `run` is the one since then that gives it its status."""

    command: str
    kind: str
    folder: str
    reason: str
    files: list[str]
    run: Run | None = None
    status: Literal["passed", "failed", "partial", "unclear", "not_run"] = "not_run"


class Verification(Struct, frozen=True):
    changed: list[str]
    checks: list[Check]

    @property
    def unchecked(self) -> list[str]:
        """Changes, other than to prose, for which no check is known."""
        covered = {path for check in self.checks for path in check.files}
        return [each for each in self.changed if each not in covered and not is_prose(each)]

    @property
    def is_verified(self) -> bool | None:
        """None when nothing is known to be owed, but no check speaks for some of the changes."""
        if any(check.status != "passed" for check in self.checks):
            return False
        return True if self.checks and not self.unchecked else None


def verify(scope: Scope, checkout: str, base: str | None = None) -> Verification:
    """For what is not yet committed, and for the commits since `base`."""
    changed = list(
        dict.fromkeys(
            [*git.changed_files(checkout), *(git.files_since(checkout, base) if base else ())]
        )
    )
    files = [each for each in changed if not is_prose(each)]
    checks = list(_learned(scope.repository or "", checkout, files))
    for declared in _declared(checkout, files):
        covered = {path for check in checks if check.kind == declared.kind for path in check.files}
        if rest := [path for path in declared.files if path not in covered]:
            checks.append(replace(declared, files=rest))
    edited_at = {path: _changed_at(Path(checkout, path)) for path in files}
    runs = checks_run_since(checkout, min(edited_at.values())) if checks else []
    checks = [
        _with_run(check, runs, max(map(edited_at.__getitem__, check.files))) for check in checks
    ]
    return Verification(changed, sorted(checks, key=lambda check: CHECK_KINDS.index(check.kind)))


def _language(path: str) -> str:
    return LANGUAGES.get(extension := extension_of(path), extension)


def _learned(repository: str, checkout: str, files: list[str]) -> Iterator[Check]:
    """Of each kind, the command that most often followed edits to files in the same language."""
    taken: set[tuple[str, str]] = set()
    for known in activity.known_commands(repository):
        if known.kind in CHECK_KINDS and known.sessions >= MIN_SESSIONS and known.command:
            languages = _languages_checked_by(known, repository)
            own = [
                path
                for path in files
                if _language(path) in languages and (known.kind, path) not in taken
                if PurePosixPath(path).is_relative_to(known.folder)
            ]
            if own and Path(checkout, known.folder).is_dir():
                taken |= {(known.kind, path) for path in own}
                reason = f"run in {count(known.sessions, 'session')} here"
                yield Check(known.command, known.kind, known.folder, reason, own)


def _languages_checked_by(known: KnownCommand, repository: str) -> set[str]:
    """Those that were edited in at least half of the editing sessions that ran it."""
    rows = activity.files_edited_beside(known.name, repository)
    pairs = {(session, _language(path)) for session, path in rows if not is_prose(path)}
    sessions = len({session for session, _ in pairs})
    counts = Counter(language for _, language in pairs)
    return {language for language, number in counts.items() if number * 2 >= sessions}


def _declared(checkout: str, files: list[str]) -> Iterator[Check]:
    """Each file goes to the nearest manifest above it that has a check of the kind."""
    manifests_at = cache(lambda folder: list(manifests_in(checkout, folder)))
    found: dict[tuple[str, str], Check] = {}
    for path in files:
        kinds: set[str] = set()
        for parent in PurePosixPath(path).parents:
            for manifest in manifests_at("" if parent.name == "" else str(parent)):
                applies = manifest.language in ("", _language(path)) or path == manifest.path
                for kind, command in manifest.checks.items() if applies else ():
                    if kind not in kinds:
                        kinds.add(kind)
                        check = Check(command, kind, manifest.folder, f"from {manifest.path}", [])
                        found.setdefault((manifest.path, kind), check).files.append(path)
    return iter(found.values())


def _changed_at(path: Path) -> float:
    """A deletion shows in the time of the folder."""
    for each in (path, *path.parents):
        with contextlib.suppress(OSError):
            return each.lstat().st_mtime
    return 0


def _with_run(check: Check, runs: list[Run], edited_at: float) -> Check:
    """A failure stands until the same run, or a whole one, has passed."""
    wanted = shell.parse(check.command)[0]
    for run in runs:
        is_own = run.folder == check.folder and partial_runs.task_of(
            run.command
        ) == partial_runs.task_of(wanted)
        if not is_own or run.at < edited_at:
            continue
        is_whole = _covers(run, check)
        if run.passed is False:
            check = replace(check, run=run, status="failed")
        elif run.passed and is_whole:
            check = replace(check, run=run, status="passed")
        elif check.status != "passed" and (
            check.status != "failed" or (run.passed and check.run and check.run.typed == run.typed)
        ):
            check = replace(check, run=run, status="partial" if run.passed else "unclear")
    return check


def _covers(run: Run, check: Check) -> bool:
    """A linter needs to see only the changed files, but any test may depend on them."""
    named = [run.command.argv[index] for index in partial_runs.narrowing(run.command)]
    places = [PurePosixPath(run.folder, each) for each in named]
    if check.kind == "tests":
        return all(
            str(path) in ("test", "tests", "spec", "src") for path in map(PurePosixPath, named)
        )
    return not named or all(
        any(map(PurePosixPath(path).is_relative_to, places)) for path in check.files
    )
