import json
import subprocess

import pytest

from ax_tui.clients.setup.json_comments import without_comments
from tests.support.gemini import Gemini, shell_result

COMMENTED = """\
// Mine.
{
    "ui": {"theme": "a//b"}, /* dark */
    "hooks": {
        "BeforeTool": [
            {"hooks": [{"type": "command", "command": "mine"}]} // first
        ]
    } // last
}
"""


@pytest.fixture
def settings(world):
    file = world.home / ".gemini/settings.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(COMMENTED)
    return file


def install(world):
    world.json("install", "--client", "gemini", "--retro", "derived", "--yes")


def fire(settings, event, payload):
    command = json.loads(without_comments(settings.read_text()))["hooks"][event][-1]["hooks"][0]
    assert command["timeout"] == 3000
    done = subprocess.run(
        ["sh", "-c", command["command"]], input=json.dumps(payload), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def call(session, command, **given):
    return session.payload(tool_name="run_shell_command", tool_input={"command": command, **given})


@pytest.mark.parametrize("text", [COMMENTED, "\ufeff" + COMMENTED.replace("\n", "\r\n")])
@pytest.mark.parametrize("theme", [b"a//b", b"changed"])
def test_commented_settings_come_back_byte_for_byte(world, settings, text, theme):
    settings.write_bytes(text.encode())
    install(world)
    installed = settings.read_bytes()
    assert all(each in installed for each in (b"// Mine.", b"/* dark */", b"// first", b"// last"))
    assert installed.count(b"ax-hook.sh") == 4
    install(world)
    assert settings.read_bytes() == installed
    settings.write_bytes(installed.replace(b"a//b", theme))
    world.json("uninstall", "--yes")
    assert settings.read_bytes() == text.encode().replace(b"a//b", theme)


def test_doctor_names_the_setting_that_switches_hooks_off(world, settings):
    install(world)
    assert "Registered in ~/.gemini/settings.json" in world.run("doctor", "--json").out
    off = '"hooksConfig": {"enabled": false}, "ui"'
    settings.write_text(settings.read_text().replace('"ui"', off))
    assert "switched off by `hooksConfig.enabled`" in world.run("doctor", "--json").out


def test_a_guard_denies_once_and_only_in_its_repository(world, repo, settings):
    install(world)
    world.accept(world.proposed(repo), "hook")
    session, elsewhere = Gemini(repo), str(world.repo("other"))
    assert fire(settings, "BeforeTool", call(session, "pytest", dir_path=elsewhere)) == {}
    answer = fire(settings, "BeforeTool", call(session, "pytest"))
    assert answer["decision"] == "deny"
    assert "uv run pytest" in answer["reason"]
    assert fire(settings, "BeforeTool", call(session, "pytest")) == {}


def test_a_hint_follows_an_error_but_not_a_command_that_passed(world, repo, settings):
    install(world)
    world.accept(world.proposed(repo), "hint")
    session, answers = Gemini(repo), []
    for code in (0, 127, 127):
        result = {"llmContent": shell_result("zsh: command not found: pytest", code)}
        payload = call(session, "pytest") | {"tool_response": result}
        answers.append("uv run pytest" in json.dumps(fire(settings, "AfterTool", payload)))
    assert answers == [False, True, False]
