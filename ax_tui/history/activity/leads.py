"""How a session's steps begin, which is what checks and sessions find each other by.

A lead is a tool's name, or a command's first words. Cutting a command short only cuts its lead
short, so the lead of a check's `starts` begins the lead of each command that it matches.
"""

from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command, past_git_options
from ax_tui.history.session.timeline import Timeline

MAX_LENGTH = 80


def leads_in(timeline: Timeline) -> set[str]:
    leads = set(map(of_tool, {step.name for step in timeline.steps}))
    for step in {step.text: step for step in timeline.steps if step.tool == "shell"}.values():
        for command in timeline.commands(step):
            leads.add(_of_command(command))
            if (
                command.argv[0] == "git"
                and (words := past_git_options(command.argv)) != command.argv
            ):
                leads.add(of_words(words))
    return leads


def of_tool(name: str) -> str:
    return f"@{name}"[:MAX_LENGTH]


def of_words(words: list[str]) -> str:
    return _of_command(Command(words, words, {}, "", ""))


def _of_command(command: Command) -> str:
    """One word past its head, which may be a script. What a text tool is given is seldom the same twice."""
    if cmd.is_text_tool(command):
        return command.argv[0][:MAX_LENGTH]
    return " ".join(command.argv[: len(cmd.head(command)) + 1])[:MAX_LENGTH]
