import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ax_tui.core.places import Place
from ax_tui.history.repositories.checkouts import remote_alias
from tests.support.lessons import guard_answer
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree


def repository_of(world, session):
    return world.sessions()[session.id]["repository"]


def test_subfolders_and_worktrees_belong_to_the_main_checkout(world, repo):
    (repo / "src").mkdir()
    worktree = world.home / "elsewhere"
    world.git(repo, "worktree", "add", "-q", worktree)
    sessions = [Claude(folder).prompt("Hi") for folder in (repo / "src", worktree)]
    assert [repository_of(world, each) for each in sessions] == [str(repo)] * 2
    shutil.rmtree(worktree)
    assert repository_of(world, Claude(worktree / "lib").prompt("Later")) == str(repo)


@pytest.mark.parametrize("inside", ["gone/deep", ".worktrees/fix", ".claude/worktrees/fix/src"])
def test_a_vanished_folder_belongs_to_the_checkout_above_it(world, repo, inside):
    assert repository_of(world, Claude(repo / inside).prompt("Hi")) == str(repo)


def test_a_vanished_subfolder_read_first_joins_its_parent_later(world):
    inner = Claude("/srv/shop/web").prompt("Hi")
    world.ingest()
    Claude("/srv/shop").prompt("Hi")
    assert repository_of(world, inner) == "/srv/shop"


def test_a_recorded_remote_ties_a_vanished_worktree_to_its_clone(world):
    repo = world.repo(remote="git@example.com:Team/shop.git")
    gone = Codex(
        "/gone/worktrees/1/shop", git={"repository_url": "https://example.com/team/shop"}
    ).prompt("Hi")
    world.ingest()
    Claude(repo).prompt("Hi")
    assert repository_of(world, gone) == str(repo)


def test_a_folder_outside_git_has_no_repository(world):
    world.git(world.home, "init", "-q")
    (world.home / "notes").mkdir()
    assert repository_of(world, Claude(world.home / "notes").prompt("Hi")) is None


def test_a_rejection_survives_the_merging_of_repositories(world):
    first, second = world.repo("first"), world.repo("second", "git@example.com:team/shop.git")
    world.json("improve", "reject", world.proposed(first))
    world.git(first, "remote", "add", "origin", "https://example.com/team/shop")
    for number, folder in enumerate((second, second, first)):
        suite_run(folder, day(4 + number))
    assert world.proposals() == []
    assert [each["sessions"] for each in world.proposals("rejected")] == [6]


def test_remotes_are_normalised():
    spellings = [
        "git@Host.io:a/b.git",
        "ssh://git@host.io:22/a/b",
        "https://me:pw@host.io/a/b.git/",
    ]
    assert set(map(remote_alias, spellings)) == {"remote:host.io/a/b"}


def test_projects_that_share_only_a_template_stay_apart(world):
    folders = [world.repo(name, f"git@example.com:team/{name}") for name in ("webshop", "blog")]
    for folder in folders:
        world.git(folder, "remote", "add", "template", "git@example.com:team/starter")
    sessions = [Claude(folder).prompt("Hi") for folder in folders]
    assert [repository_of(world, each) for each in sessions] == list(map(str, folders))


def test_a_removed_sibling_worktree_is_known_by_its_branch(world, repo):
    world.git(repo, "branch", "fix")
    worktree, stranger = Claude(f"{repo}-fix", branch="fix"), Claude(f"{repo}-api", branch="other")
    assert repository_of(world, worktree.prompt("Hi")) == str(repo)
    assert repository_of(world, stranger.prompt("Hi")) == f"{repo}-api"


@pytest.mark.parametrize("is_read_first", [False, True])
@pytest.mark.parametrize(
    "path",
    [
        "code/shop.worktrees/tax",
        "code/shop-worktrees/tax",
        "conductor/workspaces/shop/lisbon",
        ".manager/worktrees/1f2e/shop",
    ],
)
def test_a_vanished_workspace_joins_the_project_that_it_names(world, repo, path, is_read_first):
    gone = Claude(world.home / path, branch="tax").prompt("Hi")
    if is_read_first:
        world.ingest()
    Claude(repo).prompt("Hi")
    assert repository_of(world, gone) == str(repo)


def test_the_workspaces_of_an_unknown_project_are_one_repository(world):
    names = ("shop/lisbon", "shop/oslo", "blog/lisbon")
    gone = [
        Claude(f"/Users/ana/conductor/workspaces/{each}", branch=each).prompt("Hi")
        for each in names
    ]
    shop = "/Users/ana/conductor/workspaces/shop"
    assert [repository_of(world, each) for each in gone] == [shop, shop, gone[2].cwd]


