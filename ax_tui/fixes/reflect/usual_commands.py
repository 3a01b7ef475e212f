"""The commands that most sessions run, each as it was last run with success."""

from collections.abc import Iterator

from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.fixes.reflect import episodes
from ax_tui.fixes.reflect.room import fill
from ax_tui.fixes.reflect.subjects import IN_SUBJECT, Subject
from ax_tui.store import events
from ax_tui.store.database import graph

_BY_USE = f"""
    SELECT name, count(DISTINCT family), number, max(ended_at)
    FROM session JOIN tool_use ON session = number
    WHERE {IN_SUBJECT} AND kind != 'tool' AND worked GROUP BY name HAVING count(DISTINCT family) > 1
    ORDER BY 2 DESC, name LIMIT 40"""
_LAST_RUNS = """SELECT key, text FROM event WHERE session = ? AND tool = 'shell' AND outcome = 'ok'
                AND instr(text, ?) ORDER BY number DESC LIMIT 5"""


def usual_commands(subject: Subject, room: int) -> list[str]:
    def pieces(name: str, sessions: int, latest: int, _: float) -> Iterator[str]:
        for key, line in graph.rows(_LAST_RUNS, latest, name).fetchall():
            runs = [
                command
                for command in shell.parse(line)
                if " ".join(cmd.head(command)).endswith(name)
            ]
            if runs and (window := events.window(key, 0, 0)):
                shown = episodes.shortened(cmd.shown(runs[-1], window.folder, 200), "", 240)
                yield f"- {episodes.label(window)}, in {sessions} sessions: $ {shown}"
                return

    rows = graph.rows(_BY_USE, *subject.values).fetchall()
    return list(filter(None, fill((pieces(*row) for row in rows), room)))
