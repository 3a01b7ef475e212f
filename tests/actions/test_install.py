import json
import os
import pty
import shutil

import pytest

from ax_tui.clients.codex import trust
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.settings_file import SettingsFile
from tests.support.world import tree

THEIRS = {
    "env": {"KEY": "sesame-7"},
    "permissions": {"deny": ["Bash(rm:*)"]},
    "hooks": {"Stop": [{"hooks": [{"command": "say é"}]}]},
}


@pytest.fixture
def settings(world):
    world.settings_file("claude").write_text(json.dumps(THEIRS))
    return world.settings_file("claude")


def doctor(world):
    return {each["name"]: each for each in json.loads(world.run("doctor", "--json").out)["checks"]}


def test_install_appends_backs_up_and_is_repeatable(world, settings):
    before = tree(world.home)
    result = world.json("install", "--yes")
    merged = json.loads(settings.read_text())
    assert merged["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert (len(merged["hooks"]), len(merged["hooks"]["Stop"]), merged["permissions"]) == (
        8,
        2,
        THEIRS["permissions"],
    )
    assert (result["retro"], "trust" in result["notes"][-1]) == ("derived", True)
    assert [path.read_text() for path in world.data.glob("backups/*.json*")] == [json.dumps(THEIRS)]
    assert world.json("install", "--yes")["written"] == []
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


def test_uninstall_keeps_what_was_added_since(world, settings):
    world.json("install", "--yes")
    later = json.loads(settings.read_text())
    later["hooks"]["SessionEnd"][0]["hooks"].append({"command": "theirs"})
    settings.write_text(json.dumps(later | {"model": "opus"}))
    world.json("uninstall", "--yes")
    left = THEIRS["hooks"] | {"SessionEnd": [{"hooks": [{"command": "theirs"}]}]}
    assert json.loads(settings.read_text()) == THEIRS | {"model": "opus", "hooks": left}


def test_a_bom_crlf_tabs_and_a_symlink_survive(world, settings):
    real = world.root / "dotfiles.json"
    real.write_bytes(
        b"\xef\xbb\xbf" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode()
    )
    settings.unlink()
    settings.symlink_to(real)
    world.json("install", "--yes")
    assert settings.is_symlink()
    assert real.read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"env"')
    assert b"SessionEnd" in real.read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n\n"a": 1,}', "line 3"),
        ("// mine\n{}", "line 1"),
        ("[]", "not a JSON object"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"hooks": {"Stop": 1}}', "hooks.Stop"),
    ],
)
def test_settings_that_cannot_be_understood_are_refused(world, content, cause):
    world.settings_file("codex").write_text(content)
    before = tree(world.home)
    result = world.run("install", "--yes")
    assert (result.code, cause in result.err, tree(world.home)) == (1, True, before)


def test_only_the_named_profiles_are_touched(world):
    for name, variable in (("a", "CLAUDE_CONFIG_DIR"), ("b", "CODEX_HOME")):
        (world.root / name).mkdir()
        os.environ[variable] = str(world.root / name)
    before = tree(world.home)
    written = world.json("install", "--yes")["written"]
    assert written[:2] == [str(world.root / "a/settings.json"), str(world.root / "b/hooks.json")]
    assert tree(world.home) == before


def test_a_project_install_uses_the_local_settings(world, repo):
    (world.home / ".codex").rmdir()
    settings, *skills = world.json("install", "--repo", repo, "--yes", "--no-mcp")["written"]
    assert settings == str(repo / ".claude/settings.local.json")
    assert all(each.startswith(f"{repo}/.claude/skills/") for each in skills)
    world.json("uninstall", "--repo", repo, "--yes")
    assert tree(repo) == {}
    assert "not in a git checkout" in world.run("install", "--scope", "project").err


def test_nothing_is_installed_without_a_yes(world):
    result = world.run("install", "--retro", "agent")
    assert (result.code, "SessionEnd" in result.out) == (2, True)
    assert not world.settings_file("claude").exists()
    assert world.json("config", "retros.mode")["value"] == "derived"


