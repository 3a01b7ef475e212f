"""The first screen, the demo, and the app's settings."""

import os

import pytest
from rich.cells import cell_len

from ax_tui.core import config
from ax_tui.ui.tui.panes.start import WANTS_THE_DEMO
from tests.support.screens import running, screen_text, until
from tests.support.transcripts import Claude
from tests.support.world import tree


async def test_three_presses_from_the_first_screen_accept_the_top_fix(world, repo):
    world.proposed(repo)
    async with running(first_key="0") as pilot:
        await until(pilot, "Review the top fix")
        await pilot.press("enter")
        await until(pilot, "Backtest")
        await pilot.press("a", "enter")
        await until(pilot, "Accepted.")
    assert "uv run pytest" in (repo / "AGENTS.md").read_text()


async def test_with_no_history_it_says_where_it_looked_and_offers_the_demo():
    async with running(first_key="0") as pilot:
        await until(pilot, "Found no sessions in ~/.claude, ~/.codex")
        await until(pilot, "Try the demo")
        await pilot.press("d")
    assert pilot.app.return_value == WANTS_THE_DEMO


@pytest.mark.parametrize(("keys", "mode"), [([], "derived"), (["r"], "agent")])
async def test_the_hooks_are_offered_and_installed_after_their_diff(world, keys, mode):
    async with running(first_key="0") as pilot:
        await until(pilot, "Install the hooks")
        await pilot.press("i")
        await until(pilot, "Agent retros are recommended")
        assert not world.settings_file("claude").exists()
        await pilot.press(*keys, "enter")
        await until(pilot, "Hooks need review")
        await pilot.press("escape")
        await until(pilot, lambda: "Install the hooks" not in screen_text(pilot.app))
    assert (world.settings_file("claude").exists(), config.load().retros.mode) == (True, mode)


def test_the_demo_has_each_verdict_and_touches_nothing_of_the_user_s(world):
    os.environ["CODEX_HOME"] = str(world.home / ".codex")
    before, folder = (tree(world.home), dict(os.environ)), world.root / "demo"
    assert world.run("demo", "--keep", folder).code == 0
    assert ((tree(world.home), dict(os.environ)), world.data.exists()) == (before, False)
    assert world.run("demo", "--keep", folder).code == 2
    os.environ["AX_HOME"] = str(folder / "ax")
    verdicts = {each["suggested"] for each in world.json("improve", "verdict")["experiments"]}
    assert verdicts == {"adopted", "partial", "ignored", "regressed", "no_longer_needed"}
    forms = {each["form"] for each in world.json("improve", "list")["proposals"]}
    assert forms == {"guidance", "skill", "hook"}
    written = [each for each in world.proposals() if each["drafted_by"] == "model"]
    assert len(written) == 2
    assert "scripted, in place of a model" in world.run("improve", "show", written[0]["sig"]).out


async def test_a_remapped_key_works_and_shows_in_the_footer(world, repo):
    world.proposed(repo)
    world.json("config", "keys.proposals.skip", "x")
    async with running(first_key="3") as pilot:
        await until(pilot, "x Skip")
        await pilot.press("s")
        assert len(world.proposals()) == 1
        await pilot.press("x")
        await until(pilot, "Skipped “")


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("keys.proposals.acept", "y", "Did you mean keys.proposals.accept?"),
        ("keys.proposals.accept", "banana", "is not a key"),
        ("keys.proposals.skip", "r", "is the key for proposals.reject"),
        ("tui.theme", "banana", "There is no theme"),
    ],
)
async def test_a_wrong_key_or_theme_is_refused_or_shown(world, setting, value, said):
    assert said in world.run("config", setting, value).err
    (world.data / "config.toml").write_text(f'{setting} = "{value}"')
    async with running() as pilot:
        await until(pilot, said)


async def test_the_theme_is_remembered():
    async with running() as pilot:
        await pilot.press("ctrl+p", *"Theme")
        await until(pilot, "Change the colours")
        await pilot.press("enter")
        await until(pilot, "dracula")
        await pilot.press(*"nord")
        await until(
            pilot,
            lambda: "dracula" not in screen_text(pilot.app) and "nord" in screen_text(pilot.app),
        )
        await pilot.press("enter")
        await until(pilot, lambda: config.load().tui.theme == "nord")
    async with running() as pilot:
        assert pilot.app.theme == "nord"


async def test_the_mouse_chooses_a_tab_a_row_and_a_link(world, repo):
    world.proposed(repo)
    async with running() as pilot:
        await pilot.click("#sessions RowList", offset=(5, 5))
        await until(pilot, "3 of 3")
        await pilot.click("TabBar", offset=(screen_text(pilot.app).index("Proposals"), 0))
        await until(pilot, "Evidence")
        row = next(
            n for n, line in enumerate(screen_text(pilot.app).splitlines()) if "Evidence" in line
        )
        await pilot.click(offset=(70, row + 1))
        await until(pilot, "turn 2 of 4")


async def test_with_no_colour_the_cursor_and_the_tab_still_show(repo):
    os.environ["NO_COLOR"] = "1"
    Claude(repo).prompt("Hello")
    async with running() as pilot:
        await until(pilot, "▌Hello")
        styles = [
            each.style for strip in pilot.app.screen._compositor.render_strips() for each in strip
        ]
        assert all(
            len(set(each.color.get_truecolor())) == 1 for each in styles if each and each.color
        )
        assert any(each.reverse for each in styles if each)


async def test_wide_characters_line_up(repo):
    Claude(repo).prompt("カートの合計を直して🛒" * 9).say("直しました。" * 30)
    async with running((81, 24)) as pilot:
        for key, shows in (("1", "Steps"), ("enter", "turn 1 of")):
            await pilot.press(key)
            await until(pilot, shows)
            framed = [line for line in screen_text(pilot.app).splitlines() if line[0] == "│"]
            assert {(cell_len(line), line[-1]) for line in framed} == {(81, "│")}