@pytest.mark.parametrize(
    "folders",
    [
        ["/home/ana/workspaces/client/api", "/home/ana/workspaces/client/web"],
        ["/srv/workspaces/api", "/srv/workspaces/web"],
        ["/srv/shop", "/srv/shopping.worktrees/tax"],
        ["/srv/api", "/home/ana/dev/workspaces/client/api"],
        ["/srv/a/shop", "/srv/b/shop", "/srv/manager/worktrees/shop/tax"],
    ],
    ids=[
        "a folder of projects",
        "no project named",
        "a longer name",
        "another's project",
        "two of that name",
    ],
)
def test_folders_that_only_look_like_workspaces_stay_apart(world, folders):
    sessions = [Claude(folder).prompt("Hi") for folder in folders]
    assert [repository_of(world, each) for each in sessions] == folders


def test_a_live_clone_or_another_origin_is_not_a_workspace_of_its_namesake(world):
    shop, clone = world.repo(remote="git@example.com:team/shop"), world.repo("worktrees/shop/tax")
    origin = {"repository_url": "https://example.com/rival/shop"}
    rival = Codex("/gone/worktrees/1f2e/shop", git=origin)
    sessions = [each.prompt("Hi") for each in (Claude(shop), Claude(clone), rival)]
    assert [repository_of(world, each) for each in sessions] == [each.cwd for each in sessions]


@pytest.mark.parametrize("lost", ["graph.db", "ledger.db"])
def test_a_proposal_survives_the_loss_of_either_database(world, repo, lost):
    world.proposed(repo, sessions=4)
    for path in [world.data / lost, *sorted(world.home.rglob("*.jsonl"))[1:]]:
        path.unlink()
    assert [(each["sessions"], each["repository"]) for each in world.proposals()] == [
        (4, str(repo))
    ]


def cloned(world, name, owner="team"):
    return world.repo(name, f"git@example.com:{owner}/{name}.git")


def test_a_reused_folder_joins_nothing_and_forgetting_one_spares_the_other(world):
    alpha, beta = cloned(world, "alpha"), cloned(world, "beta")
    sig, visits = world.proposed(alpha), {}
    Claude(beta).prompt("Hi")
    for number, name in enumerate(("alpha", "beta")):
        scratch = world.repo("scratch", f"git@example.com:team/{name}.git")
        visits[name] = Claude(scratch, day(5 + number)).prompt("Hi")
        world.ingest()
        shutil.rmtree(scratch)
    assert [repository_of(world, each) for each in visits.values()] == [str(alpha), str(beta)]
    world.json("forget", "--repo", beta, "--yes")
    assert [(each["sig"], each["sessions"]) for each in world.proposals()] == [(sig, 3)]
    assert visits["alpha"].id in world.sessions()


def test_a_rule_does_not_reach_the_next_project_in_its_folder(world, repo):
    sig = world.proposed(repo)
    world.json("install", "--yes")
    world.accept(sig, "hook")
    shutil.rmtree(repo)
    session = Claude(world.repo(), day(5)).prompt("Hi")
    with world.no_worker():
        assert guard_answer(world, session, "pytest") == ""
    assert repository_of(world, session) == str(repo)
    world.json("improve", "undo", sig, "--yes")
    assert "not on this machine" in world.run("improve", "accept", sig, "--yes").err


@pytest.mark.parametrize("changed", ["alpha", "beta"])
def test_clones_of_one_template_part_with_their_decisions_when_an_origin_changes(world, changed):
    alpha, beta = (
        world.repo(name, "https://example.com/vendor/starter") for name in ("alpha", "beta")
    )
    for folder, rule in ((alpha, "Always sign the ledger"), (beta, "Always water the ferns")):
        Claude(folder).prompt(rule)
        Claude(folder, day(1)).prompt("Never touch the vendored fonts")
    sigs = {each["title"]: each["sig"] for each in world.proposals()}
    world.json("improve", "reject", sigs["Never touch the vendored fonts"])
    world.accept(sigs["Always water the ferns"], "guidance", "--repo", beta)
    world.git(alpha.parent / changed, "remote", "set-url", "origin", "git@example.com:team/own")
    assert [(e["sig"], e["repository"]) for e in world.proposals()] == [
        (sigs["Always sign the ledger"], str(alpha))
    ]
    assert [each["repository"] for each in world.proposals("accepted")] == [str(beta)]


def test_one_container_path_is_as_many_repositories_as_it_had_origins(world):
    alpha = cloned(world, "alpha")
    Claude(alpha).prompt("Hi")
    origins = [
        {"repository_url": f"https://example.com/team/{e}"} for e in ("alpha", "beta", "gamma")
    ]
    sessions = [Codex("/workspace", git=each).prompt("Hi") for each in origins]
    found = [repository_of(world, each) for each in sessions]
    assert found == [str(alpha), "/workspace@team-beta", "/workspace@team-gamma"]


