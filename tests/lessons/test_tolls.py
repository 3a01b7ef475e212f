"""What a mistake took, and the ranking by it."""

from datetime import timedelta

from pytest import approx

from ax_tui.core.tolls import Toll
from ax_tui.history.queries import costs
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.display.costs import toll_words
from tests.support.priced import A_CALL, Priced
from tests.support.transcripts import day


def missing(session, program="pytest"):
    return session.run(program, f"bash: {program}: command not found", 127)


def taken(world):
    world.ingest()
    return costs.toll(Scope())


def test_unrelated_work_and_the_call_that_worked_are_left_out(world, repo):
    session = missing(Priced(repo).prompt("Do the tests pass?")).run("which pytest", "none")
    session.run("git log", "abc").edit("README.md").run("uv run pytest", "3 passed").say("Yes.")
    assert taken(world) == Toll(approx(2 * A_CALL), 2, approx(0.2), 0, 0)


def test_the_time_that_the_person_was_away_is_left_out(world, repo):
    session = missing(Priced(repo).prompt("Do the tests pass?")).say("I cannot run them.")
    session.at += timedelta(minutes=1)
    session.prompt("It is there now.").run("pytest", "3 passed")
    waiting = missing(Priced(repo, day(1)))
    waiting.at += timedelta(minutes=8)
    waiting.run("uv run pytest", "3 passed")
    assert taken(world) == Toll(approx(2 * A_CALL), 2, approx(0.1), 1, 0)


def test_a_red_test_and_a_rule_given_in_advance_take_nothing(world, repo):
    session = Priced(repo).prompt("Always use pnpm, never npm.")
    session.run("pytest", "FAILED tests/test_a.py::test_x - assert 1 == 2", 1)
    session.edit("cart.py").run("pytest", "3 passed")
    assert taken(world) == Toll()


def test_a_correction_takes_the_work_that_was_done_again(world, repo):
    session = Priced(repo).prompt("Add a discount.").edit("cart.py").run("git status")
    session.run("make test").say("Done.").prompt("No, that's wrong. It should be a percentage.")
    session.run("git status").edit("cart.py").edit("cart.py").edit("gift.py").run("make test")
    toll = taken(world)
    assert (toll.dollars, toll.model_calls, toll.interventions) == (approx(2 * A_CALL), 2, 1)


def test_refilling_the_cache_is_not_the_mistake_s_doing(world, repo):
    session = Priced(repo).using(cache_creation_input_tokens=100_000, output_tokens=1_000)
    missing(session).using().run("uv run pytest", "3 passed")
    assert taken(world).dollars == approx(A_CALL)


def test_no_model_call_counts_twice_and_none_outside_its_period(world, repo):
    session = missing(missing(Priced(repo)))
    session.at += timedelta(days=1)
    missing(session).run("uv run pytest", "3 passed")
    assert taken(world).dollars == approx(3 * A_CALL)
    until = day(0.5).timestamp()
    assert costs.toll(Scope(), 0, until).dollars == approx(costs.spend(Scope(), 0, until).dollars)
    (pattern,) = costs.toll_by(Scope(), 0, until, "cause").values()
    assert pattern.model_calls == 2


def test_the_dearer_mistake_leads_and_a_standing_rule_does_not_sink(world, here):
    for number in range(3):
        cheap = Priced(here, day(number)).prompt("Always use pnpm, never npm.")
        missing(cheap, "ruff").run("uv run ruff", "Fine")
        dear = Priced(here, day(number)).using(
            cache_read_input_tokens=100_000, output_tokens=40_000
        )
        missing(dear).run("uv run pytest", "3 passed")
    world.ingest()
    first, rule, last = world.proposals()
    assert "pytest" in first["text"] and "pnpm" in rule["text"] and "ruff" in last["text"]
    assert (first["toll"]["cost_usd"], rule["toll"]["cost_usd"]) == (approx(3 * 0.63), None)
    patterns = world.json("reflect", "patterns")["patterns"]
    assert [each["toll"] for each in patterns] == [each["toll"] for each in (first, rule, last)]
    assert world.json("insights", "friction")["friction"][0]["toll"] == first["toll"]


def test_an_unpriced_mistake_is_not_free(world, repo):
    missing(Priced(repo).using("house-model-9")).run("uv run pytest", "3 passed")
    assert toll_words(taken(world)) == "about 101k unpriced tokens and 1 model call"


def test_a_toll_in_words():
    assert (
        toll_words(Toll(1.2, 9, 4.2, 1)) == "about $1.20, 9 model calls, 4 min and 1 intervention"
    )
    assert toll_words(Toll()) == ""
