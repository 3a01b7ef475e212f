import json
import sqlite3
from unittest import mock

import pytest

from ax_tui.core.ids import short_id
from tests.support.experiments import accepted, verdict, work
from tests.support.lessons import only, titles
from tests.support.states import files_that_hold
from tests.support.transcripts import Claude, Codex, day, suite_run

# Its stem, as the search index and the phrase groups hold it, is the same word.
SECRET = "zanzibar"


def telling(cwd, number=0):
    """A session that has the word wherever text is kept."""
    session = Claude(cwd, day(number)).prompt(f"How does the {SECRET} merger work?").say("Slowly.")
    session.prompt(f"No, never mention {SECRET} in commit messages")
    session.run(f"{SECRET} build", f"zsh: command not found: {SECRET}", 127)
    session.run(f"uv run {SECRET} build", "done").edit(f"{SECRET}.py")
    session.run(f"git commit -m '{SECRET}'", f"[main 1a2b3c4] {SECRET}\n 1 file changed")
    session.run("tsc", f"{SECRET}.ts(1,2): error TS2304: Cannot find name '{SECRET}'.", 2)
    session.write({"type": "ai-title", "aiTitle": SECRET})
    session.subagent().prompt(f"Look into {SECRET}").say("Nothing.")
    return session


def forget(world, *what):
    return world.json("forget", *what, "--yes")


def test_a_session_leaves_no_byte_behind_and_stays_out(world, here):
    kept = [suite_run(here, day(number)) for number in (1, 2)]
    session = telling(here)
    session.fork().prompt("And now?")
    world.ingest()
    world.json("retro", "--session", session.id, stdin=json.dumps({"tried": [SECRET]}))
    world.json("flag", f"It leaked {SECRET}. Fix: keep {SECRET} quiet", "--session", session.id)
    assert world.json("advisor", "ask", "How does the merger work?")["sources"]
    world.json("advisor", "feedback", 0.1, "--comment", f"Ask about {SECRET}")
    world.ingest()
    assert {"graph.db", "ledger.db", "backups/ledger.db"} <= set(files_that_hold(world, SECRET))
    (world.data / "damaged").mkdir()
    (world.data / "damaged/graph.db").write_text(SECRET)
    with sqlite3.connect(world.data / "graph.db") as open_app:
        open_app.execute("SELECT count(*) FROM session").fetchall()
        assert len(forget(world, session.id[:8])["sessions"]) == 3
        assert files_that_hold(world, SECRET) == []
    open_app.close()

    session.prompt(f"More about {SECRET}").subagent().prompt(SECRET)
    assert set(world.sessions()) == {each.id for each in kept}
    assert files_that_hold(world, SECRET) == []
    assert only(world)["sessions"] == 2
    assert world.json("diary", "verify")["ok"]
    (world.data / "graph.db").unlink()
    assert set(world.sessions()) == {each.id for each in kept}


def test_a_later_copy_does_not_bring_its_turns_back(world, repo):
    session = Claude(repo).prompt(f"About {SECRET}").say("Yes.")
    forget(world, session.id)
    copy = session.fork(names_origin=False).prompt("Something else")
    assert [each["text"] for each in world.turns(copy)] == ["Something else"]


def test_a_lesson_keeps_its_other_evidence_and_goes_with_the_last(world, repo):
    sessions = [suite_run(repo, day(number)) for number in range(3)]
    assert only(world)["sessions"] == 3
    forget(world, sessions[0].id)
    assert {each["session"] for each in only(world)["evidence"]} == {e.id for e in sessions[1:]}
    for each in sessions[1:]:
        forget(world, each.id)
    assert (titles(world, "all"), files_that_hold(world, "run pytest")) == ([], [])


@pytest.mark.parametrize("how", ["--repo", "--folder"])
def test_a_repository_goes_with_its_worktrees_commits_and_later_sessions(world, repo, how):
    client = world.repo("client", "git@example.com:acme/client.git")
    world.commit(client, f"Add {SECRET}", day(0))
    worktree = world.home / "elsewhere"
    world.git(client, "worktree", "add", "-q", worktree)
    kept = suite_run(repo)
    kept.envelope["cwd"] = str(client)
    kept.run(f"cat {SECRET}", f"cat: {SECRET}: No such file", 1)
    for number, cwd in enumerate((client, worktree)):
        telling(cwd, number)
    assert titles(world)
    forget(world, how, client)
    telling(worktree, 3)
    if how == "--repo":
        Codex("/gone/clone", git={"repository_url": "https://example.com/acme/client"}).prompt(
            SECRET
        )
    assert set(world.sessions()) == {kept.id}
    assert files_that_hold(world, SECRET) == []