def test_a_session_that_recorded_another_origin_is_not_the_present_project_s(world):
    shop = cloned(world, "shop")
    earlier = Codex(shop, git={"repository_url": "https://example.com/team/blog"}).prompt("Hi")
    Claude(shop, day(1)).prompt("Hi")
    assert repository_of(world, earlier) == f"{shop}@team-blog"


def test_a_renamed_origin_keeps_its_worktrees(world):
    shop = cloned(world, "shop")
    gone = Codex("/gone/worktrees/1/shop", git={"repository_url": "https://example.com/team/shop"})
    Claude(shop).prompt("Hi")
    assert repository_of(world, gone.prompt("Hi")) == str(shop)
    world.git(shop, "remote", "set-url", "origin", "git@example.com:company/store")
    assert repository_of(world, gone) == str(shop)


@pytest.mark.parametrize("owners", [("client", "team"), (None, None)])
def test_a_forgotten_repository_does_not_swallow_the_next_in_its_folder(world, owners):
    def made(owner):
        return cloned(world, "scratch", owner) if owner else world.repo("scratch")

    Claude(first := made(owners[0])).prompt("Hi")
    world.ingest()
    world.json("forget", "--repo", first, "--yes")
    late = Claude(first, day(1)).prompt("Still the client's")
    assert late.id not in world.sessions()
    shutil.rmtree(first)
    next_one = Claude(made(owners[1]), day(2)).prompt("Hi")
    late.say("It went on.")
    assert list(world.sessions()) == [next_one.id]


@pytest.mark.parametrize("new_home", ["code/store", "archive/shop"])
def test_an_experiment_and_its_undo_follow_a_renamed_checkout(world, repo, new_home, monkeypatch):
    world.accept(sig := world.proposed(repo), "guidance")
    suite_run(repo, day(11), mistake=False)
    world.ingest()
    (moved := world.home / new_home).parent.mkdir(exist_ok=True)
    repo.rename(moved)
    suite_run(moved, day(12), mistake=False)
    world.set_day(13)
    world.ingest()
    judged = world.json("improve", "verdict", sig)
    assert (judged["artifact"], judged["opportunities"]) == ("intact", 2)
    monkeypatch.chdir(again := moved.rename(world.home / "third"))
    world.json("improve", "undo", sig, "--yes")
    assert tree(again) == {}


def test_undo_on_a_branch_that_lacks_the_line_says_so_and_can_be_finished(world, repo):
    sig = world.proposed(repo)
    world.git(repo, "switch", "-qc", "feature")
    world.accept(sig, "guidance")
    world.commit(repo, "Add the lesson", day(10), ())
    world.git(repo, "switch", "-q", "main")
    assert "is on feature" in " ".join(world.run("improve", "undo", sig, "--yes").out.split())
    world.git(repo, "merge", "-q", "feature")
    world.json("improve", "undo", sig, "--yes")
    assert tree(repo) == {}
    world.commit(repo, "Remove it", day(11), ())
    assert "no decision to undo" in world.run("improve", "undo", sig, "--yes").err


@pytest.mark.parametrize(("inside", "written"), [(".", "main"), ("cart", "cart")])
def test_a_bare_clone_is_written_where_the_user_is_or_on_its_default_branch(
    world, repo, monkeypatch, inside, written
):
    app = world.home / "app"
    world.git(repo, "clone", "-q", "--bare", repo, app / ".bare")
    world.git(app / ".bare", "worktree", "add", "-qb", "cart", app / "cart")
    world.git(app / ".bare", "worktree", "add", "-q", app / "main", "main")
    sig = world.proposed(app / "cart")
    monkeypatch.chdir(app / inside)
    assert world.accept(sig, "guidance") == [str(app / written / "AGENTS.md")]


