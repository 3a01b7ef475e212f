"""How quick the app is with a very large history, in a real terminal, while it ingests.

python -m tests.bench.screen [SESSIONS] [TURNS]
"""

import os
import statistics
import subprocess
import sys
import tempfile

from ax_tui.store.backing_up import close_store
from ax_tui.store.database import graph, open_store
from tests.bench.processes import AX
from tests.bench.terminal import terminal
from tests.support.transcripts import Claude, day, suite_run

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    BINDINGS = [("j", "count")]
    presses = 0
    def compose(self):
        yield Static("Sessions")
    def action_count(self):
        self.presses += 1
        self.query_one(Static).update(f"▌{self.presses}")
Empty().run()
"""
CURSOR = "▌".encode()
PRESSES = 100


def key_times(screen):
    """From the key to the frame that shows the cursor's new place, at ten keys a second."""
    times = []
    for _ in range(PRESSES):
        screen.rest(0.1)
        times.append(screen.press(b"j", CURSOR) * 1000)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def first_paint(command):
    with terminal(command) as screen:
        return screen.wait_for(b"Sessions") - screen.started_at


def fill(sessions, turns):
    """The many sessions are copies of one row, which is all that a list reads of them."""
    suite_run("/srv/shop")
    long = Claude("/srv/shop", day(900)).prompt("A long session")
    for number in range(turns - 1):
        long.run(f"make step-{number}", "Done") if number % 3 else long.say(
            f"Step {number} is done."
        )
    subprocess.run([*AX, "ingest"], check=True, capture_output=True)
    open_store()
    columns = ", ".join(
        c.name for c in graph.get_columns("session")[3:] if c.name not in ("family", "started_at")
    )
    graph.rows(
        f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
            INSERT INTO session (id, family, client, started_at, {columns})
            SELECT 'copy-' || i, 'copy-' || i, client, started_at - i * 60, {columns}
            FROM n, session WHERE turns < 9""",
        sessions,
    )
    close_store()


def add_backlog(copies):
    """Enough unread transcripts to keep the worker busy."""
    session = Claude("/srv/blog", day(-500)).prompt("Backlog")
    for number in range(300):
        session.run(f"make step-{number}", "Done")
    text = session.path.read_text()
    for copy in range(copies):
        renewed = text.replace(session.id, f"{copy:08x}{session.id[8:]}").replace(
            'uuid": "', f'uuid": "{copy}'
        )
        session.path.with_stem(f"{copy:08x}{session.id[8:]}").write_text(
            renewed.replace("toolu_", f"toolu_{copy}")
            .replace('"id": "', f'"id": "{copy}')
            .replace(f'"{copy}toolu', '"toolu')
        )


def main(sessions=100_000, turns=20_000):
    fill(sessions, turns)
    empty = [sys.executable, "-c", EMPTY_APP]
    pairs = [(first_paint([*AX, "tui"]), first_paint(empty)) for _ in range(9)]
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    print(f"| First paint, {sessions:,} sessions | {ratio:.1f}x an empty Textual app's |")
    with terminal(empty) as screen:
        screen.wait_for(b"Sessions")
        floor, _ = key_times(screen)
    add_backlog(4_000)
    with terminal([*AX, "tui"]) as screen:
        screen.wait_for(b"Reading")
        screen.press(b"1", b"A long session")
        screen.press(b"\r", b"turn 1 of")
        in_a_transcript = key_times(screen)
        screen.press(b"q", b"Transcript")
        in_the_list = key_times(screen)
        assert b"Watching" not in screen.rest(0.5), "the backlog ran out too soon"
    for name, (median, slow) in (
        (f"{turns:,} turns", in_a_transcript),
        (f"{sessions:,} sessions", in_the_list),
    ):
        print(
            f"| A key among {name}, during ingest | median {median:.0f} ms "
            f"({median / floor:.1f}x an empty app's), 95% within {slow:.0f} ms |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        kept = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        os.environ.clear()
        os.environ.update(kept, HOME=home, AX_HOME=f"{home}/ax")
        main(*map(int, sys.argv[1:]))
