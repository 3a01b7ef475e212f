"""What the guidance and the accepted lessons tell a session to run, and not to."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ax_tui.clients.setup.guidance import guidance_texts
from ax_tui.core.checks.builders import Predicate
from ax_tui.core.checks.matcher import Step, Watch
from ax_tui.core.markdown import front_matter
from ax_tui.core.shell.parser import Command
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.project.entry_points import language_of
from ax_tui.lessons.rulebook.checks import checks_for, discouraged_by, is_a_known_program
from ax_tui.lessons.rulebook.rules import WrittenRule, rules_in
from ax_tui.store.ledger import experiments, repositories
from ax_tui.store.ledger.models import Experiment


class Named(NamedTuple):
    """A command in the project's guidance. It `is_owed` if every change calls for it."""

    command: Command
    where: str
    is_owed: bool


def accepted_in(repository: str | None) -> list[Experiment]:
    return [
        experiment
        for experiment in experiments.running()
        if not experiment.repositories
        or repository in repositories.current(experiment.repositories)
    ]


def is_a_program(word: str) -> bool:
    is_a_script = word.startswith(("./", "bin/", "script/", "scripts/"))
    return is_a_script or is_a_known_program(word) or bool(language_of(word))


class Instructions:
    def __init__(self, scope: Scope) -> None:
        self.named: list[Named] = []
        self._bans: list[Predicate] = []
        self._doubts: list[Predicate] = []
        for experiment in accepted_in(scope.repository):
            self._bans += filter(None, [experiment.draft.check])
            self._read(WrittenRule(1, experiment.draft.text), "")
        for where, rule in _rules(scope.checkout):
            self._read(rule, where)

    def _read(self, rule: WrittenRule, where: str) -> None:
        self._doubts += discouraged_by(rule, is_a_program)
        for found in checks_for(rule, is_a_program):
            if found.command and where:
                self.named.append(
                    Named(found.command, where, found.kind != "mention" and not found.has_a_choice)
                )
            elif found.kind == "call":
                self._bans.append(found.check)

    def forbid(self, command: str, folder: str) -> bool:
        return _is_a_mistake(self._bans, command, folder)

    def discourage(self, command: str, folder: str) -> bool:
        """It is forbidden, if only under a condition that ax cannot test."""
        return _is_a_mistake(self._bans + self._doubts, command, folder)


def _rules(checkout: str | None) -> Iterator[tuple[str, WrittenRule]]:
    """Each with its place, if it speaks for the whole of this project."""
    for file, text in guidance_texts(checkout).items():
        is_own = checkout and file.is_relative_to(checkout) and "paths" not in front_matter(text)[0]
        for rule in rules_in(text):
            yield f"{file.relative_to(Path(checkout or ''))}:{rule.line}" if is_own else "", rule


def _is_a_mistake(checks: list[Predicate], command: str, folder: str) -> bool:
    step = Step("shell", f"cd '{folder}' && {command}" if folder else command)
    return any(Watch(check).see(step)[1] for check in checks)