def test_a_person_is_asked_once_who_writes_retros(world):
    def answer(keys):
        ours, theirs = pty.openpty()
        process = world.spawn("install", stdin=theirs, text=True)
        os.write(ours, keys)
        shown = "".join(process.communicate(timeout=30))
        os.close(ours)
        os.close(theirs)
        return shown

    assert "20 calls and 500,000 input tokens" in " ".join(answer(b"y\n\n").split())
    assert world.json("config", "retros.mode")["value"] == "derived"
    assert "Who should" not in answer(b"")
    (world.data / "config.toml").unlink()
    assert "Recommended" in answer(b"agent\n")
    assert world.json("config", "retros.mode")["value"] == "agent"


def test_doctor_gives_the_fix_for_each_step_of_the_set_up(world):
    found = doctor(world)
    assert all(
        "ax install" in found[name]["detail"] for name in ("claude hooks", "claude clean-up")
    )
    world.json("install", "--yes")
    assert [name for name, each in doctor(world).items() if not each["ok"]] == ["codex trust"]
    file = world.settings_file("codex")
    states = [
        f'"{file}:{trust.position_of(h)}".trusted_hash = "{trust.hash_of(h)}"'
        for h in hooks.registered(SettingsFile.read(file))
    ]
    (world.home / ".codex/config.toml").write_text("\n".join(["[hooks.state]", *states]))
    world.hook("PreToolUse", "{}")
    assert all(each["ok"] for each in doctor(world).values())
    assert doctor(world)["claude last fired"]["detail"].count("never") == 7
    file.write_text(file.read_text().replace('"timeout": 3', '"timeout": 9', 1))
    assert "SessionStart" in doctor(world)["codex trust"]["detail"]


def test_config_validates_and_keeps_comments(world):
    world.json("config", "prime.budget", "1500")
    file = world.data / "config.toml"
    file.write_bytes(b"\xef\xbb\xbf# Mine\r\n" + file.read_bytes())
    world.json("config", "set", "retros.mode", "agent")
    assert file.read_text().startswith("\ufeff# Mine")
    assert (
        world.json("config")["settings"].items()
        >= {"prime.budget": 1500, "retros.mode": "agent"}.items()
    )
    for words, cause in (
        (["prime.budget", "-1"], ">= 0"),
        (["retros.mode", "x"], "inline"),
        (["models.retro", "gpt"], "URL"),
        (["nope"], "prime.budget"),
    ):
        result = world.run("config", *words)
        assert (result.code, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "cause"), [("[prime\n", "line 1"), ("[prime]\nbudgett = 1\n", "budgett")]
)
def test_a_broken_config_is_named_but_does_not_stop_ingest(world, text, cause):
    world.ingest()
    (world.data / "config.toml").write_text(text)
    assert cause in world.run("config").err
    assert world.run("ingest").code == 0
    assert world.run("doctor").code == 1


def test_doctor_sees_that_the_hooks_lost_their_launcher(world):
    world.json("install", "--yes")
    shutil.rmtree(world.data)
    assert "hooks do nothing" in doctor(world)["launcher"]["detail"]
    world.json("install", "--yes")
    assert doctor(world)["launcher"]["ok"]


@pytest.mark.parametrize("name", ["config.toml", "graph.db", "ax-hook.sh", "primer.json"])
def test_a_fault_in_ax_s_own_files_does_not_keep_it_installed(world, name):
    before = tree(world.home)
    world.json("install", "--yes")
    (world.data / name).write_text("x = " * 999)
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


@pytest.mark.parametrize("content", [b"", b"\n", b"a = 1", b"a = 1\r\nb = 2\n\n\n", b"# \r\n"])
def test_codex_s_settings_come_back_byte_for_byte(world, content):
    (world.home / ".codex/config.toml").write_bytes(content)
    before = tree(world.home)
    for seconds in (60, 90):
        world.json("config", "models.optimize_seconds", seconds)
        assert str(world.home / ".codex/config.toml") in world.json("install", "--yes")["written"]
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


@pytest.mark.parametrize(
    ("above", "below"), [("model = 'x'\n", ""), ("", "[ mcp_servers.other ]\ncommand = 'x'\n")]
)
def test_what_was_written_around_the_server_s_tables_stays(world, above, below):
    world.json("install", "--yes")
    file = world.home / ".codex/config.toml"
    file.write_text(above + file.read_text() + below)
    world.json("uninstall", "--yes")
    assert file.read_text() == above + below


