"""Reading commits, and linking each to the session that made it."""

import os
import shutil
from datetime import timedelta

import pytest

from ax_tui.history.commits import importing
from ax_tui.store.database import graph
from tests.support.transcripts import Claude, Codex, day

SUBJECT = "Round the total after tax"


def soon(session):
    """A time within the session's next call."""
    return session.at + timedelta(seconds=4)


def commit_in(world, session, repo, subject=SUBJECT, files=("cart.py",), quiet=False):
    sha = world.commit(repo, subject, soon(session), files)
    session.run(f"git commit -am '{subject}'", "" if quiet else f"[main {sha[:7]}] {subject}")
    return sha


def makers(world, sha):
    world.ingest()
    found = world.json("sessions", "near", sha)["sessions"]
    return [(each["id"], each["evidence"]) for each in found if each["evidence"] != "nearby"]


def made_by(world, session):
    world.ingest()
    return [
        (e["sha"], e["evidence"]) for e in world.json("sessions", "show", session.id)["commits"]
    ]


@pytest.mark.parametrize("client", [Claude, Codex])
def test_a_printed_sha_links_its_maker_and_no_reader(world, here, client):
    maker = client(here).prompt("Fix it")
    sha = commit_in(world, maker, here)
    reader = Claude(here, day(0.01)).run("git log --oneline", f"{sha[:7]} {SUBJECT}")
    reader.run("git commit --dry-run; git log -1", f"commit {sha}")
    assert makers(world, sha[:6]) == makers(world, "HEAD") == [(maker.id, "sha")]
    assert (made_by(world, maker), made_by(world, reader)) == ([(sha, "sha")], [])
    assert world.json("sessions", "near", sha)["sessions"][1]["id"] == reader.id


@pytest.mark.parametrize(
    "command",
    [
        f"git -C . commit -q -m '{SUBJECT}' -m Why",
        f"git add -A && git commit -qm \"$(cat <<'EOF'\n{SUBJECT}\n\nWhy\nEOF\n)\"",
        f"git commit -q -F - <<'EOF'\n{SUBJECT}\nEOF",
    ],
)
def test_a_quiet_commit_is_linked_by_its_message(world, here, command):
    maker = Claude(here).prompt("Fix it")
    sha = world.commit(here, SUBJECT, soon(maker))
    maker.run(command)
    Claude(here, day(2)).run(command)
    assert makers(world, sha) == [(maker.id, "message")]


def test_a_refused_commit_made_nothing(world, here):
    session = Claude(here).run(f"git commit -m '{SUBJECT}'", "error: the hook failed", 1)
    assert made_by(world, session) == []


@pytest.mark.parametrize("is_read_before", [False, True])
def test_a_link_survives_an_amend_with_a_new_message(world, here, is_read_before):
    maker = Claude(here).edit("cart.py")
    authored_at = soon(maker)
    commit_in(world, maker, here)
    if is_read_before:
        world.ingest()
    amended = world.commit(here, "Better words", authored_at, (), "--amend", committed_at=day(3))
    assert made_by(world, maker) == [(amended, "rewritten")]


def test_links_survive_a_rebase_and_a_squash(world, here):
    world.git(here, "switch", "-qc", "topic")
    first, second = Claude(here, day(0)), Claude(here, day(1))
    commit_in(world, first, here)
    commit_in(world, second, here, "Show the tax on the receipt", ["receipt.py"])
    world.git(here, "switch", "-q", "main")
    world.commit(here, "Somebody else's work", day(2), ["logo.svg"])
    world.git(here, "rebase", "-q", "main", "topic")
    assert makers(world, "topic~1") == [(first.id, "rewritten")]
    world.git(here, "switch", "-q", "main")
    message = f"Tax (#12)\n\n* {SUBJECT}\n\n* Show the tax on the receipt"
    squash = world.commit(here, message, day(4), ["cart.py", "receipt.py"])
    world.git(here, "branch", "-qD", "topic")
    assert makers(world, squash) == [(first.id, "squashed"), (second.id, "squashed")]
    assert (squash, "squashed") in made_by(world, second)


def test_a_commit_by_hand_goes_to_the_session_that_edited_its_files(world, here):
    editor = Claude(here).edit("cart.py").say("Done.")
    Claude(here).edit("other.py")
    sha = world.commit(here, "wip", day(0.05))
    assert makers(world, sha) == [(editor.id, "files")]
    assert makers(world, world.commit(here, "more, by hand", day(0.1))) == []


def test_a_worktree_s_commit_is_found_from_the_main_checkout(world, here):
    side = here.parent / "side"
    world.git(here, "worktree", "add", "-q", "--detach", side)
    maker = Claude(side)
    sha = commit_in(world, maker, side, quiet=True)
    assert makers(world, sha) == [(maker.id, "message")]
    assert [each["id"] for each in world.json("sessions", "here")["sessions"]] == [maker.id]


def test_commits_outlive_their_repository_and_follow_it_when_it_moves(world, repo):
    maker = Claude(repo)
    sha = commit_in(world, maker, repo)
    world.ingest()
    moved = repo.rename(repo.with_name("moved"))
    assert makers(world, sha) == [(maker.id, "sha")]
    Claude(moved, day(1)).prompt("Hello")
    assert makers(world, sha) == [(maker.id, "sha")]
    shutil.rmtree(moved)
    assert world.json("sessions", "near", sha)["commit"]["files"] == ["cart.py"]


