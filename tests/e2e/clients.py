"""Each client's way of doing the same few things."""

import json
import time
from contextlib import contextmanager

from ax_tui.clients.codex import trust
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.settings_file import SettingsFile
from tests.e2e.rig.mock_model import Call, Step

CLIENTS = ("claude", "codex")


def install(world, mode):
    """Install, and trust the hooks as Codex's own prompt would."""
    world.json("install", "--retro", mode, "--yes")
    trust_hooks(world, world.settings_file("codex"))


def trust_hooks(world, file):
    with (world.home / ".codex/config.toml").open("a") as config:
        for hook in hooks.registered(SettingsFile.read(file)):
            config.write(
                f'\n[hooks.state."{file}:{trust.position_of(hook)}"]\ntrusted_hash = "{trust.hash_of(hook)}"\n'
            )


def shell(client, command):
    if client == "claude":
        return Step(calls=[Call("Bash", {"command": command})])
    return Step(
        calls=[Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}));")]
    )


def delegate(client, task):
    if client == "claude":
        arguments = {
            "description": "Helper",
            "prompt": task,
            "subagent_type": "general-purpose",
            "run_in_background": False,
        }
        return [Step(calls=[Call("Agent", arguments)])]
    spawn = Call("spawn_agent", {"task_name": "helper", "message": task}, "collaboration")
    return [
        Step(calls=[spawn]),
        Step(calls=[Call("wait_agent", {"timeout_ms": 30000}, "collaboration")]),
    ]


def answer(client, value):
    return (
        Step(calls=[Call("StructuredOutput", value)])
        if client == "claude"
        else Step(json.dumps(value))
    )


def headless(rig, client, prompt, sandbox="danger-full-access"):
    arguments = ["-p"] if client == "claude" else ["exec", "--sandbox", sandbox]
    done = rig.run(client, *arguments, prompt)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def interactive(rig, client):
    if client == "claude":
        state = json.loads((rig.home / ".claude.json").read_text())
        rig.write(
            "home/.claude.json",
            json.dumps(state | {"projects": {str(rig.repo): {"hasTrustDialogAccepted": True}}}),
        )
        arguments, ready = ["--permission-mode", "acceptEdits"], "❯"
    else:
        with (rig.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{rig.repo}"]\ntrust_level = "trusted"\n')
        arguments, ready = ["--no-daemon", "--sandbox", "danger-full-access"], "›"
    with rig.terminal(client, *arguments) as terminal:
        terminal.wait_for(ready, 60)
        time.sleep(2)
        yield terminal
        terminal.submit("/exit")
        terminal.wait_for("[exited", 60)


def requests(rig, trigger):
    """What reached the model while it was answering this phrase."""
    return [
        json.dumps(each["body"], ensure_ascii=False)
        for each in rig.mock.requests
        if each["trigger"] == trigger
    ]


def transcripts(world):
    return sorted(
        [
            *world.home.glob(".claude/projects/**/*.jsonl"),
            *world.home.glob(".codex/sessions/**/*.jsonl"),
        ]
    )
