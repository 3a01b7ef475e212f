"""The commands that most sessions run, each as it was last run with success."""

from collections.abc import Iterator

from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.fixes.reflect import episodes
from ax_tui.fixes.reflect.room import fill
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.store.graph import dossiers, events, turns


def usual_commands(subject: Subject, room: int) -> list[str]:
    def pieces(name: str, sessions: int, latest: int) -> Iterator[str]:
        for key, line in turns.last_runs(latest, name):
            runs = [
                command
                for command in shell.parse(line)
                if " ".join(cmd.head(command)).endswith(name)
            ]
            if runs and (window := events.window(key, 0, 0)):
                shown = episodes.shortened(cmd.shown(runs[-1], window.folder, 200), "", 240)
                yield f"- {episodes.label(window)}, in {sessions} sessions: $ {shown}"
                return

    rows = dossiers.usual_commands(subject.shown)
    return list(filter(None, fill((pieces(*row) for row in rows), room)))
