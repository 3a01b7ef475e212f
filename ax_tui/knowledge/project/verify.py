"""Which checks the current changes call for, and which have passed since the last edit."""

import contextlib
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import git
from ax_tui.core.file_kinds import is_prose
from ax_tui.core.shell import partial_runs
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.project.candidates import Candidate, Candidates, Need
from ax_tui.knowledge.project.entry_points import EntryPoints, steps_in
from ax_tui.knowledge.project.live import Run, checks_run_since
from ax_tui.store.graph.activity import CHECK_KINDS


class Verification(Struct, frozen=True):
    """`files` are the changes that call for it. `run` is the one since then that gives it its status.

    `covers` are the other known checks that it runs.
    """

    command: str
    kind: str
    folder: str
    reason: str
    files: list[str]
    run: Run | None = None
    status: Literal["passed", "failed", "partial", "unclear", "not_run"] = "not_run"
    covers: list[str] = []


class Report(Struct, frozen=True):
    changed: list[str]
    checks: list[Verification]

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


def verify(scope: Scope, checkout: str, base: str | None = None) -> Report:
    """For what is not yet committed, and for the commits since `base`."""
    changed = list(
        dict.fromkeys(
            [*git.changed_files(checkout), *(git.files_since(checkout, base) if base else ())]
        )
    )
    files = [each for each in changed if not is_prose(each)]
    entry_points = EntryPoints(checkout)
    candidates = Candidates(scope, entry_points, files).best_first() if files else []
    edited_at = {path: _changed_at(Path(checkout, path)) for path in files}
    runs = checks_run_since(entry_points, min(edited_at.values())) if candidates else []

    def judged(candidate: Candidate) -> Verification:
        own = [
            path for path in files if any((path, kind) in candidate.meets for kind in CHECK_KINDS)
        ]
        inner = [each for each in candidates if _runs(entry_points, candidate, each)]
        covers = {
            each.step.key: each.command
            for each in reversed(inner)
            if each.folder == candidate.folder
        }
        check = Verification(*candidate[:4], own, covers=sorted(covers.values()))
        return _with_run(check, runs, max(map(edited_at.__getitem__, own)))

    chosen = _fewest(candidates, entry_points)
    passed = [each for each in candidates if runs and judged(each).status == "passed"]
    checks = {
        (each.command, each.folder): judged(each)
        for candidate in chosen
        for each in (judged(candidate).status == "not_run" and _stand_ins(candidate, passed))
        or [candidate]
    }
    return Report(changed, sorted(checks.values(), key=lambda check: CHECK_KINDS.index(check.kind)))


def _runs(entry_points: EntryPoints, outer: Candidate, inner: Candidate) -> bool:
    return inner.step.key != outer.step.key and any(
        step.key == inner.step.key for step in entry_points.reached(outer.step)
    )


def _fewest(candidates: list[Candidate], entry_points: EntryPoints) -> list[Candidate]:
    """What the guidance asks for, and then whichever meets most of the needs that are left."""
    owed = list({each.step.key: each for each in reversed(candidates) if each.is_owed}.values())[
        ::-1
    ]
    needs = {need for each in candidates for need in each.meets}
    # The guidance has the last word on the files that it speaks for.
    settled = {path for each in owed for path, kind in each.meets if kind == "tests"}
    # Tests and type checks compile the code too.
    compiled = {path for path, kind in needs if kind in ("tests", "types")}
    needs = {
        (path, kind)
        for path, kind in needs
        if path not in settled and not (kind == "build" and path in compiled)
    }
    chosen = owed + _covering(needs.difference(*(each.meets for each in owed)), candidates)
    for each in chosen[::-1]:
        if any(_runs(entry_points, other, each) and other.meets >= each.meets for other in chosen):
            chosen.remove(each)
    return chosen


def _covering(needs: set[Need], candidates: list[Candidate]) -> list[Candidate]:
    """The widest first, unless sessions run another for that job in its folder twice as often."""
    chosen = []
    while needs:
        widest = max(candidates, key=lambda each: len(each.meets & needs))
        usual = (
            each
            for each in candidates
            if each.sessions >= max(2 * widest.sessions, 1)
            and each.folder == widest.folder
            and each.meets & widest.meets & needs
        )
        chosen.append(next(usual, widest))
        needs -= chosen[-1].meets
    return chosen


def _stand_ins(candidate: Candidate, passed: list[Candidate]) -> list[Candidate]:
    """Checks that have passed and that between them do its job, as each package's do a workspace's."""
    if candidate.is_owed or candidate.meets.difference(*(each.meets for each in passed)):
        return []
    return _covering(set(candidate.meets), passed)


def _changed_at(path: Path) -> float:
    """A deletion shows in the time of the folder."""
    for each in (path, *path.parents):
        with contextlib.suppress(OSError):
            return each.lstat().st_mtime
    return 0


def _with_run(check: Verification, runs: list[Run], edited_at: float) -> Verification:
    """A failure stands until the same run, or a whole one, has passed."""
    wanted = steps_in(check.command)[0].command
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


def _covers(run: Run, check: Verification) -> bool:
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
