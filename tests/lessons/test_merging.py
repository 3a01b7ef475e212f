"""One lesson for each cause, its rank in the queue, and the forms that it may take."""

import pytest

from tests.support.lessons import SHOP, only, sessions, shown, titles
from tests.support.transcripts import Claude, Codex, day, suite_run

UV = "Run `uv run pytest`, not `pytest`"


def say(words, number, client=Claude, cwd=SHOP):
    return sessions(1, cwd, client, number)[0].run("npm install", "done").prompt(words)


def miss_rspec(count, first_day=0):
    for session in sessions(count, first_day=first_day):
        session.run("rspec", "bash: rspec: command not found", 127).run("bundle exec rspec")


def test_one_preference_is_one_lesson_across_languages_and_clients(world):
    say("No, use pnpm instead of npm", 0)
    say("no, usa pnpm", 1, Codex).run("pnpm install")
    say("違う、pnpm を使って", 2).run("pnpm install")
    assert only(world)["sessions"] == 3


def test_a_reworded_rule_joins_the_first_and_keeps_its_sig(world):
    say("Never edit generated protobuf files", 0)
    sig = only(world)["sig"]
    say("Please never edit the generated protobuf files by hand", 1, Codex)
    assert [(each["sig"], each["sessions"]) for each in world.proposals()] == [(sig, 2)]


def test_a_failure_and_a_correction_with_one_cause_are_one_lesson(world):
    sig = world.proposed(SHOP)
    world.set_day(11)
    say("Always use `uv run pytest`, not `pytest`", 4, Codex)
    assert [(each["sig"], each["sessions"]) for each in world.proposals()] == [(sig, 4)]


@pytest.mark.parametrize(
    "pair",
    [
        ("Always use pnpm, not npm", "Always use npm, not pnpm"),
        ("Always squash commits when merging", "Never squash commits when merging"),
    ],
)
def test_opposites_stay_apart_and_are_shown_as_a_conflict(world, pair):
    for number, words in enumerate(pair):
        say(words, number)
    one, other = world.proposals()
    assert {one["title"], other["title"]} == set(pair)
    assert shown(world, one)["conflicts"] == [other["sig"]]
    assert shown(world, other)["conflicts"] == [one["sig"]]
    assert "Conflicts with" in world.run("improve", "show", one["sig"]).out
    world.json("improve", "reject", other["sig"])
    assert shown(world, one)["conflicts"] == []


@pytest.mark.parametrize(
    "rules",
    [
        {"Always indent Python files with tabs", "Always indent Python files with spaces"},
        {"Always run the linter before the tests", "Always run the tests before the linter"},
    ],
)
def test_rules_that_differ_in_one_word_or_in_order_stay_apart(world, rules):
    for number, words in enumerate(sorted(rules)):
        say(words, number)
    assert set(titles(world)) == rules


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("Always use pnpm, not npm", "A partir de ahora usa pnpm en vez de npm"),
        (
            "Never edit generated protobuf files",
            "From now on do not edit the generated protobuf files",
        ),
    ],
)
def test_a_rejected_lesson_never_returns_reworded(world, first, later):
    say(first, 0)
    sig = only(world)["sig"]
    world.json("improve", "reject", sig)
    for number in (1, 2, 3):
        say(later, number, Codex)
    assert titles(world) == []
    assert [(each["sig"], each["sessions"]) for each in world.proposals("all")] == [(sig, 4)]


@pytest.mark.parametrize("file", ["CLAUDE.md", "AGENTS.md"])
def test_what_the_guidance_already_says_is_not_proposed(world, repo, file):
    (repo / file).write_text("- Never edit generated protobuf files.\n")
    say("Never edit the generated protobuf files", 0, cwd=repo)
    assert titles(world) == []
    (repo / file).write_text("- Be brief in replies.\n")
    assert titles(world) == ["Never edit the generated protobuf files"]