def test_an_accepted_fix_stays_and_can_still_be_undone(world, repo):
    sig = accepted(world, repo)
    work(repo, "....")
    assert verdict(world, sig, 13)["opportunities"] == 4
    assert f"ax improve undo {short_id(sig)}`" in " ".join(
        world.run("forget", "--repo", repo, "--yes").out.split()
    )
    assert (world.sessions(), verdict(world, sig, 14)["sessions"]) == ({}, [])
    assert world.json("improve", "show", sig)["evidence"] == []
    world.json("improve", "undo", sig, "--yes")
    assert not (repo / "AGENTS.md").exists()
    forget(world, "--repo", repo)
    assert files_that_hold(world, "run pytest") == []


def test_nothing_goes_without_a_yes_and_a_tombstone_can_be_lifted(world, repo):
    session = suite_run(repo)
    before = world.sessions()
    assert world.run("forget", session.id).code == 2
    assert world.json("forget", session.id, "--dry-run")["forgotten"] is False
    assert world.sessions() == before
    forget(world, session.id)
    assert [each["name"] for each in world.json("forget", "--list")["tombstones"]] == [session.id]
    assert world.json("forget", "--lift", session.id[:8]) == {"lifted": session.id}
    assert world.sessions() == before


def test_with_everything_forgotten_ax_does_not_say_that_it_found_nothing(world, repo):
    session = suite_run(repo)
    forget(world, session.id)
    assert "forgotten or excluded" in world.run("ingest").out
    assert "forgotten or excluded" in world.run("sessions", "list").err
    session.path.unlink()
    world.json("forget", "--lift", session.id)
    assert "Found no sessions" in world.run("ingest").out


def test_an_excluded_folder_is_not_read_until_it_is_let_in(world, repo):
    private = world.repo("private/client")
    world.json("config", "ingest.exclude", "~/code/private, /srv/other")
    hidden, kept = telling(private / "src"), suite_run(world.repo("private-not"))
    kept.envelope["cwd"] = str(private)
    kept.run(f"cat {SECRET}")
    assert set(world.sessions()) == {kept.id}
    config = world.data / "config.toml"
    config.write_text(config.read_text() + "[prime]\nbudget = 'a slip'")
    hidden.prompt(SECRET)
    assert set(world.sessions()) == {kept.id}
    assert files_that_hold(world, SECRET) == []
    config.write_text("")
    assert hidden.id in world.sessions()


@pytest.mark.parametrize("value", ['"~/work"', '["work"]', '["~/work/*"]', '["~/work"'])
def test_a_list_of_exclusions_that_is_not_understood_stops_ingest(world, value):
    telling(world.home / "work")
    world.json("config", "ingest.exclude", "/srv/other,~/work")
    world.ingest()
    (world.data / "config.toml").write_text(f"[ingest]\nexclude = {value}\n")
    result = world.run("ingest")
    assert (result.code, "config.toml" in result.err) == (1, True)
    assert files_that_hold(world, SECRET) == []


def test_a_folder_spares_a_clone_that_lies_outside_it(world):
    scratch, main = (world.repo(name, "https://example.com/shop") for name in ("tmp/shop", "shop"))
    suite_run(scratch)
    world.ingest()
    kept = suite_run(main, day(1))
    forget(world, "--folder", scratch.parent)
    assert {suite_run(main, day(2)).id, kept.id} == set(world.sessions())


def test_a_rejection_outlasts_the_loss_of_a_witness(world, repo):
    world.json("improve", "reject", world.proposed(repo, sessions=2))
    forget(world, next(iter(world.sessions())))
    suite_run(repo, day(5))
    assert (titles(world), titles(world, "rejected")) == ([], ["Run `uv run pytest`, not `pytest`"])


def test_a_session_can_be_forgotten_again_after_an_undo(world, repo):
    session = Claude(repo).prompt("Hello")
    world.ingest()
    (sig,) = world.json("flag", f"Fix: Run `make {SECRET}`", "--session", session.id)["proposals"]
    world.accept(sig, "guidance")
    forget(world, session.id)
    world.json("improve", "undo", sig, "--yes")
    forget(world, session.id[:8])
    assert files_that_hold(world, SECRET) == []


