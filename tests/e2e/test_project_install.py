"""A project install that is made in a linked worktree reaches the sessions that start there."""

import pytest

from tests.e2e.clients import CLIENTS, headless, requests, trust_hooks
from tests.e2e.rig.mock_model import Step
from tests.e2e.test_mcp import find_tools, tool


@pytest.mark.parametrize("bare", [None, "store.git", ".bare", ".git"])
def test_hooks_and_the_server_work_in_a_worktree(world, rig, monkeypatch, bare):
    main, linked = rig.repo, world.root / "linked"
    if bare:
        main = world.root / "project" / bare
        world.git(world.root, "clone", "-q", "--bare", rig.repo, main)
    if bare == ".bare":
        (main.parent / ".git").write_text("gitdir: ./.bare\n")
    world.git(main, "worktree", "add", "-q", linked, "-b", "fix")
    monkeypatch.chdir(linked)
    for written in world.json("install", "--scope", "project", "--yes")["written"]:
        if written.endswith("hooks.json"):
            trust_hooks(world, written)
    with (rig.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[projects."{linked}"]\ntrust_level = "trusted"\n')
    rig.repo = linked
    for client in CLIENTS:
        flag = tool(client, "flag", text=f"A slip by {client}")
        rig.mock.script[f"Go, {client}"] = [find_tools(client), flag, Step("Done.")]
        headless(rig, client, f"Go, {client}")
        assert (world.data / f"fired/{client}-SessionStart").exists()
        assert "episodic" in requests(rig, f"Go, {client}")[-1]
    checks = {each["name"]: each["ok"] for each in world.json("doctor")["checks"]}
    assert all(checks[name] for name in ("claude hooks", "codex hooks", "codex trust"))
