"""A machine that misbehaves, and many programs at once."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.experiments import accepted, work
from tests.support.namespaces import isolated, needs_namespaces
from tests.support.screens import running, until
from tests.support.states import seen_by_a_user, snapshot
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree


async def test_fifty_hooks_the_app_the_server_and_an_ingest_at_once(world, here):
    accepted(world, here, before=3)
    world.json("install", "--yes")
    world.set_day(13)
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "ax_tui", "mcp"], env=dict(os.environ)
    )
    async with running() as pilot, Client(server) as client:
        sessions = work(here, "x." * 25)
        hooks = [world.start_hook("SessionEnd") for _ in sessions]
        ingest = world.spawn("ingest")
        for hook, session in zip(hooks, sessions, strict=True):
            hook.stdin.write(json.dumps(session.payload()))
            hook.stdin.close()
        calls = [("ax_flag", {"text": f"Slip {n}. Fix: check step {n}"}) for n in range(5)]
        calls += [("ax_recall", {"query": "pytest"})] * 5
        results = await asyncio.gather(*(client.call_tool(*each) for each in calls))
        assert [each.content[0].text for each in results if each.is_error] == []
        await until(pilot, lambda: all(each.poll() is not None for each in [*hooks, ingest]))
        await until(pilot, "Sessions 53")
    assert {(each.returncode, len(each.stderr.read())) for each in [*hooks, ingest]} == {(0, 0)}
    world.wait_for_worker()
    assert [each["prompts"] for each in world.sessions().values()] == [1] * 53
    assert world.json("improve", "verdict")["experiments"][0]["opportunities"] == 50
    assert len(world.json("diary", "list", "--kind", "episodic")["entries"]) == 5
    assert world.json("diary", "verify")["ok"]
    assert not (world.data / "faults.log").exists()


@needs_namespaces
def test_a_full_disk_is_named_and_costs_nothing(world, repo):
    sig = world.proposed(repo)
    world.json("install", "--yes")
    for number in range(30):
        suite_run(repo, day(4)).say(" ".join(f"word{number}x{n}" for n in range(1500)))
    restore, accept = snapshot(world), f"improve accept {sig} --form skill --yes"
    world.ingest()
    world.run(*accept.split())
    undisturbed = seen_by_a_user(world)
    for spare_kb in (0, 100, 400):
        restore()
        printed = isolated(f"""
            cp -a $AX_HOME ~/copy; mount -t tmpfs -o size=20m none $AX_HOME; cp -a ~/copy/. $AX_HOME
            mount -o remount,size=$(($(du -sk $AX_HOME | cut -f1) + {spare_kb}))k $AX_HOME
            echo '{{"session_id": "a"}}' | sh $AX_HOME/ax-hook.sh claude SessionStart >/dev/null 2>&1
            ax ingest || echo refused
            mount -o remount,size=20m $AX_HOME; ax ingest; ax {accept}
            flock $AX_HOME/worker.lock true
            rm -r ~/copy; cp -a $AX_HOME ~/copy; umount -l $AX_HOME; rm -r $AX_HOME; mv ~/copy $AX_HOME""")
        assert "Check that the disk has space" in printed and "refused" in printed
        assert seen_by_a_user(world) == undisturbed


@needs_namespaces
def test_a_read_only_folder_can_be_read_and_refuses_a_write(world, repo):
    sig = world.proposed(repo)
    before = tree(world.root)
    printed = isolated(f"""
        read_only() {{ mount --bind $1 $1; mount -o remount,bind,ro $1; }}
        read_only $AX_HOME
        ax improve list; ! ax ingest; ! ax improve reject {sig}; ! ax doctor --repair
        umount $AX_HOME; read_only {repo}
        ! ax improve accept {sig} --yes""")
    assert "uv run pytest" in printed and printed.count("outside the sandbox") == 3
    assert "Read-only file system. Nothing was changed" in printed
    assert tree(repo) == {} and set(tree(world.root)) - set(before) == {"ax/edits.lock"}
    assert [each["sig"] for each in world.proposals()] == [sig]


@needs_namespaces
@pytest.mark.parametrize("limit", ["watches", "instances"])
def test_watching_goes_on_at_a_limit_of_inotify(world, repo, limit):
    first, later = suite_run(repo), suite_run(repo, day(1))
    later.path.rename(world.root / "later")
    printed = isolated(f"""
        echo 0 >/proc/sys/user/max_inotify_{limit}
        "$PYTHON" -m ax_tui ingest --watch & watcher=$!
        trap 'kill $watcher' EXIT
        wait_for() {{ for _ in $(seq 60); do ax sessions show $1 >/dev/null 2>&1 && return; sleep 1; done; false; }}
        wait_for {first.id}; sleep 2
        mv {world.root}/later {later.path}; wait_for {later.id}
        grep -c 'inotify wd' /proc/$watcher/fdinfo/* | grep -v ':0' || echo no watches""")
    assert "no watches" in printed


def test_a_clock_that_jumps_loses_no_turn_and_settles_nothing(world, repo):
    accepted(world, repo)
    session, *_ = work(repo, "..")
    world.set_day(12)
    before = seen_by_a_user(world)
    for jump in (4000, -4000):
        world.set_day(jump)
        assert seen_by_a_user(world)["sessions"] == before["sessions"]
    world.set_day(12)
    assert seen_by_a_user(world) == before
    session.at = day(-400)
    session.prompt("Typed after the clock went back")
    assert world.turns(session)[-1]["text"] == "Typed after the clock went back"


def test_a_300_mb_file_with_a_64_mb_line_is_read_in_bounded_memory(world):
    session = Claude("/srv/shop").prompt("First")
    with session.path.open("ab") as file:
        for size in (64 << 20, *[1 << 20] * 230):
            file.write(b'{"type": "progress", "data": "%s"}\n' % (b"x" * size))
    session.prompt("Last")
    with session.path.open("ab") as file:
        file.write(b'{"type": "user", "mess')
    # A child's peak starts at its parent's size, so a small process stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, sys.executable, "-m", "ax_tui", "ingest", "--json"]
    report, peak = subprocess.check_output(command).splitlines()
    session.path.unlink()
    assert json.loads(report)["skipped_lines"] == 1
    assert int(peak) * (1 if sys.platform == "darwin" else 1024) < 250e6
    assert [each["text"] for each in world.turns(session)] == ["First", "Last"]