def test_uninstall_leaves_no_link_dangling(world):
    (world.root / "state.json").write_text("{}")
    (world.home / ".claude.json").symlink_to(world.root / "state.json")
    world.json("install", "--yes")
    world.json("uninstall", "--yes")
    assert json.loads((world.home / ".claude.json").read_text()) == {}


def test_a_shipped_skill_with_other_line_ends_is_still_ax_s(world):
    before = tree(world.home)
    world.json("install", "--yes")
    for skill in world.home.rglob("SKILL.md"):
        skill.write_bytes(skill.read_bytes().replace(b"\n", b"\r\n"))
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


@pytest.mark.parametrize("content", ["{}", "{}\n"])
def test_uninstall_keeps_claude_s_state_file_if_it_was_there(world, content):
    state = world.home / ".claude.json"
    for is_there in (False, True):
        if is_there:
            state.write_text(content)
        world.json("install", "--yes")
        world.json("uninstall", "--yes")
        assert state.exists() == is_there
    assert state.read_text() == content


def test_a_client_s_broken_file_keeps_only_its_own_hooks(world):
    world.json("install", "--yes")
    broken = world.settings_file("codex")
    broken.write_text(broken.read_text()[:-9])
    result = world.run("uninstall", "--yes")
    assert (result.code, "hooks.json: line" in result.err) == (1, True)
    left = {name for name, content in tree(world.home).items() if content}
    assert left == {".gitconfig", ".codex/hooks.json"}
    broken.write_text("{")
    assert world.run("uninstall", "--yes").code == 0


def test_a_damaged_backup_is_not_restored(world, settings):
    world.json("install", "--yes")
    (backup,) = world.data.glob("backups/*.json")
    backup.write_text("{")
    world.json("uninstall", "--yes")
    assert json.loads(settings.read_text()) == THEIRS


def test_an_install_from_a_worktree_is_where_the_clients_look(world, repo, monkeypatch):
    world.git(repo, "worktree", "add", "-q", linked := world.root / "linked")
    before = tree(world.home), tree(linked)
    monkeypatch.chdir(linked)
    world.json("install", "--scope", "project", "--yes")
    assert list(json.loads((world.home / ".claude.json").read_text())["projects"]) == [str(repo)]
    assert "~/code/shop/.codex/hooks.json" in doctor(world)["codex hooks"]["detail"]
    assert [name for name, each in doctor(world).items() if not each["ok"]] == ["codex trust"]
    world.json("uninstall", "--scope", "project", "--yes")
    assert (tree(world.home), tree(linked)) == before


@pytest.mark.parametrize(
    ("client", "name"),
    [
        ("claude", "home/code/shop/.claude/settings.json"),
        ("claude", "home/code/shop/.claude/settings.local.json"),
        ("claude", "managed/managed-settings.json"),
        ("codex", "home/.codex/config.toml"),
        ("codex", "home/code/shop/.codex/config.toml"),
        ("codex", "managed/managed_config.toml"),
    ],
)
def test_doctor_sees_hooks_that_are_switched_off(world, here, client, name):
    world.json("install", "--yes")
    file = world.root / name
    file.parent.mkdir(exist_ok=True)
    file.write_text('{"disableAllHooks": true}' if client == "claude" else "features.hooks = false")
    found = doctor(world)[f"{client} hooks"]
    assert not found["ok"] and "switched off" in found["detail"] and file.name in found["detail"]


def test_a_project_cannot_switch_claude_s_hooks_on_again(world, here):
    world.settings_file("claude").write_text('{"disableAllHooks": true}')
    world.json("install", "--yes")
    (here / ".claude").mkdir()
    (here / ".claude/settings.json").write_text('{"disableAllHooks": false}')
    assert "switched off" in doctor(world)["claude hooks"]["detail"]


def test_doctor_names_the_other_copy_that_owns_the_hooks(world):
    world.json("install", "--yes")
    os.environ["AX_HOME"] = str(world.root / "second")
    for client in ("claude", "codex"):
        said = doctor(world)[f"{client} hooks"]["detail"]
        assert f"another copy of ax, whose folder is {world.data}" in said
