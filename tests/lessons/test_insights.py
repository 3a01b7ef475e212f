"""The views across sessions."""

from datetime import timedelta

import pytest

from tests.support.lessons import titles
from tests.support.transcripts import Claude, day, suite_run

DIAGNOSTICS = {
    "src/a.ts(3,9): error TS2322: Type is wrong": ("TS2322", "src/a.ts"),
    "src/a.ts:3:9 - error TS2304: No such name": ("TS2304", "src/a.ts"),
    "error[E0308]: mismatched types\n  --> src/a.rs:4:1": ("E0308", "src/a.rs"),
    "a.py:1:8: F401 `os` imported but unused": ("F401", "a.py"),
    "F821 Undefined name `x`\n --> a.py:2:1": ("F821", "a.py"),
    "a.py:7: error: Bad argument  [arg-type]": ("arg-type", "a.py"),
    "pkg/a.go:5:2: undefined: cart": ("undefined", "pkg/a.go"),
    "pkg/a.go:5:2: Error is not checked (errcheck)": ("errcheck", "pkg/a.go"),
    "src/a.js\n  3:1  error  Unexpected var  no-var": ("no-var", "src/a.js"),
    "a.rb:2:3: C: Style/Not: Use ! here": ("Style/Not", "a.rb"),
    "a.c:9:5: error: use of undeclared identifier 'n'": ("use of undeclared identifier …", "a.c"),
    "FAILED tests/test_a.py::test_x - assert 1 == 2": ("failed test", "tests/test_a.py"),
}


def view(world, name, *more):
    world.ingest()
    return world.json("insights", name, *more)[name]


@pytest.mark.parametrize("output", DIAGNOSTICS)
def test_diagnostics_are_counted_by_code_and_file(world, repo, output):
    Claude(repo).run("make check", output, 1).run("cat old.log | head", output)
    (row,) = view(world, "diagnostics")
    code, file = DIAGNOSTICS[output]
    assert (row["label"], row["files"], row["turn"]) == (code, {file: 1}, 1)


def test_friction_tools_and_tokens(world, here):
    sig = world.proposed(here)
    suite_run(world.repo("blog"))
    (friction,), (tool,), (tokens,) = (
        view(world, name) for name in ("friction", "tools", "tokens")
    )
    assert (friction["sig"], friction["sessions"], friction["calls"]) == (sig, 3, 3)
    assert (tool["label"], tool["value"]) == ("pytest", 3)
    assert (tokens["repository"], tokens["input"], tokens["output"]) == (str(here), 63, 90)
    assert len(view(world, "tokens", "--all")) == 2
    assert view(world, "tools", "--since", "1d") == []
    assert "Failing tools" in world.run("insights").out


def test_a_hot_file_is_the_same_in_every_worktree(world, here):
    Claude(here).edit("cart.py").edit("cart.py").edit("../outside.py")
    Claude(here / ".claude/worktrees/topic").edit("cart.py").edit("gift.py")
    found = [(each["path"], each["value"], each["edits"]) for each in view(world, "files")]
    assert found == [("cart.py", 2, 3), ("gift.py", 1, 1)]


def edited(repo, number):
    return Claude(repo, day(number)).prompt(f"Ticket {number}?").edit("cart.py")


def test_unverified_endings_are_listed_and_no_fix_is_guessed(world, repo):
    careless = [edited(repo, n).run("git status").say("Done.") for n in range(3)]
    Claude(repo).edit("README.md").say("Done.")
    edited(repo, 3)
    for number in (4, 5):
        edited(repo, number).run("make test").say("Done.")
    assert [each["session"] for each in view(world, "unverified")] == [e.id for e in careless[::-1]]
    assert titles(world) == []


def test_features_soon_fixed_are_listed_and_no_fix_is_guessed(world, here):
    for number in range(3):
        session = edited(here, number * 10).run("make test")
        subject = f"feat: discount number {number}"
        sha = world.commit(here, subject, session.at + timedelta(seconds=4), ["cart.py", "NEWS.md"])
        session.run(f"git commit -m '{subject}'", f"[main {sha[:7]}] {subject}")
        world.commit(here, "fix: negative totals", day(number * 10 + 1), ["cart.py", "NEWS.md"])
    world.commit(here, "feat: receipts", day(40), ["receipt.py"])
    world.commit(here, "fix typo", day(41), ["receipt.py"])
    world.commit(here, "fix: an old bug", day(49), ["receipt.py"])
    assert [(each["path"], each["value"]) for each in view(world, "fixes")] == [("cart.py", 3)]
    assert titles(world) == []
