"""`ax ingest`."""

import contextlib
import threading

import click

from ax_tui.core import paths, times
from ax_tui.core.text import count
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.history.ingest.loader import Progress
from ax_tui.history.queries.sessions import why_no_sessions
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.graph import session_lists
from ax_tui.store.ledger import reflections
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_store
from ax_tui.ui.cli.progress import reading_bar


@click.command("ingest")
@click.option(
    "--since", metavar="DAYS|DATE", help="Only files changed since then: 7, 7d or 2026-03-01."
)
@click.option("--watch", is_flag=True, help="Keep reading as transcripts change, until Ctrl+C.")
@json_option
@with_store
def command(since: str | None, watch: bool, as_json: bool) -> None:
    """Read new transcripts, derive retros, and bring proposals up to date.

    Example: ax ingest --since 7d
    """
    start = times.parse_since(since) if since else None
    with reading_bar() as on_progress:
        progress = catch_up(on_progress, since=start) or Progress()
    _report(progress, as_json)
    if watch:
        _keep_watching(start, as_json)


def _keep_watching(since: float | None, as_json: bool) -> None:
    from ax_tui.loop.workers.watching import watch

    def report(progress: Progress | None) -> None:
        if progress and progress.files:
            _report(progress, as_json)

    output.warn("Watching for new turns. Press Ctrl+C to stop.")
    with contextlib.suppress(KeyboardInterrupt):
        watch(threading.Event(), lambda progress: None, report, since)


def _report(progress: Progress, as_json: bool) -> None:
    for path, reason in progress.unreadable.items():
        output.warn(
            f"Could not read {paths.tilde(path)}: {reason}. It will be tried again next time."
        )
    if as_json:
        output.print_json(
            {
                "files": progress.files,
                "sessions": len(progress.sessions),
                "skipped_lines": progress.skipped_lines,
                "unreadable": [{"path": p, "reason": r} for p, r in progress.unreadable.items()],
            }
        )
    elif not session_lists.newest_ids(subagents=True, limit=1):
        output.say(why_no_sessions())
    else:
        read = f"Read {count(progress.files, 'file')} and updated {count(len(progress.sessions), 'session')}."
        skipped = (
            f" Skipped {count(progress.skipped_lines, 'bad line')}."
            if progress.skipped_lines
            else ""
        )
        output.say(read + skipped if progress.files else "Nothing new to read.")
        if waiting := len(list_proposals()):
            output.say(f"{count(waiting, 'open proposal')}: see `ax tui` or `ax improve list`.")
        if progress.files and not reflections.latest():
            output.say("`ax reflect` has your own model write lessons from what recurs.")
