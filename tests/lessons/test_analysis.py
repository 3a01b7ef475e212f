"""Analysis needs only a session's events, and is done once and outside any write."""

from ax_tui.core.events import Event
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.analysis import analyse
from ax_tui.loop import analysing
from ax_tui.store.database import graph
from tests.support.transcripts import Claude, day, suite_run


def test_it_needs_no_store(world):
    failed = Event(1, "s", 1, "call", "pytest", "shell", outcome="failed", exit_code=127)
    failed.output = "zsh: command not found: pytest"
    worked = Event(2, "s", 2, "call", "uv run pytest", "shell", outcome="ok")
    analysis = analyse(Timeline("s", [failed, worked], "/srv/shop"), [])
    assert [each.remedy for each in analysis.frictions] == ["`uv run pytest` worked"]
    assert not world.data.exists()


def test_a_new_session_has_one_timeline_and_holds_no_lock_while_it_is_analysed(
    world, repo, monkeypatch
):
    sig = world.proposed(repo)
    session, built, writing = suite_run(repo, day(5)), [], []
    build = Timeline.__init__

    def counted(self, session, *rest, **more):
        built.append(session)
        build(self, session, *rest, **more)

    def watched(*given):
        writing.append(graph.sqlite.in_transaction)
        return analyse(*given)

    monkeypatch.setattr(Timeline, "__init__", counted)
    monkeypatch.setattr(analysing, "analyse", watched)
    world.ingest()
    assert (built, writing) == ([session.id], [False])
    assert world.json("improve", "show", sig)["backtest"]["mistakes"] == 4


def test_a_session_that_cannot_be_analysed_is_still_matched_against_checks(
    world, repo, monkeypatch
):
    sig = world.proposed(repo)
    session = Claude(repo, day(5)).prompt("Look around").run("ls")
    world.ingest()
    session.run("pytest", "zsh: command not found: pytest", 127)
    monkeypatch.setattr(analysing, "analyse", lambda *given: {}["odd"])
    world.ingest()
    assert world.json("improve", "show", sig)["backtest"]["mistakes"] == 4
    (world.data / "faults.log").unlink()  # It was logged, which every other test forbids.