def test_a_reftable_repository_has_branches(world):
    (folder := world.home / "tables").mkdir()
    try:
        world.git(folder, "init", "-qb", "trunk", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("reftables need git 2.45")
    world.commit(folder, "Start", day(0))
    world.git(folder, "branch", "fix")
    assert Place(str(folder)).branch == "trunk"
    assert repository_of(world, Claude(f"{folder}-fix", branch="fix").prompt("Hi")) == str(folder)


def test_an_upgrade_parts_what_the_release_merged_and_keeps_the_decisions(world):
    """The ledger is put back to how the release would have left these two."""
    alpha, beta = cloned(world, "alpha"), cloned(world, "beta")
    world.git(beta, "remote", "set-url", "origin", "git@example.com:team/alpha.git")
    refused = world.proposed(alpha)
    Claude(beta).prompt("Always water the ferns")
    world.json("improve", "reject", refused)
    (rule,) = world.proposals()
    world.git(beta, "remote", "set-url", "origin", "git@example.com:team/beta.git")
    as_released(world, [f"git:{alpha}/.git", f"git:{beta}/.git", f"path:{alpha}", f"path:{beta}",
                        "remote:example.com/team/alpha", "remote:example.com/team/beta"])  # fmt: skip
    assert [(e["sig"], e["repository"]) for e in world.proposals()] == [(rule["sig"], str(beta))]
    assert [(e["sig"], e["repository"]) for e in world.proposals("rejected")] == [
        (refused, str(alpha))
    ]


def as_released(world, aliases):
    with closing(sqlite3.connect(world.data / "ledger.db")) as ledger, ledger:
        ledger.executescript(
            """DROP TABLE clone; DROP TABLE checkout; PRAGMA user_version = 9;
               DELETE FROM schema_migration WHERE name GLOB '*_clones';
               DELETE FROM repository WHERE merged_into NOT NULL;
               CREATE TABLE repository_alias (alias TEXT PRIMARY KEY, repository TEXT NOT NULL)"""
        )
        ledger.executemany(
            "INSERT INTO repository_alias SELECT ?, id FROM repository", zip(aliases)
        )
    with closing(sqlite3.connect(world.data / "graph.db")) as graph:
        graph.executescript(
            "UPDATE session SET clone = NULL; INSERT INTO pending SELECT 'places', number FROM session"
        )


@pytest.mark.parametrize(("folder", "repositories"), [("/Users/ana/code/shop", 1), ("/shop", 3)])
def test_a_new_owner_is_no_new_project_in_a_folder_of_its_name(world, folder, repositories):
    for owner in ("team", "company"):
        Codex(folder, git={"repository_url": f"https://example.com/{owner}/shop"}).prompt("Hi")
    Claude(folder).prompt("Hi")
    assert len({each["repository"] for each in world.sessions().values()}) == repositories


def born_on(folder, number):
    os.utime(folder / ".git/description", (day(number).timestamp(),) * 2)
    return folder


def test_a_session_that_is_read_late_goes_to_the_project_that_was_there_then(world):
    Claude(first := born_on(cloned(world, "scratch", "one"), -1)).prompt("Hi")
    world.ingest()
    late = Claude(first, day(2)).prompt("Hi")
    shutil.rmtree(first)
    Claude(born_on(cloned(world, "scratch", "two"), 4), day(5)).prompt("Hi")
    assert repository_of(world, late) == f"{first}@one-scratch"


def test_a_copy_with_its_own_origin_outlives_the_forgetting_of_its_original(world):
    original = cloned(world, "shop")
    copy = shutil.copytree(original, original.with_name("fork"))
    world.git(copy, "remote", "set-url", "origin", "git@example.com:team/fork")
    Claude(original).prompt("Hi")
    kept = Claude(copy).run("ls")
    world.ingest()
    world.json("forget", "--repo", original, "--yes")
    shutil.rmtree(original)
    later = Claude(copy, day(1)).run("ls")
    assert {key: each["tool_calls"] for key, each in world.sessions().items()} == {
        kept.id: 1,
        later.id: 1,
    }


@pytest.mark.parametrize("way", ["exclude", "forget"])
def test_removed_worktrees_are_excluded_with_their_project(world, way):
    client = cloned(world, "client")
    if way == "exclude":
        world.json("config", "ingest.exclude", client)
    else:
        world.json("forget", "--repo", client, "--yes")
    for folder in (f"{client}.worktrees/tax", world.home / ".manager/worktrees/1f2e/client"):
        Claude(folder).prompt("Hi")
    Codex("/gone/job", git={"repository_url": "https://example.com/team/client"}).prompt("Hi")
    neighbour = Claude(f"{client}-site").prompt("Hi")
    assert list(world.sessions()) == [neighbour.id]


def test_undo_follows_a_moved_worktree(world, repo):
    world.git(repo, "worktree", "add", "-q", cart := world.home / "cart")
    world.accept(sig := world.proposed(cart), "guidance", "--repo", cart)
    world.git(repo, "worktree", "move", cart, basket := world.home / "basket")
    world.json("improve", "undo", sig, "--yes")
    assert tree(basket) == {}


@pytest.mark.parametrize("leaves", ["alpha", "beta"])
def test_a_fix_that_was_written_into_the_wrong_project_is_offered_to_the_right_one(world, leaves):
    alpha, beta = (world.repo(e, "https://example.com/vendor/starter") for e in ("alpha", "beta"))
    world.accept(world.proposed(beta), "guidance", "--repo", alpha)
    world.git(alpha.parent / leaves, "remote", "set-url", "origin", "git@example.com:team/own")
    assert [each["repository"] for each in world.proposals()] == [str(beta)]
