import shutil

import pytest

from ax_tui.ingest.checkouts import remote_alias
from tests.support.transcripts import Claude, Codex, day, suite_run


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
    gone = [Claude(f"/Users/ana/conductor/workspaces/{each}").prompt("Hi") for each in names]
    shop = "/Users/ana/conductor/workspaces/shop"
    assert [repository_of(world, each) for each in gone] == [shop, shop, gone[2].cwd]


@pytest.mark.parametrize(
    "folders",
    [
        ["/home/ana/workspaces/client/api", "/home/ana/workspaces/client/web"],
        ["/srv/workspaces/api", "/srv/workspaces/web"],
        ["/srv/shop", "/srv/shopping.worktrees/tax"],
        ["/srv/a/shop", "/srv/b/shop", "/srv/manager/worktrees/shop/tax"],
    ],
    ids=["a folder of projects", "no project named", "a longer name", "two of that name"],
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
