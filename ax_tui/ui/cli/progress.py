"""Show that something slow is going on, where stderr is a terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from ax_tui.core.text import plain
from ax_tui.history.ingest.loader import Progress
from ax_tui.ui.cli import output


@contextlib.contextmanager
def reading_bar() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield lambda progress: None
        return
    from rich import progress as bars

    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.DownloadColumn())
    with bars.Progress(*columns, console=output.console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for transcripts", total=None)

        def update(progress: Progress) -> None:
            bar.update(
                task,
                description=progress.activity,
                completed=progress.bytes,
                total=progress.total_bytes or None,
            )

        yield update


@contextlib.contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """Gives a function that names the current step."""
    if not sys.stderr.isatty():
        yield output.warn
        return
    from rich import progress as bars

    step = bars.TextColumn("{task.description} (Ctrl+C cancels)", markup=False)
    columns = (bars.SpinnerColumn(), bars.TimeElapsedColumn(), step)
    with bars.Progress(*columns, console=output.console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda text: bar.update(task, description=plain(text))
