import json

import pytest

from ax_tui.core import git
from tests.support.transcripts import Claude, day, suite_run


def commit(world, repo, files):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).unlink() if text is None else (repo / name).write_bytes(text.encode())
    world.commit(repo, "Change", day(0), (), "--allow-empty")
    world.git(repo, "clean", "-qfd")


def drift(world):
    return world.json("knowledge", "drift")["findings"]


def package(scripts, *dependencies):
    return json.dumps({"scripts": scripts, "dependencies": dict.fromkeys(dependencies, "1")})


BEFORE = {
    "src/jwt.py": "TTL = 1\n",
    "src/gone.py": "GONE = 1\n",
    "lib/a.py": "A = 1\n",
    "package.json": package({"check": "tsc", "e2e": "cypress"}, "moment", "zod"),
    "Makefile": "all:\n\tcc\ndocs:\n\tsphinx\n",
    ".gitignore": "dist/\n",
}
AFTER = {
    "src/jwt.py": None,
    "src/auth.py": "TTL = 1\n",
    "src/gone.py": None,
    "lib/a.py": None,
    "core/a.py": "A = 1\n",
    "package.json": package({"types": "tsc"}, "zod"),
    "Makefile": "all:\n\tcc\n",
}


@pytest.mark.parametrize(
    ("line", "corrected"),
    [
        ("Auth is in `src/jwt.py`.", "Auth is in `src/auth.py`.\r\n"),
        ("See [auth](./src/jwt.py#L1).", "See [auth](./src/auth.py#L1).\r\n"),
        ("- Be brief. Helpers are in `src/gone.py`.", "- Be brief.\r\n"),
        ("Run `npm run check` first.", "Run `npm run types` first.\r\n"),
        ("```sh\r\nmake docs\r\n```", "```sh\r\n```\r\n"),
        ("Dates go through `moment`.", ""),
        ("Helpers are in `src/gone.py`. Be brief.", "Be brief.\r\n"),
        (
            "Read `src/gone.py` and\r\nthen go on.",
            "Read `src/gone.py` (no longer there) and\r\nthen go on.\r\n",
        ),
        (
            "Run `make docs` and `make all`.",
            "Run `make docs` (no longer there) and `make all`.\r\n",
        ),
        (
            "```sh\r\nmake all && make docs\r\n```",
            "```sh\r\nmake all && make docs  # make docs is no longer there\r\n```\r\n",
        ),
    ],
)
def test_a_stale_line_becomes_a_proposal_with_an_exact_edit(world, here, line, corrected):
    commit(world, here, BEFORE | {"CLAUDE.md": f"\ufeff# Shop\r\n{line}\r\nEnd\r\n"})
    assert drift(world) == []
    commit(world, here, AFTER)
    original, (finding,) = (here / "CLAUDE.md").read_bytes(), drift(world)
    world.json("improve", "accept", finding["sig"], "--yes")
    assert (here / "CLAUDE.md").read_bytes() == f"\ufeff# Shop\r\n{corrected}End\r\n".encode()
    assert (
        drift(world),
        world.json("prime")["text"],
        world.json("improve", "verdict")["experiments"],
    ) == ([], "", [])
    world.json("improve", "undo", finding["sig"], "--yes")
    assert (here / "CLAUDE.md").read_bytes() == original


def test_what_is_true_past_or_never_was_raises_no_alarm(world, here):
    text = """Validate with `zod`, in `auth.py`. Builds go to `dist/app.js`.
Add `src/new_feature.py`, then `npm run dev`.
`src/jwt.py` was removed. Do not use `moment`.
```python
open("src/jwt.py")
```
## Changelog
- `src/gone.py`
"""
    commit(world, here, BEFORE | {"README.md": text, "tests/fixtures/CLAUDE.md": "`src/jwt.py`"})
    commit(world, here, AFTER)
    assert drift(world) == []