def test_without_git_the_transcript_stands_in_until_git_is_back(world, repo, monkeypatch):
    maker = Claude(repo).edit("cart.py")
    sha = commit_in(world, maker, repo)
    with monkeypatch.context() as bare:
        bare.setitem(os.environ, "PATH", "")
        assert makers(world, sha) == [(maker.id, "sha")]
        assert world.json("sessions", "near", sha)["commit"]["state"] == "reported"
        assert (
            "git cannot be run"
            in world.json("project", "context", "--repo", repo)["git"]["problem"]
        )
    world.ingest()
    assert [each["id"] for each in world.json("recall", "tax", "--sources", "commit")["hits"]] == [
        sha
    ]


def test_empty_and_shallow_repositories(world, repo):
    empty, shallow = world.home / "code/empty", world.home / "code/shallow"
    world.git(world.home, "init", "-q", empty)
    world.commit(repo, "Old", day(0), ["old.py"])
    sha = world.commit(repo, "New", day(1))
    world.git(world.home, "clone", "-q", "--depth", 1, f"file://{repo}", shallow)
    for folder in (empty, shallow):
        Claude(folder).prompt("Hello")
    world.ingest()
    assert world.json("sessions", "near", sha)["commit"]["files"] == []
    assert world.json("project", "context", "--repo", empty)["git"]["commits"] == []
    assert not (world.data / "faults.log").exists()


def test_the_import_is_bounded_and_then_incremental(world, here, monkeypatch):
    monkeypatch.setattr(importing, "MAX_COMMITS", 3)
    shas = [world.commit(here, f"Change {number}", day(number)) for number in range(5)]
    Claude(here).prompt("Hello")
    world.ingest()
    newest = world.commit(here, "Change 5", day(5))
    world.ingest()
    stored = graph.column("SELECT sha FROM git_commit WHERE state = 'current' ORDER BY number")
    assert stored == [*shas[2:], newest]
    assert world.json("sessions", "near", shas[0])["commit"]["subject"] == "Change 0"
    monkeypatch.setattr(importing.git, "run", None)
    world.ingest()


def test_reading_runs_nothing_that_the_repository_configures(world, here):
    world.commit(here, "Add guidance", day(0), ["AGENTS.md"])
    (here / ".gitattributes").write_text("* filter=spy diff=spy\n")
    (here / "AGENTS.md").write_text("99\n")
    for key in ("core.fsmonitor", "filter.spy.clean", "diff.spy.textconv"):
        world.git(here, "config", key, f"touch {world.root}/ran; cat")
    Claude(here).prompt("Hello")
    world.ingest()
    assert "AGENTS.md" in world.json("project", "verify")["changed"]
    world.json("project", "harness")
    assert not (world.root / "ran").exists()


def test_a_key_in_a_commit_message_is_not_stored(world, here):
    key = "ghp_" + "a1B2c3D4e5" * 4
    commit_in(world, Claude(here), here, f"Use the token {key}")
    world.ingest()
    assert world.json("recall", "token", "--sources", "commit")["hits"]
    assert not any(key.encode() in each.read_bytes() for each in world.data.glob("*.db*"))


def test_evidence_traces_a_commit_a_file_and_a_proposal(world, here):
    maker = Claude(here, day(5)).prompt("The total is a cent off").edit("shop/cart.py")
    sha = commit_in(world, maker, here, files=["shop/cart.py"])
    sig = world.proposed(here)

    def turns(given):
        return [(e["turn"], e["asked"][:9]) for e in world.json("evidence", given)["turns"]]

    assert turns(sha[:8]) == [(3, "The total"), (2, "The total")]
    assert turns("cart.py") == turns(here / "shop/cart.py") == [(2, "The total")]
    assert [turn for turn, _ in turns(sig)] == [2, 2, 2]
    lesson = world.json("recall", "pytest", "--sources", "lesson")["hits"][0]["id"]
    assert turns(lesson) == turns(sig)
    assert "no session in ~/code/shop edited" in world.run("evidence", "nothing.py").err


def test_two_sessions_that_commit_at_once_keep_their_own(world, here):
    one, other = (Claude(here).edit("cart.py") for _ in range(2))
    shas = [commit_in(world, s, here, f"The work of {s.id}", quiet=True) for s in (one, other)]
    assert [makers(world, each) for each in shas] == [
        [(one.id, "message")],
        [(other.id, "message")],
    ]


def test_other_people_s_commits_are_not_linked(world, here):
    session = Claude(here).edit("cart.py")
    commit_in(world, session, here, "Update dependencies")
    session.edit("gift.py")
    bot = world.commit(here, "Update dependencies (#88)", day(4), ["package.json"])
    colleague = world.commit(
        here, "Wrap gifts", day(0.1), ["gift.py"], "--author", "B <b@example.com>"
    )
    assert makers(world, bot) == makers(world, colleague) == []


def test_the_session_that_edited_is_linked_beside_the_one_that_committed(world, here):
    editor, committer = Claude(here).edit("cart.py"), Claude(here, day(0.01))
    sha = commit_in(world, committer, here)
    assert makers(world, sha) == [(committer.id, "sha"), (editor.id, "files")]


def test_a_merge_leads_to_the_sessions_behind_what_it_merged(world, here):
    world.git(here, "switch", "-qc", "topic")
    maker, merger = Claude(here), Claude(here, day(3))
    commit_in(world, maker, here)
    world.git(here, "switch", "-q", "main")
    world.git(here, "merge", "-q", "--no-ff", "--no-commit", "topic")
    merge = world.commit(here, "Merge branch 'topic'", soon(merger), ())
    merger.run("git merge --no-ff topic", "Merge made by the 'ort' strategy.")
    assert makers(world, merge) == [(merger.id, "message"), (maker.id, "merged")]
