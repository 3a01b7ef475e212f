"""Dollars at API prices."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from genai_prices import Usage, calc_price
from pytest import approx

from ax_tui.core.text import dollars
from ax_tui.history.prices import stage
from ax_tui.history.prices.price_list import rates_of
from ax_tui.history.prices.rates import price
from ax_tui.history.queries.costs import FOREVER, Spend, spend, spend_by
from ax_tui.history.queries.scope import Scope
from ax_tui.store.database import graph
from ax_tui.store.graph.usage import Reply
from tests.store.test_stored_formats import upgrade
from tests.support.priced import A_CALL, Priced
from tests.support.transcripts import Codex, day

MODELS = """claude-opus-4-6 claude-sonnet-4-5-20250929 claude-haiku-4-5 gpt-5.4 gpt-5-codex o3
gemini-2.5-pro deepseek-chat glm-5""".split()
MOMENTS = ["2025-01-10T12:00", "2026-01-10T20:00", "2026-03-13T00:00", "2026-08-01T03:00"]
COUNTS = [(9, 500, 40_000, 3_000, 1_000), (200_000, 7, 0, 0, 0), (1, 90, 290_000, 9_000, 9_000)]


@pytest.mark.parametrize("model", MODELS)
def test_stored_rates_give_the_library_s_price(model):
    rates = rates_of(model)
    for moment in MOMENTS:
        at = datetime.fromisoformat(moment).replace(tzinfo=UTC)
        for fresh, output, read, written, for_an_hour in COUNTS:
            usage = Usage(
                input_tokens=fresh + read + written,
                output_tokens=output,
                cache_read_tokens=read,
                cache_write_tokens=written,
                cache_write_1h_tokens=for_an_hour,
            )
            theirs = calc_price(usage, model, genai_request_timestamp=at).total_price
            reply = Reply(0, at.timestamp(), model, fresh, output, read, written, for_an_hour, None)
            assert price(reply, rates) == approx(float(theirs))


def test_an_unknown_model_is_unpriced_and_never_free(world, here):
    session = Priced(here).using("house-model-9").prompt("Hello?").say("Done.")
    world.ingest()
    assert spend(Scope()) == Spend(0, 101_000, 101_000)
    assert world.json("sessions", "list")["sessions"][0]["cost_usd"] is None
    for shown in (world.run("sessions", "show", session.id), world.run("insights", "models")):
        assert "unpriced" in shown.out and "$" not in shown.out
    session.using("claude-sonnet-4-6").say("Again.")
    world.ingest()
    assert "$0.04 + 101k unpriced tokens" in world.run("sessions", "show", session.id).out


def test_a_cache_write_for_an_hour_costs_more(world, repo):
    kept = {"ephemeral_1h_input_tokens": 60_000}
    Priced(repo).using(cache_creation_input_tokens=100_000, cache_creation=kept).say("Done.")
    world.ingest()
    assert spend(Scope()).dollars == approx(0.06 * 6 + 0.04 * 3.75)


def test_a_reply_belongs_to_its_own_day_and_a_sub_agent_to_its_session(world, here):
    session = Priced(here).prompt("Go on?").say("One.")
    child = session.subagent()
    child.__class__ = Priced
    child.prompt("Look.").say("Two.")
    session.at += timedelta(days=1)
    session.say("Three.")
    blog = world.repo("blog")
    Codex(blog).row("turn_context", model="gpt-5").prompt("Go?").say("Gone.").tokens(1_000)
    world.ingest()
    codex = 0.006 * 1.25 + 0.004 * 0.125 + 0.001 * 10

    def by(grouping):
        found = spend_by(Scope(), 0, FOREVER, grouping)
        return {key: each.dollars for key, each in found.items()}

    assert by("day") == approx({"2026-05-04": 2 * A_CALL + codex, "2026-05-05": A_CALL})
    assert by("project") == approx({str(here): 3 * A_CALL, str(blog): codex})
    assert by("model") == approx({Priced.model: 3 * A_CALL, "gpt-5": codex})
    assert spend(Scope(), day(0.5).timestamp()).dollars == approx(A_CALL)
    (row,) = world.json("insights", "sessions")["sessions"]
    assert (row["session"], row["cost_usd"]) == (session.id, approx(3 * A_CALL))
    assert "$0.14 at API prices" in world.run("sessions", "show", session.id).out
    assert [each["label"] for each in world.json("insights", "days")["days"]] == sorted(by("day"))[
        ::-1
    ]


def test_sessions_whose_transcripts_are_gone_are_priced(world):
    upgrade(world, ("graph.db", "UPDATE usage SET model = 'claude-sonnet-4-6'"))
    fresh, output, read, written = graph.rows(
        "SELECT sum(input), sum(output), sum(cache_read), sum(cache_write) FROM usage"
    ).fetchone()
    assert output > 0
    assert spend(Scope()).dollars == approx(
        (fresh * 3 + output * 15 + read * 0.3 + written * 3.75) / 1e6
    )
    outside = """SELECT count(*) FROM usage JOIN session ON number = session
                 WHERE at NOT BETWEEN started_at AND ended_at"""
    assert graph.value(outside) == 0


def test_a_new_price_list_prices_the_history_again(world, repo, monkeypatch):
    assert "genai_prices-" in stage._list_version()
    with monkeypatch.context() as patch:
        patch.setattr(stage, "_list_version", lambda: "older")
        patch.setattr("ax_tui.history.prices.price_list.rates_of", lambda model: [])
        Priced(repo).say("Done.")
        world.ingest()
        assert spend(Scope()).unpriced_tokens
    world.ingest()
    assert spend(Scope()) == Spend(approx(A_CALL), 101_000, 0)


@pytest.mark.parametrize("command", ["ingest", "sessions list", "improve list", "insights"])
def test_the_price_list_is_not_loaded_for_a_model_that_was_seen(world, repo, command):
    session = Priced(repo).say("One.").using("house-model-9").say("Two.")
    world.ingest()
    session.say("Three.").using("claude-sonnet-4-6").say("Four.")
    line = [sys.executable, "-X", "importtime", "-m", "ax_tui", *command.split()]
    imported = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert "msgspec" in imported and "genai_prices" not in imported


def test_dollars_in_words():
    amounts = 0, 0.001, 0.456, 99.999, 1234.6
    assert list(map(dollars, amounts)) == ["$0.00", "<$0.01", "$0.46", "$100", "$1,235"]
