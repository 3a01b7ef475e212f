"""The table of task runners, with the manifests that each reads."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ax_tui.core.documents import text_of
from ax_tui.history.tasks import formats
from ax_tui.history.tasks.formats import Tables, Tasks


class Runner(NamedTuple):
    """`call` is the words before a task's name, and `programs` are how people start it.

    One that `has_commands` has some of its own beside the project's tasks.
    """

    call: str
    programs: tuple[str, ...]
    files: tuple[str, ...]
    reader: Callable[[str, str], Tasks]
    has_commands: bool = False
    takes_several: bool = False

    @property
    def name(self) -> str:
        """As `tasks_of` gives it."""
        return self.call.split()[0]

    def tasks_in(self, text: str) -> Tasks:
        return self.reader(text, self.call)

    def files_at(self, folder: Path) -> list[Path]:
        """By the listing, since a file system that ignores case would find one file twice."""
        try:
            names = os.listdir(folder)
        except OSError:
            return []
        return [folder / name for name in self.files if name in names]

    def tasks_at(self, folder: Path) -> Tasks:
        """Where two of its files define a task, the first wins."""
        texts = map(text_of, reversed(self.files_at(folder)))
        return {name: task for text in texts for name, task in self.tasks_in(text).items()}


_TASKFILE = Tables(".yml", "tasks", ("cmds", "cmd", "defer"), ("deps", "task"), ("dir",))
_MISE = Tables(
    ".toml", "tasks", ("run",), ("depends", "task", "tasks"), ("dir", "file", "depends_post")
)
_DENO = Tables(".json", "tasks", ("command",), ("dependencies",), ())
_PDM = Tables(
    ".toml",
    "tool.pdm.scripts",
    ("cmd", "shell"),
    ("composite",),
    ("call", "working_dir"),
    takes_argv=True,
)
_POE = Tables(
    ".toml",
    "tool.poe.tasks",
    ("cmd", "shell"),
    ("deps", "ref", "sequence", "parallel"),
    ("script", "expr", "switch", "uses", "cwd", "default_item_type"),
    list_means="sequence",
)
_NODE = ("npm", "pnpm", "yarn", "bun")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

RUNNERS = {
    runner.name: runner
    for runner in (
        Runner("make", ("make",), _MAKEFILES, formats.makefile, takes_several=True),
        Runner("just", ("just",), ("justfile", "Justfile", ".justfile"), formats.justfile),
        Runner("task", ("task",), ("Taskfile.yml", "Taskfile.yaml"), _TASKFILE),
        Runner("mise run", ("mise",), ("mise.toml", ".mise.toml"), _MISE, has_commands=True),
        Runner("rake", ("rake",), ("Rakefile",), formats.rakefile, takes_several=True),
        Runner("deno task", ("deno task",), ("deno.json",), _DENO),
        Runner("pdm run", ("pdm",), ("pyproject.toml",), _PDM, has_commands=True),
        Runner("poe", ("poe",), ("pyproject.toml",), _POE),
        Runner(
            "composer", ("composer",), ("composer.json",), formats.json_scripts, has_commands=True
        ),
        Runner("npm run", _NODE, ("package.json",), formats.json_scripts, has_commands=True),
    )
}
