import os
import time

from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.report.trends import trend
from ax_tui.store import database
from tests.support.transcripts import Claude, day, suite_run


def days_of(world, first, last):
    world.ingest()
    database.open_store()
    return trend(Scope(), day(first).timestamp(), day(last).timestamp())


def test_every_day_is_there_and_neither_sub_agents_nor_red_tests_count(world, repo):
    suite_run(repo, day(1)).subagent().prompt("Look around").say("Done.")
    red = Claude(repo, day(3)).prompt("Mend the cart")
    red.run("uv run pytest", "FAILED tests/test_cart.py::test_sum - assert 1 == 2\n1 failed", 1)
    red.prompt("No, that's wrong. Never touch the fixtures.")
    found = [(each.sessions, each.friction, each.corrections) for each in days_of(world, 0, 3.2)]
    assert found == [(0, 0, 0), (1, 1, 0), (0, 0, 0), (1, 0, 1)]


def test_days_are_local(world, repo):
    late = day(1).replace(hour=23)
    suite_run(repo, late)
    os.environ["TZ"] = "JST-9"
    time.tzset()
    (busy,) = [each for each in days_of(world, 0, 4) if each.sessions]
    assert (busy.date, busy.friction) == (day(2).date(), 1)