def test_new_commits_of_an_excluded_repository_are_not_read(world, repo):
    world.proposed(repo)
    world.json("config", "ingest.exclude", repo)
    world.commit(repo, f"Add {SECRET}", day(5))
    world.ingest()
    assert files_that_hold(world, SECRET) == []


VISITS = [
    lambda session, there: session.run(f"cd {there} && make {SECRET}", f"error: {SECRET}", 2),
    lambda session, there: session.run(f"cd ../client; make {SECRET}"),
    lambda session, there: session.run(f"cat ~/code/client/src/{SECRET}.md"),
    lambda session, there: session.run(f"lint --config=$HOME/code/client/{SECRET}"),
    lambda session, there: session.run(f"cat >../client/notes <<END\n{SECRET}\nEND"),
    lambda session, there: session.run(f"docker run -v {there}:/src {SECRET}"),
    lambda session, there: session.run(f"make -C../client {SECRET}"),
    lambda session, there: session.run(f"cd .. && ls client {SECRET}"),
    lambda session, there: session.run(f"cd ~/feature && make {SECRET}"),
    lambda session, there: session.tool("mcp__files__read", {"paths": [f"{there}/{SECRET}"]}),
    lambda session, there: session.tool("Edit", {"file_path": f"{there}/{SECRET}.py"}),
    lambda session, there: session.tool("Grep", {"pattern": SECRET, "path": str(there)}),
]


@pytest.mark.parametrize("how", ["exclude", "--repo", "--folder"])
def test_calls_that_reach_into_a_folder_from_outside_go_with_it(world, repo, how):
    client = world.repo("client")
    world.git(client, "worktree", "add", "-q", world.home / "feature")
    suite_run(client)
    visitor = Claude(repo).prompt("Compare the two").run("make client").run("ls ../client-two/")
    for visit in VISITS:
        visit(visitor, client)
    if how == "exclude":
        world.json("config", "ingest.exclude", client)
    else:
        forget(world, how, client)
    for visit in VISITS:
        visit(visitor, client)
    assert len(world.turns(visitor)) == 3
    assert files_that_hold(world, SECRET) == []


def test_a_repository_inside_a_forgotten_one_keeps_its_calls(world):
    outer, inner = world.repo("client"), world.repo("client/vendored")
    suite_run(outer)
    forget(world, "--repo", outer)
    assert len(world.turns(Claude(inner).prompt("Add one").edit("new/file.py"))) == 2


def test_the_skills_of_an_excluded_checkout_are_not_indexed(world, here):
    (here / ".claude/skills/a").mkdir(parents=True)
    (here / ".claude/skills/a/SKILL.md").write_text(f"---\nname: a\n---\n{SECRET}")
    world.json("config", "ingest.exclude", here)
    world.run("knowledge", "drift")
    world.ingest()
    assert files_that_hold(world, SECRET) == []


def test_settings_that_are_a_broken_link_stop_ingest(world):
    telling(world.home / "work")
    world.data.mkdir(exist_ok=True)
    (world.data / "config.toml").symlink_to(world.home / "moved/ax.toml")
    result = world.run("ingest")
    assert (result.code, "moved/ax.toml" in result.err) == (1, True)
    assert files_that_hold(world, SECRET) == []


def test_an_exclusion_that_is_dropped_or_names_no_folder_is_pointed_out(world, repo):
    assert "no folder" not in world.run("config", "ingest.exclude", repo).err
    said = " ".join(world.run("config", "ingest.exclude", "~work/client").err.split())
    assert f"No longer excluded: {repo}" in said
    assert "no folder '~work/client'" in said
    assert "No such folder: '~work/client'" in world.run("doctor").out


def test_a_forget_that_was_cut_short_is_shown_until_it_is_finished(world, repo):
    session = telling(repo)
    with mock.patch(
        "ax_tui.loop.forgetting.stage.remove_from_graph", side_effect=OSError("No space")
    ):
        assert world.run("forget", session.id, "--yes").code == 1
    assert "cut short" in world.run("forget", "--list").err
    assert "cut short" in " ".join(world.run("doctor").out.split())
    world.ingest()
    assert "cut short" not in world.run("forget", "--list").err + world.run("doctor").out
