"""Which of a checkout's tasks and scripts run the commands that a check wants before a commit."""

from typing import Any

from ax_tui.core.checks.duties import orders_of, words_of
from ax_tui.core.checks.matcher import Step, matches
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.core.shell.partial_runs import task_of
from ax_tui.core.shell.tasks import tasks_of
from ax_tui.history.session.scripts import Scripts
from ax_tui.lessons.rulebook.predicates import loosely


def stand_ins(check: dict[str, Any], scripts: Scripts) -> list[dict[str, Any]]:
    """For each order: whether each of the `tasks` may run its step, and the step's `direct` form."""
    return [_for_step(order["step"], scripts) for order in orders_of(check)]


def _for_step(step: dict[str, Any], scripts: Scripts) -> dict[str, Any]:
    if not (words := words_of(step)):
        return {}
    wanted = Command(words, words, {}, "", "")
    parts = [
        command
        for task in tasks_of(wanted)
        for command in scripts.run_by(task).commands
        if cmd.is_a_step(command) and not tasks_of(command)
    ]

    def may_run_it(task: str) -> bool:
        commands, is_whole = scripts.run_by(task)
        done = [task_of(command) for command in commands]
        return (
            not is_whole
            or task in tasks_of(wanted)
            or task_of(wanted) in done
            or matches(step, Step("shell", outcome="ok", commands=commands))
            or (bool(parts) and all(task_of(part) in done for part in parts))
        )

    direct = {"direct": loosely(parts[0])} if len(parts) == 1 else {}
    return {"tasks": {task: may_run_it(task) for task in scripts.tasks}, **direct}
