"""The benchmark's invented history is seeded, distinct, and read whole."""

from tests.bench import histories
from tests.bench.invention import invent


def contents(home):
    return {place: path.read_bytes() for path, place in histories.transcripts_in(home)}


def test_an_invented_history_is_read_whole_and_its_sessions_differ(world):
    invent(world.home, 3)
    assert histories.size_of(world.home) >= 3e6
    assert world.ingest()["skipped_lines"] == 0
    sessions = world.sessions().values()
    assert len({each["title"] for each in sessions}) == len(contents(world.home)) > 5
    assert {each["client"] for each in sessions} == {"claude", "codex"}
    assert all(each["tool_calls"] and each["tokens"]["output"] for each in sessions)


def test_one_seed_gives_one_history(world):
    made = []
    for number, seed in enumerate((1, 1, 2)):
        invent(home := world.root / "invented", 1, seed)
        made.append(contents(home))
        home.rename(world.root / str(number))
    assert made[0] == made[1] != made[2]