def test_a_documented_command_that_keeps_failing(world, here):
    commit(world, here, {"AGENTS.md": "Test with `pytest -q`.\n"})
    for number in range(3):
        suite_run(here, day(number))
    world.ingest()
    (finding,) = drift(world)
    assert "failed in 3 sessions" in finding["evidence"]
    assert [each["sig"] for each in world.proposals()] == [finding["sig"]]
    assert (
        "+Test with `uv run pytest -q`."
        in world.json("improve", "show", finding["sig"])["edits"][0]["diff"]
    )
    Claude(here, day(5)).run("pytest -q")
    world.ingest()
    assert drift(world) == []


def test_a_catch_up_reads_only_the_default_branch_and_withdraws_what_is_mended(world, here):
    commit(world, here, BEFORE | {"CLAUDE.md": "Auth is in `src/jwt.py`.\n"})
    Claude(here).prompt("Hello")
    world.git(here, "switch", "-qc", "topic")
    commit(world, here, AFTER)
    assert world.proposals() == []
    world.git(here, "branch", "-f", "main")
    assert [each["title"] for each in world.proposals()] == [
        "Correct CLAUDE.md: `src/jwt.py` moved to `src/auth.py` in "
        + world.git(here, "rev-parse", "--short=7", "HEAD").strip()
    ]
    assert "src/jwt.py" in (here / "CLAUDE.md").read_text()
    commit(world, here, {"CLAUDE.md": "Auth is in `src/auth.py`.\n"})
    world.git(here, "branch", "-f", "main")
    assert world.proposals() == []


@pytest.mark.parametrize(
    ("proof", "is_kept"), [("auth = cookies()", True), ("an invented line", False)]
)
def test_a_model_s_finding_needs_its_proof_in_the_diff(world, here, server, proof, is_kept):
    commit(world, here, {"CLAUDE.md": "Auth uses JWT.\n", "app.py": "auth = jwt()\n"})
    commit(world, here, {"app.py": "auth = cookies()\n"})
    world.json("config", "models.retro", server.url)
    server.reply = json.dumps({"lines": [1], "corrected": ["Auth uses cookies."], "proof": [proof]})
    assert [each["claim"] for each in drift(world)] == ["Auth uses JWT."] * is_kept


def test_the_worker_has_the_model_judge_new_commits_once(world, here, server):
    commit(world, here, {"CLAUDE.md": "Auth uses JWT.\n", "app.py": "auth = jwt()\n"})
    session = Claude(here).prompt("Hello")
    world.json("install", "--yes", "--retro", "derived")
    world.json("config", "models.retro", server.url)
    world.ingest()
    commit(world, here, {"app.py": "auth = cookies()\n"})
    server.reply = json.dumps(
        {"lines": [1], "corrected": ["Auth uses cookies."], "proof": ["auth = cookies()"]}
    )
    for _ in range(2):
        world.hook("SessionEnd", session.payload())
        world.wait_for_worker()
    assert (len(server.prompts), "Auth uses JWT" in world.proposals()[0]["text"]) == (1, True)


def test_an_ordinary_word_is_no_dependency_and_an_old_namesake_is_no_move(world, here):
    text = "Set the level to `debug`.\n\nCall it with `request`.\n\nSee `web/cart.py`.\n"
    files = {"CLAUDE.md": text, "web/cart.py": "A = 1\n", "api/cart.py": "def get(request): ...\n"}
    commit(world, here, files | {"package.json": package({}, "debug", "request", "zod")})
    commit(world, here, {"web/cart.py": None, "package.json": package({}, "zod")})
    assert [each["evidence"][:17] for each in drift(world)] == ["`web` was deleted"]


def test_a_missing_file_of_revisions_to_ignore_is_harmless(world, repo):
    world.commit(repo, "Add", day(1), ["README.md"])
    world.git(repo, "config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert git.line_times(str(repo), "README.md") == {1: day(1).timestamp()}