@pytest.mark.parametrize("file", ["CLAUDE.md", "AGENTS.md"])
def test_guidance_that_is_being_broken_gets_a_guard(world, repo, file):
    (repo / file).write_text("- Run the tests with `uv run pytest`.\n")
    world.proposed(repo)
    proposal = only(world)
    assert (proposal["form"], proposal["covered_by"]) == ("hook", str(repo / file))


def test_guidance_that_says_the_opposite_covers_nothing(world, repo):
    (repo / "CLAUDE.md").write_text("- Use npm, not pnpm.\n")
    say("Always use pnpm, not npm", 0, cwd=repo)
    proposal = only(world)
    assert (proposal["form"], proposal["covered_by"]) == ("guidance", None)


def test_friction_that_has_stopped_sinks(world):
    world.proposed(SHOP, sessions=4)
    miss_rspec(3)
    assert titles(world)[0] == UV
    for _ in range(15):
        suite_run(SHOP, day(6), mistake=False)
    assert titles(world)[1] == UV


def test_old_friction_ranks_below_recent_friction(world):
    world.set_day(200)
    world.proposed(SHOP, sessions=5)
    miss_rspec(3, first_day=195)
    assert titles(world) == ["Run `bundle exec rspec`, not `rspec`", UV]


@pytest.mark.parametrize(("mistakes", "is_offered"), [(49, False), (50, True)])
def test_a_guard_is_offered_only_under_two_percent_false_alarms(world, repo, mistakes, is_offered):
    world.json("install", "--yes")
    for _ in range(mistakes):
        suite_run(repo)
    Claude(repo, day(1)).run("pytest", "3 passed")
    proposal = only(world)
    assert proposal["backtest"] == {
        "opportunities": mistakes + 1,
        "mistakes": mistakes,
        "false_alarms": 1,
    }
    result = world.run("improve", "accept", proposal["sig"], "--form", "hook", "--yes")
    assert (result.code == 0) == is_offered
    assert ("1 call that worked" in " ".join(result.err.split())) != is_offered


def test_a_stated_rule_lists_the_calls_that_it_would_have_stopped(world):
    sessions(1)[0].run("npm ci", "done").run("pnpm test", "done").run("echo npm")
    say("Always use pnpm, not npm", 1)
    proposal = only(world)
    assert [each["quote"] for each in proposal["would_stop"]] == ["npm install", "npm ci"]
    assert proposal["backtest"]["false_alarms"] == 0
    assert "would have stopped" in world.run("improve", "show", proposal["sig"]).out


def test_a_preference_keeps_everything_that_it_replaces(world):
    say("Always use pnpm, not npm", 0)
    sessions(1, first_day=1)[0].run("yarn add left", "done").prompt("Always use pnpm, not yarn")
    proposal = only(world)
    assert proposal["title"] == "Use `pnpm`, not `yarn` or `npm`"
    assert {each["quote"] for each in proposal["would_stop"]} == {"npm install", "yarn add left"}


def test_a_rejected_preference_does_not_return_as_a_prohibition(world):
    say("Always use pnpm, not npm", 0)
    world.json("improve", "reject", only(world)["sig"])
    say("Never run `npm`", 1)
    assert titles(world) == []


@pytest.mark.parametrize(
    ("line", "wrong", "error", "right", "is_covered"),
    [
        (
            "Always `git pull --rebase`.",
            "git pull",
            "fatal: divergent branches",
            "git pull --rebase",
            True,
        ),
        (
            "Run scripts with python3.",
            "python a.py",
            "bash: python: command not found",
            "python3 a.py",
            True,
        ),
        (
            "Written for python3 3.11.",
            "python a.py",
            "bash: python: command not found",
            "python3 a.py",
            False,
        ),
    ],
)
def test_guidance_covers_a_command_only_if_it_advises_it(
    world, repo, line, wrong, error, right, is_covered
):
    (repo / "AGENTS.md").write_text(f"- {line}\n")
    for session in sessions(2, repo):
        session.run(wrong, error, 1).run(right, "done")
    assert bool(only(world)["covered_by"]) == is_covered
