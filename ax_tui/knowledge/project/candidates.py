"""Every command that could check the changed files, and what each would speak for."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ax_tui.core.file_kinds import LANGUAGES, extension_of, is_code, is_prose
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import partial_runs
from ax_tui.core.text import count
from ax_tui.history.queries.scope import Scope
from ax_tui.history.session.verifications import check_kind, is_fixer
from ax_tui.history.tasks.values import table, values_in, words
from ax_tui.knowledge.project.entry_points import EntryPoints, Step, language_of, steps_in
from ax_tui.knowledge.project.instructions import Instructions
from ax_tui.knowledge.project.manifests import manifests_in
from ax_tui.store.graph import activity
from ax_tui.store.graph.activity import CHECK_KINDS, KnownCommand

MIN_SESSIONS = 2
_SETS_UP = re.compile("setup|install|bootstrap|deploy|publish|release")
# A changed file, and a kind of check.
Need = tuple[str, str]


class Candidate(NamedTuple):
    """`files` are those that its source gives it. The guidance asks for one that `is_owed`."""

    command: str
    kind: str
    folder: str
    reason: str
    files: list[str]
    is_owed: bool = False
    meets: frozenset[Need] = frozenset()
    sessions: int = 0

    @property
    def step(self) -> Step:
        return steps_in(self.command, self.folder)[0]


def _language(path: str) -> str:
    return LANGUAGES.get(extension := extension_of(path), extension)


class Candidates:
    def __init__(self, scope: Scope, entry_points: EntryPoints, files: list[str]) -> None:
        self.repository, self.entry_points, self.files = scope.repository or "", entry_points, files
        self.checkout, self.instructions = entry_points.checkout, Instructions(scope)
        self._manifests_at = cache(lambda folder: list(manifests_in(self.checkout, folder)))

    def best_first(self) -> list[Candidate]:
        named, declared = list(self._in_guidance()), list(self._declared())
        usual = {each.step.key for each in declared}
        every = [
            *(each for each in named if each.is_owed),
            *self._learned(),
            *(each for each in named if each.step.key in usual),  # The guidance knows the options.
            *declared,
            *(each for each in named if not each.is_owed),
            *self._in_ci(),
        ]
        usable = [
            each._replace(meets=frozenset(self._needs_met_by(each)))
            for each in every
            if steps_in(each.command) and not self.entry_points.lacks(each.step)
            if not self.instructions.forbid(each.command, each.folder)
        ]
        return sorted(
            (each for each in usable if each.meets),
            key=lambda each: self.instructions.discourage(each.command, each.folder),
        )

    def _written(
        self, step: Step, reason: str, is_owed: bool = False, is_a_gate: bool = False
    ) -> Iterator[Candidate]:
        """What is merely listed must be a whole check. A gate's name need not say what it is."""
        command, text = step.command, cmd.shown(step.command, limit=200)
        if partial_runs.runs_nothing(command) or re.search("[$…]", text):
            return
        kind = check_kind(command) or "check"
        if kind == "check":
            is_a_check = (is_owed or is_a_gate) and self.entry_points.is_own(step)
            if not (is_a_check and self.entry_points.checks_in(step)) and not (
                is_owed and check_kind(command)
            ):
                return
        is_whole = not (partial_runs.narrowing(command) or is_fixer(command))
        if is_owed or (is_whole and not self.entry_points.is_an_unknown_task(step)):
            yield Candidate(text, kind, step.folder, reason, self.files, is_owed)

    def _in_guidance(self) -> Iterator[Candidate]:
        for command, where, is_owed in self.instructions.named:
            reason = f"{'asked for by' if is_owed else 'from'} {where}"
            yield from self._written(Step(command, command.folder.strip("./")), reason, is_owed)

    def _in_ci(self) -> Iterator[Candidate]:
        for file in sorted(Path(self.checkout, ".github/workflows").glob("*.y*ml")):
            workflow = values_in(file)
            # YAML reads the key `on` as true.
            if "pull_request" not in str(
                [on for key, on in workflow.items() if str(key) in ("on", "True")]
            ):
                continue
            for job in table(workflow, "jobs").values():
                steps = job.get("steps") if isinstance(job, dict) else None
                usual = table(table(job, "defaults"), "run") or table(
                    table(workflow, "defaults"), "run"
                )
                for each in steps if isinstance(steps, list) else ():
                    own = usual | each if isinstance(each, dict) else {}
                    script, folder = (
                        "".join(words(own.get(key))) for key in ("run", "working-directory")
                    )
                    for step in steps_in(script, folder):
                        yield from self._written(
                            step,
                            f"from {file.relative_to(self.checkout)}",
                            is_a_gate=not _SETS_UP.search(" ".join(cmd.head(step.command))),
                        )

    def _learned(self) -> Iterator[Candidate]:
        for known in activity.known_commands(self.repository):
            if known.kind in CHECK_KINDS and known.sessions >= MIN_SESSIONS and known.command:
                languages = self._languages_checked_by(known)
                own = [path for path in self.files if _language(path) in languages]
                if known.kind not in (
                    "tests",
                    "build",
                ):  # Settings were only edited beside the code.
                    own = list(filter(is_code, own))
                reason = f"run in {count(known.sessions, 'session')} here"
                yield Candidate(
                    known.command, known.kind, known.folder, reason, own, sessions=known.sessions
                )

    def _languages_checked_by(self, known: KnownCommand) -> set[str]:
        """Those that were edited in at least half of the editing sessions that ran it."""
        rows = activity.files_edited_beside(known.name, self.repository)
        pairs = {(session, _language(path)) for session, path in rows if not is_prose(path)}
        sessions = len({session for session, _ in pairs})
        counts = Counter(language for _, language in pairs)
        return {language for language, number in counts.items() if number * 2 >= sessions}

    def _declared(self) -> Iterator[Candidate]:
        """Those of the manifests above the changed files, the nearest first."""
        folders = {folder for path in self.files for folder in _folders_above(path)}
        for folder in sorted(folders, key=lambda each: (-len(Path(each).parts), each)):
            for manifest in self._manifests_at(folder):
                own = [
                    path
                    for path in self.files
                    if manifest.language in ("", _language(path)) or path == manifest.path
                ]
                reason = (
                    f"{'a script in' if manifest.tool == 'scripts' else 'from'} {manifest.path}"
                )
                for kind, command in manifest.checks.items():
                    yield Candidate(command, kind, folder, reason, own)

    def _needs_met_by(self, candidate: Candidate) -> Iterator[Need]:
        for step in self.entry_points.checks_in(candidate.step) or [candidate.step]:
            kind = check_kind(step.command) or candidate.kind
            kind = candidate.kind if kind == "check" else kind
            if kind == "check" and step.command.argv[:2] == ["cargo", "check"]:
                kind = "build"  # It only compiles.
            for path in candidate.files:
                if PurePosixPath(path).is_relative_to(candidate.folder) and self._sees(
                    step, kind, path
                ):
                    yield path, kind

    def _sees(self, step: Step, kind: str, path: str) -> bool:
        """A tool sees its own language, and stops at another package unless it has a workspace."""
        if not PurePosixPath(path).is_relative_to(step.folder):
            return False
        language = language_of(partial_runs.task_of(step.command)[0]) or language_of(
            step.command.argv[0]
        )
        if is_code(path) and language not in ("", _language(path)):
            return False
        above = _folders_above(path)
        is_apart = any(
            kind in manifest.checks and manifest.language in ("", _language(path))
            for folder in above[: above.index(step.folder)]
            for manifest in self._manifests_at(folder)
        )
        return not is_apart or "--workspace" in step.command.argv or self._is_a_workspace(step)

    def _is_a_workspace(self, step: Step) -> bool:
        """Cargo tests only the top package, if there is one."""
        top = Path(self.checkout, step.folder)
        if language_of(step.command.argv[0]) == "rust":
            cargo = values_in(top / "Cargo.toml")
            return "workspace" in cargo and "package" not in cargo
        has_members = (
            "workspaces" in values_in(top / "package.json")
            or (top / "pnpm-workspace.yaml").exists()
        )
        return has_members and not any(each.startswith("--filter") for each in step.command.argv)


def _folders_above(path: str) -> list[str]:
    return [str(parent) if parent.name else "" for parent in PurePosixPath(path).parents]
