import json
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import click
import pytest

from ax_tui.core import config
from ax_tui.store.graph.sessions import Session
from ax_tui.store.ledger import models as ledger_models
from ax_tui.ui import cli
from tests.support.transcripts import Claude, Codex, day

SHOP = "/srv/shop"
REFERENCE = Path(__file__).parents[2] / "docs/reference.md"


def commands(group=cli.ax, path=("ax",)):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield " ".join([*path, name]), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_the_reference_names_every_command_and_flag():
    rows = REFERENCE.read_text().splitlines()
    for name, command in commands():
        if isinstance(command, click.Group) and not command.invoke_without_command:
            continue
        assert "Example: ax " in command.help, name
        row = " ".join(line for line in rows if re.match(rf"\| `{name}\b", line))
        flags = {option.opts[0] for option in command.params if isinstance(option, click.Option)}
        assert row, name
        row = (
            row.replace("‡", "§ --client --until")
            .replace("§", "† --since")
            .replace("†", "--repo --all")
        )
        assert not {
            flag for flag in flags - {"--json", "--limit", "--yes", "--dry-run"} if flag not in row
        }, name


def test_the_manual_names_every_setting():
    page = REFERENCE.with_name("settings.md").read_text()
    named = set(re.findall(r"^\| `([a-z_.]+)` \|", page, re.MULTILINE))
    assert named == set(config.flattened(config.Config()))


def test_a_switch_is_shown_as_it_is_typed(world):
    assert world.run("config", "reflect.background").out == "false\n"
    assert world.run("config", "reflect.background", "true").out == "reflect.background = true\n"


def test_an_empty_period_is_named(world):
    Claude(SHOP, day(1)).prompt("Hello")
    world.ingest()
    assert "up to 2020-01-08" in world.run("report", "--until", "2020-01-08").err


def test_reflecting_with_no_history_says_where_ax_looked(world):
    assert "Found no sessions in ~/.claude" in world.run("reflect").err


@pytest.mark.parametrize("form", ["hook", "hint"])
def test_a_fix_that_edits_none_of_your_files_claims_no_change(world, form):
    sig = world.proposed(world.repo())
    told = " ".join(world.run("improve", "accept", sig, "--form", form, "--yes").out.split())
    assert "Accepted. To take it back" in told
    assert ("its error comes twice in a session" in told) == (form == "hint")


def test_a_session_is_found_by_prefix_client_or_start_time(world):
    session = Codex(SHOP, day(1)).prompt("Hello")
    world.ingest()
    for given in (session.id[:6], f"codex:{session.id}", "codex:2026-05-05T09-00-03"):
        assert world.json("sessions", "show", given)["id"] == session.id
    missing = world.run("sessions", "show", f"claude:{session.id}")
    assert (missing.code, "ax sessions list" in missing.err) == (1, True)


def test_an_ambiguous_prefix_is_refused(world):
    for number in range(2):
        Codex(SHOP, day(number)).prompt("Hello")
    world.ingest()
    assert "Type more" in world.run("retro", "show", "01").err


def test_tables_show_transcript_text_as_text(world):
    session = Claude(SHOP).prompt("Fix [/b] list[int] :smile: \x1b]2;title\x07now")
    world.ingest()
    for args in (
        ["sessions", "list"],
        ["sessions", "show", session.id],
        ["retro", "list"],
        ["retro", "show", session.id],
    ):
        assert "Fix [/b] list[int] :smile: now" in world.run(*args).out


def test_a_proposal_is_shown_with_its_evidence_backtest_and_diff(world, repo):
    sig = world.proposed(repo)
    assert sig.partition("__")[2][:8] in world.run("improve", "list").out
    shown = world.run("improve", "show", sig.partition("__")[2][:6]).out
    assert all(
        part in shown for part in ("Evidence", "flags 3 of the 3 sessions", "Create ~/code/shop/")
    )


def test_large_json_arrives_whole_in_any_locale_and_a_closed_pipe_is_quiet(world):
    session = Claude("/срв/магазин")
    for number in range(40):
        session.prompt(f"{number} " + "ü" * 4000)
    world.ingest()
    env = os.environ | {
        "LANG": "C",
        "LC_ALL": "POSIX",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }
    out, _ = world.spawn("sessions", "show", session.id, "--json", "--full", env=env).communicate()
    assert len(json.loads(out)["turns"]) == 40
    with world.spawn("sessions", "show", session.id, "--json", "--full") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_two_ingests_at_once_count_everything_once(world):
    for number in range(30):
        Claude(SHOP, day(number / 10)).prompt("Go").run("make")
    processes = [world.spawn("ingest", "--json") for _ in range(2)]
    assert sum(json.loads(each.communicate()[0])["files"] for each in processes) == 30
    assert sum(each["tool_calls"] for each in world.sessions().values()) == 30


def test_listing_imports_nothing_heavy(world):
    script = (
        "import sys; from ax_tui.ui import cli\ncli.ax(['improve', 'list', '--json'], standalone_mode=False)\n"
        "print([name for name in ('textual', 'rich', 'git', 'watchfiles') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


@pytest.mark.parametrize("name", ["graph.db", "ledger.db"])
def test_a_newer_or_damaged_database_is_refused_untouched(world, name):
    world.ingest()
    path = world.data / name
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 999")
    connection.close()
    for content, cause in ((path.read_bytes(), "newer ax"), (b"garbage " * 999, "not a database")):
        path.write_bytes(content)
        result = world.run("ingest")
        assert (result.code, cause in result.err, path.read_bytes()) == (1, True, content)


def test_the_models_agree_with_the_migrations(world):
    world.ingest()
    for model in (Session, *ledger_models._Model.__subclasses__()):
        columns = model._meta.database.get_columns(model._meta.table_name)
        assert {column.name for column in columns} == set(model._meta.columns), model


def test_a_bad_clock_is_a_usage_error(world):
    os.environ["AX_NOW"] = "soon"
    result = world.run("ingest")
    assert (result.code, "AX_NOW" in result.err) == (2, True)


@pytest.mark.skipif(sys.platform == "darwin", reason="The bash of macOS is too old for Click")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ax in", "ingest init insights install"),
        ("ax improve ac", "accept"),
        ("ax config retros.m", "retros.max_fork_tokens retros.mode"),
        ("ax install --client c", "claude codex copilot"),
    ],
)
def test_bash_completes_commands_and_choices(typed, offered):
    script = f"""PATH="{Path(sys.executable).parent}:$PATH"; eval "$(_AX_COMPLETE=bash_source ax)"
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}; _ax_completion ax
        echo "${{COMPREPLY[@]}}" """
    assert (
        sorted(subprocess.check_output(["bash", "-c", script], text=True).split())
        == offered.split()
    )
