"""The `ax` command. Each subcommand's module is imported only when it is run."""

import importlib
import io
import os
import sys
from typing import TYPE_CHECKING

import click

from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.garbage import collect_rarely

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# By section: each command's module, and the line that `ax --help` shows without importing it.
COMMANDS = {
    "The daily loop": {
        "tui": "Browse sessions and retros, and triage proposals.",
        "status": "Print one line of what awaits you.",
        "report": "Tell the week: what fixes did, what went wrong, what it cost.",
        "ingest": "Read new transcripts and run every stage of the loop.",
        "reflect": "Have your own model write lessons from what recurs.",
        "improve": "Triage proposals, and see whether each fix worked.",
        "retro": "Save a retro, or show what sessions tried and learned.",
        "serve": "Open the app in a browser on this machine.",
        "demo": "Try the app on an invented project.",
    },
    "History": {
        "recall": "Search turns, commits, skills, retros and lessons.",
        "sessions": "Find sessions by place, date or commit, and read them.",
        "insights": "Show what costs most: friction, tools, errors, files, tokens.",
        "skills": "Show each skill's use, cost and role.",
        "evidence": "Trace a proposal, lesson, commit or file back to its turns.",
        "project": "Context before work, checks before done, an audit of the set-up.",
        "advisor": "Ask what ax knows, score the answers, and improve them.",
    },
    "Recording a lesson": {
        "lessons": "List, add, reword and retire lessons.",
        "flag": "Report an incident, and propose its lesson at once.",
        "aar": "Review what went wrong, and turn it into a lesson and a fix.",
        "prime": "Print what a session that starts here is told.",
    },
    "Teams": {
        "init": "Keep this repository's lessons in .ax/, or load your team's.",
        "knowledge": "Find stale documents, and roll up the manual in .ax/.",
        "diary": "Read, verify and share the signed entries.",
    },
    "Set-up": {
        "install": "Add ax's hooks, skills and MCP server to your agents.",
        "uninstall": "Remove ax's hooks, skills and MCP server.",
        "doctor": "Check the set-up, and say how to fix each fault.",
        "config": "Show or change settings.",
        "semantic": "Merge lessons by meaning, with a small local model.",
        "mcp": "Serve ax's tools to an agent.",
        "forget": "Remove a session or a repository from all that ax keeps.",
    },
}
_EXAMPLES = {
    "The daily loop": "ax improve list",
    "History": "ax recall cart rounding --since 30d",
    "Recording a lesson": "ax lessons add 'Run `make lint` before committing'",
    "Teams": "ax diary pack team.axpack",
    "Set-up": "ax install --dry-run",
}
SUMMARIES = {name: line for section in COMMANDS.values() for name, line in section.items()}
ALIASES = {"oops": "flag", "incident": "flag"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in SUMMARIES:
            return None
        command: click.Command = importlib.import_module(f"ax_tui.ui.cli.{cmd_name}").command
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Click would import every command to get its summary."""
        from click.shell_completion import CompletionItem

        named = [
            CompletionItem(n, help=h) for n, h in SUMMARIES.items() if n.startswith(incomplete)
        ]
        return named + click.Command.shell_complete(self, ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, SUMMARIES))
        for heading, section in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), line) for name, line in section.items()])
                formatter.write_text(f"Example: {_EXAMPLES[heading]}")


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ax-tui", message="ax %(version)s")
@click.pass_context
def ax(context: click.Context) -> None:
    """Find the mistakes that your coding agent keeps repeating, and fix them.

    On a terminal, `ax` alone opens the app. `ax COMMAND --help` says more.
    """
    if context.invoked_subcommand:
        return
    if sys.stdin.isatty() and sys.stdout.isatty():
        context.invoke(importlib.import_module("ax_tui.ui.cli.tui").command)
    else:
        click.echo(context.get_help())


def main() -> None:
    collect_rarely()
    if not sys.flags.dev_mode:
        sys.excepthook = _say_what_broke
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        ax(prog_name="ax")
    except AxError as error:
        from ax_tui.core.text import plain

        click.echo(f"ax: {plain(str(error))}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        _flush_quietly()


def _say_what_broke(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """No check finds every kind of damage, so an error that nothing explains may still be some."""
    from ax_tui.core.faults import locate

    click.echo(
        f"ax: Something unexpected went wrong: {locate(error)}. If `ax doctor --repair` does not "
        "mend it, please report it. PYTHONDEVMODE=1 shows the details.",
        err=True,
    )


def _flush_quietly() -> None:
    """A reader such as `head` may have closed the pipe, which is no fault."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
