import pytest
from hypothesis import given
from hypothesis import strategies as st

from ax_tui.core.checks import schema
from ax_tui.core.checks.matcher import Step, Watch, can_guard, matches
from tests import fuzz


def shell(line, **facts):
    return Step("shell", line, **facts)


def check(when, mistake):
    made = {"version": 1, "when": when, "mistake": mistake}
    schema.validate(made)
    return made


@pytest.mark.parametrize(
    ("predicate", "yes", "no"),
    [
        ({"tool": ["edit"]}, Step("edit"), Step("read")),
        (
            {"name": "mcp__db__*"},
            Step("mcp", name="mcp__db__query"),
            Step("mcp", name="mcp__web__get"),
        ),
        (
            {"command": {"starts": ["pytest"]}},
            shell("cd a && pytest | tail"),
            shell("grep pytest ."),
        ),
        (
            {"command": {"has": ["--lib"]}},
            shell("cargo test --lib=x"),
            shell("cargo test --library"),
        ),
        (
            {"command": {"starts": ["go"], "lacks": ["-tags"]}},
            shell("go test"),
            shell("go test -tags a"),
        ),
        ({"command": {"starts": ["rake"], "lacks_env": ["CI"]}}, shell("rake"), shell("CI=1 rake")),
        ({"command": {"starts": ["t"], "operands": 2}}, shell("t a b"), shell("t -p x a -- b c")),
        ({"command": {"launcher": "timeout"}}, shell("timeout 5 make"), shell("make timeout")),
        (
            {"command": {"starts": ["npm"], "outside": "web"}},
            shell("npm ci"),
            shell("cd web && npm ci"),
        ),
        ({"command": {"unquoted": "*[?]*"}}, shell("get a?b=1"), shell("get 'a?b=1'")),
        ({"arguments": {"force": "true"}}, Step("mcp", arguments={"force": True}), Step("mcp")),
        (
            {"path": "gen/*.go"},
            Step("edit", paths=["/w/gen/a.go"]),
            Step("edit", paths=["/w/regen/a.go"]),
        ),
        (
            {"branch": ["main", "release/*"]},
            shell("x", branch="release/2"),
            shell("x", branch="work"),
        ),
        ({"prompt": ["ship", "it"]}, Step("prompt", "Ship it"), shell("ship it")),
        ({"outcome": ["failed"]}, shell("x", outcome="failed"), shell("x", outcome="ok")),
        (
            {"error": "run * is busy"},
            shell("x", error="a\nRun 12 is busy"),
            shell("x", error="run 1\n is busy"),
        ),
        ({"any": [{"tool": ["web"]}, {"tool": ["mcp"]}]}, Step("mcp"), Step("edit")),
        ({"not": {"tool": ["web"]}}, Step("mcp"), Step("web")),
    ],
)
def test_each_test_tells_a_match_from_a_near_miss(predicate, yes, no):
    check(predicate, predicate)
    assert matches(predicate, yes)
    assert not matches(predicate, no)


def test_a_commit_without_a_type_check_since_the_last_edit():
    order = {"step": {"command": {"starts": ["mypy"]}}, "since": {"tool": ["edit"]}}
    watch = Watch(check({"command": {"starts": ["git", "commit"]}}, {"without": order}))
    commit, edit = shell("git commit"), Step("edit")
    steps = [commit, edit, commit, shell("mypy"), commit, edit, shell("mypy && git commit")]
    assert [mistake for applies, mistake in map(watch.see, steps) if applies] == [
        False,
        True,
        False,
        False,
    ]


def test_only_what_shows_before_the_call_can_guard():
    when = {"command": {"starts": ["make"]}}
    assert can_guard(check(when, when))
    assert not can_guard(check(when, {"any": [when, {"not": {"outcome": ["ok"]}}]}))


@pytest.mark.parametrize(
    ("changed", "named"),
    [
        ({"version": 2}, "version"),
        ({"extra": 1}, "exactly the keys"),
        ({"when": {}}, "when must be"),
        ({"when": {"tool": ["hammer"]}}, "hammer"),
        ({"when": {"regex": "a"}}, "when.regex"),
        ({"when": {"command": {"starts": "git"}}}, "when.command.starts"),
        ({"when": {"command": {"operands": True}}}, "whole number"),
        ({"when": {"without": {"step": {}, "since": {}}}}, "when.without"),
        ({"mistake": {"without": {"step": {"tool": ["edit"]}}}}, "step and since"),
    ],
)
def test_an_invalid_check_is_refused_by_name(changed, named):
    valid = {"version": 1, "when": {"tool": ["shell"]}, "mistake": {"tool": ["shell"]}}
    with pytest.raises(schema.InvalidCheck, match=named):
        schema.validate(valid | changed)


PIECES = [
    "npm run",
    "git",
    "--no-verify",
    "$(",
    ")",
    "`",
    "'",
    '"',
    "<<E\n",
    "E\n",
    "&&",
    "|",
    "\\",
    "sh -c",
    " ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_the_matcher_answers_for_any_line(line):
    assert all(each in (True, False) for each in fuzz.match(line))
    assert fuzz.match(f"npm run x; {line}")[0]
