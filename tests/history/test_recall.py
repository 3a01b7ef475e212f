import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ax_tui.history.queries.recall import recall
from ax_tui.history.queries.scope import Scope
from ax_tui.store.database import open_store
from tests.support.transcripts import Claude, Codex, day


def hits(world, *arguments):
    world.ingest()
    return world.json("recall", *arguments)["hits"]


def sessions(world, *arguments):
    return [each["session"] for each in hits(world, *arguments)]


@pytest.mark.parametrize(
    ("said", "query", "marked"),
    [
        ("The total was rounded twice", "rounding", "rounded"),
        ("Customers in Zürich", "zurich", "Zürich"),
        ("Customers in Zu\u0308rich", "ZÜRICH", "Zürich"),
        ("データベースの移行について", "移行", "移行"),
        ("データベースの移行について", "ﾃﾞｰﾀﾍﾞｰｽ", "データベース"),
        ("修正連續捲動的問題", "捲動", "捲動"),
        ("pnpmを使って", "pnpm", "pnpm"),
        ("Call parse_config first", "parse_config()", "parse_config"),
        ("Pass --no-cache here", "--no-cache", "no-cache"),
        ("Refactor the scheduler", "sched*", "scheduler"),
    ],
)
def test_words_are_found_and_highlighted(world, said, query, marked):
    Claude("/srv/shop").prompt(said)
    Claude("/srv/shop").prompt("移動して行く, and nothing else")
    (hit,) = hits(world, query)
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == [marked]


@given(st.text(st.one_of(st.sampled_from(' "*():^-+{}ANDOR\0移'), st.characters())))
def test_any_text_is_a_safe_query(world, typed):
    if not world.data.exists():
        Claude("/srv/shop").prompt("AND or NEAR 移")
        world.ingest()
    open_store()
    for is_unfinished in (False, True):
        found = recall(typed, Scope(), is_unfinished=is_unfinished).hits
        assert [each.turn for each in found] in ([], [1])


def test_all_the_words_win_and_some_of_them_are_marked_partial(world):
    both = Claude("/srv/shop").prompt("The gift card total")
    Claude("/srv/shop").prompt("The card reader")
    assert sessions(world, "how did the gift cards") == [both.id]
    found = world.json("recall", "gift voucher card")
    assert (found["partial"], found["hits"][0]["session"], len(found["hits"])) == (True, both.id, 2)
    assert hits(world, '"card gift"') == []


def test_filters_by_repository_client_and_date(world, here):
    own, other = (
        Claude(here, day(1)).prompt("walrus"),
        Codex(world.repo("blog"), day(5)).prompt("walrus"),
    )
    assert (
        sessions(world, "walrus")
        == sessions(world, "walrus", "--all", "--until", "2026-05-05")
        == [own.id]
    )
    for narrowed in (
        ["--repo", "blog"],
        ["--all", "--client", "codex"],
        ["--all", "--since", "7d"],
    ):
        assert sessions(world, "walrus", *narrowed) == [other.id]
    assert "ax knows" in world.run("recall", "walrus", "--repo", "nowhere").err
    assert world.run("recall", "walrus", "--sources", "mail").code == 2


def test_every_source_is_searched_and_each_hit_opens(world, here):
    world.commit(here, "Pin pytest", day(0))
    (here / ".claude/skills/suite").mkdir(parents=True)
    (here / ".claude/skills/suite/SKILL.md").write_text("Run pytest twice")
    world.proposed(here)
    found = {each["source"]: each for each in hits(world, "pytest", "--limit", 0)}
    assert set(found) == {"turn", "commit", "skill", "retro", "lesson"}
    for hit in found.values():
        assert hit["source"] == "skill" or "pytest" in world.run(*hit["open"].split()[1:]).out
    assert found["turn"]["resume"].endswith(f"claude --resume {found['turn']['session']}")
    assert "pytest" in world.run("sessions", "show", found["turn"]["id"]).out


def test_the_index_follows_growth_written_retros_and_removed_skills(world, here):
    skill = world.home / ".claude/skills/otter/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("An otter")
    session = Claude(here).prompt("One otter")
    assert len(hits(world, "otter")) == 2
    session.say("Two otters")
    skill.unlink()
    world.json(
        "retro", "--session", session.id, stdin=json.dumps({"next": ["Feed the otter first"]})
    )
    assert sorted(each["kind"] for each in hits(world, "otter")) == [
        "lesson",
        "prompt",
        "reply",
        "retro",
    ]


def test_copied_history_is_found_once_in_the_original(world):
    original = Claude("/srv/shop").prompt("A heron").say("Yes")
    fork = original.fork()
    content = original.path.read_bytes()
    original.path.unlink()
    assert sessions(world, "heron") == [fork.id]
    original.path.write_bytes(content)
    assert sessions(world, "heron") == [original.id]


def test_one_long_session_does_not_fill_the_list(world):
    long, short = (
        Claude("/srv/shop"),
        Claude("/srv/shop").say("A word on the badger, and much else"),
    )
    for _ in range(12):
        long.prompt("badger")
    assert sessions(world, "badger")[:3] == [long.id, long.id, short.id]
