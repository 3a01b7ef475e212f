"""`ax aar` and `ax flag` in a sandbox and in an excluded folder, and what comes after a review."""

import errno
import json
import re

import pytest

from ax_tui.core.ids import short_id
from ax_tui.store import database
from tests.knowledge.test_reviews import REVIEW, RULE
from tests.support.transcripts import Codex, suite_run
from tests.support.world import tree

FLAG = "Fix: Run `make clients` after an API change"
FIX = {"path": "AGENTS.md", "old": "", "new": f"- {RULE}"}


@pytest.fixture
def sandboxed(world, monkeypatch):
    def read_only(*args, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    def run(*args, stdin=""):
        with monkeypatch.context() as sandbox:
            sandbox.setattr(database, "lock", read_only)
            return world.run(*args, stdin=stdin)

    return run


def forms(world):
    world.ingest()
    return sorted(each["form"] for each in world.json("diary", "list")["entries"])


def accept_as_printed(world, printed):
    return world.json(*re.search(r"ax (improve accept \w+)", printed)[1].split(), "--yes")


@pytest.mark.parametrize("has_ingested", [False, True])
def test_each_receipt_is_redeemed_once(world, here, sandboxed, has_ingested):
    session = Codex(here).prompt("Go")
    if has_ingested:
        world.ingest()
    (here / "api.py").touch()
    before = tree(world.root)
    flagged = sandboxed("flag", FLAG)
    reviewed = sandboxed("aar", "--yes", stdin=json.dumps(REVIEW | {"fixes": [FIX]}))
    assert (flagged.code, reviewed.code) == (0, 0), flagged.err + reviewed.err
    assert tree(world.root) == before | {"ax": None}
    session.run(f"ax oops '{FLAG}'", flagged.out).run("ax aar --yes < r.json", reviewed.out)
    assert forms(world) == ["incident", "learning", "review"]
    assert b"api.py" in (world.data / "ledger.db").read_bytes()
    session.run("make", "Error 1", 1).prompt("Go on")
    assert forms(world) == ["incident", "learning", "review"]
    accept_as_printed(world, reviewed.out)
    assert RULE in (here / "AGENTS.md").read_text()


def test_a_dry_run_issues_no_receipt_and_passes_on_none(world, here, sandboxed):
    (here / "AGENTS.md").write_text(sandboxed("flag", FLAG).out)
    shown = sandboxed("aar", "--dry-run", "--json", stdin=json.dumps(REVIEW | {"fixes": [FIX]}))
    assert RULE in shown.out
    Codex(here).prompt("Go").run("ax aar --dry-run --json < r.json", shown.out)
    assert forms(world) == []


@pytest.mark.parametrize("has_ingested", [False, True])
@pytest.mark.parametrize("rule", [RULE, "Never run `git push --force`", "Use pnpm, not npm"])
def test_the_accept_command_that_a_review_prints_works(world, here, rule, has_ingested):
    suite_run(here)
    printed = world.run("aar", "--yes", stdin=json.dumps(REVIEW | {"next": rule})).out
    if has_ingested:
        assert any(short_id(each["sig"]) in printed for each in world.proposals())
    assert accept_as_printed(world, printed)["written"]
    assert len(world.proposals("accepted")) == 1


@pytest.mark.parametrize("how", ["excluded", "forgotten"])
def test_nothing_is_gathered_in_an_excluded_folder(world, here, sandboxed, how):
    session = suite_run(here)
    world.ingest()
    if how == "excluded":
        world.json("config", "ingest.exclude", here)
    else:
        world.json("forget", "--folder", here, "--yes")
    world.git(here, "switch", "-qc", "merger-branch")
    (here / "merger.py").touch()
    (here / "AGENTS.md").write_text("merger terms\n")
    before = tree(here)
    fix = FIX | {"old": "merger terms"}
    assert world.json("flag", FLAG, "--session", session.id)["proposals"] == []
    assert world.json("aar", "--yes", stdin=json.dumps(REVIEW | {"fixes": [fix]}))["edits"] == []
    assert {"incident", "review"} <= set(forms(world))
    said = json.dumps(world.json("diary", "list"))
    assert (session.id in said, str(here) in said, tree(here)) == (False, False, before)
    assert b"merger" not in (world.data / "ledger.db").read_bytes()
    assert "excluded or forgotten" in sandboxed("flag", FLAG).err


def test_an_excluded_subfolder_stays_out_of_a_report_made_above_it(world, here):
    world.commit(here, "Add", suite_run(here).at, ["merger/AGENTS.md", "open.py"])
    session = Codex(here).prompt("Go").run("cat merger/plan", "merger: denied", 1)
    world.ingest()
    world.json("config", "ingest.exclude", here / "merger")
    for name in ("merger/AGENTS.md", "open.py"):
        (here / name).write_text("changed")
    incident = world.json("flag", FLAG, "--session", session.id)["entries"][0]["id"]
    said = json.dumps(world.json("diary", "show", incident))
    assert ("open.py" in said, "merger" in said) == (True, False)
    review = REVIEW | {"fixes": [FIX | {"path": "merger/AGENTS.md"}]}
    assert "excluded or forgotten" in world.run("aar", "--yes", stdin=json.dumps(review)).err


def test_it_works_too_when_the_guidance_already_says_it(world, here):
    (here / "AGENTS.md").write_text(f"- {RULE}\n")
    printed = world.run("aar", "--yes", stdin=json.dumps(REVIEW)).out
    world.ingest()
    accept_as_printed(world, printed)
    assert len(world.proposals("accepted")) == 1
