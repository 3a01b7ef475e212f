import json

import pytest

from ax_tui.core.shell.parser import parse
from ax_tui.core.shell.tasks import tasks_of
from ax_tui.history.session.scripts import Scripts


@pytest.mark.parametrize(
    ("line", "programs", "is_whole"),
    [
        ("pnpm run ci", {"npm", "eslint", "tsc", "vitest"}, True),
        ("make check", {"make", "ruff", "pytest"}, True),
        ("make odd", {"$(TOOL)", "TOOL"}, False),
        ("bash ./bin/ci", {"set", "make", "ruff"}, True),
        ("bin/other", set(), False),
        ("yarn again", {"yarn"}, True),
    ],
)
def test_a_task_is_followed_through_those_that_it_calls(tmp_path, line, programs, is_whole):
    scripts = {"ci": "npm run lint && npm test", "lint": "eslint .", "pretest": "tsc"}
    scripts |= {"test": "vitest", "again": "yarn again"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    (tmp_path / "Makefile").write_bytes(
        b"A := b\r\ncheck: lint ## All\r\n\t@pytest\r\n\r\nlint:\r\n\t-ruff check\r\nodd:\r\n\t$(TOOL)\r\n"
    )
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ci").write_text("#!/usr/bin/env bash\nset -e\nmake lint\n")
    (tmp_path / "bin/other").write_text("#!/usr/bin/env ruby\nputs 1\n")
    [task] = tasks_of(parse(line)[0])
    runs = Scripts(str(tmp_path)).run_by(task)
    assert ({each.argv[0] for each in runs.commands}, runs.is_whole) == (programs, is_whole)
