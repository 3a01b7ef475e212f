"""Tools that are called wrongly, and work that the person keeps asking for."""

import pytest

from ax_tui.store.database import graph
from tests.support.lessons import SHOP, only, sessions, titles

UNEXPECTED = "InputValidationError: An unexpected parameter `lines` was provided"
# A call and its error, then a call that worked and may just as well be another job.
NEXT_CALLS = {
    "another file": (
        ("Read", {"file_path": f"{SHOP}/config/app.yml"}, "File does not exist."),
        ("Read", {"file_path": f"{SHOP}/config/deploy.yml"}),
    ),
    "another page": (
        ("WebFetch", {"url": "https://code.example.com/a"}, "Request failed with status code 403"),
        ("WebFetch", {"url": "https://raw.example.com/b"}),
    ),
    "another file, without the argument": (
        ("Read", {"file_path": f"{SHOP}/a.py", "lines": 5}, UNEXPECTED),
        ("Read", {"file_path": f"{SHOP}/b.py"}),
    ),
    "another edit": (
        ("Edit", {"file_path": f"{SHOP}/a.go", "old_string": "a"}, "String to replace not found"),
        ("Edit", {"file_path": f"{SHOP}/a.go", "old_string": "b"}),
    ),
    "a missing skill": (
        ("Skill", {"skill": "ship"}, "<tool_use_error>Unknown skill: ship</tool_use_error>"),
        ("Bash", {"command": "npm run build"}),
    ),
}
STEPS = ("npm run build", "docker push shop/web", "kubectl rollout restart deploy/web")
WORDINGS = ("Deploy to staging", "can you deploy to staging please", "ok, deploy this to staging")


def costly(world):
    return [each["sessions"] for each in world.json("insights", "friction")["friction"]]


def ask_to_deploy(cwd=SHOP, wordings=WORDINGS):
    for session, words in zip(sessions(len(wordings), cwd), wordings, strict=True):
        session.prompt(words)
        for step in STEPS:
            session.run(step, "done")


def test_an_argument_that_the_error_names_is_dropped(world):
    file = {"file_path": f"{SHOP}/a.py"}
    for session in sessions():
        session.tool("Read", file | {"lines": 5}, UNEXPECTED, failed=True).tool("Read", file, "a")
    proposal = only(world)
    assert proposal["title"] == "Call `Read` without `lines`"
    assert UNEXPECTED not in proposal["text"]


@pytest.mark.parametrize("case", NEXT_CALLS)
def test_a_failing_tool_is_counted_and_its_next_call_is_not_a_fix(world, case):
    wrong, later = NEXT_CALLS[case]
    for session in sessions(3):
        session.tool(*wrong, failed=True).tool(*later, "done")
    assert titles(world) == []
    assert costly(world)[0] == 3


def test_a_missing_script_is_replaced_by_the_one_that_exists(world):
    for session in sessions():
        session.run("./scripts/seed.sh", "bash: ./scripts/seed.sh: No such file or directory", 127)
        session.run("./tools/seed.sh", "done")
    assert titles(world) == ["Run `./tools/seed.sh`, not `./scripts/seed.sh`"]


def requests():
    """How many sessions share each request, apart from their opening questions."""
    sql = """SELECT count(*) FROM friction WHERE kind = 'request' AND finding NOT LIKE '%ticket%'
             GROUP BY cause"""
    return graph.column(sql)


def test_a_repeated_request_is_one_pattern_and_rules_write_no_skill_for_it(world):
    ask_to_deploy()
    assert titles(world) == []
    assert requests() == [3]


@pytest.mark.parametrize(
    "words", ["yes", "continue", "Yes, go ahead", "ok do it", "继续", "続けて"]
)
def test_a_go_ahead_is_not_a_request(world, words):
    ask_to_deploy(wordings=[words] * 4)
    world.ingest()
    assert requests() == []
