import pytest
from hypothesis import given
from hypothesis import strategies as st

from ax_tui.core.shell.parser import parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -q", [["pytest", "-q"]]),
        ('echo "pytest"', [["echo", "pytest"]]),
        ("a && b || c; d | e & f", [["a"], ["b"], ["c"], ["d"], ["e"], ["f"]]),
        ("make 2>&1 >out.log < in | tail -5", [["make"], ["tail", "-5"]]),
        ("bash -lc 'cd x && make all'", [["make", "all"]]),
        ("/bin/zsh -o pipefail -c \"sh -c 'go vet'\"", [["go", "vet"]]),
        ("bash script.sh -c x", [["bash", "script.sh", "-c", "x"]]),
        ("A=1 B='x y' env -u C timeout -s 9 30 nice -n 5 go test", [["go", "test"]]),
        ("command -v pytest", [["command", "-v", "pytest"]]),
        ("cat <<'EOF' > f\npytest\nEOF\nls", [["cat"], ["ls"]]),
        (
            "echo $(date +%s) `whoami`",
            [["date", "+%s"], ["whoami"], ["echo", "$(date +%s)", "`whoami`"]],
        ),
        ("echo '$(pytest)' $((1 + 2))", [["echo", "$(pytest)", "$((1 + 2))"]]),
        ("for f in a b; do wc $f; done", [["wc", "$f"]]),
        ("if ! make; then exit 1; fi", [["make"], ["exit", "1"]]),
        ("ls # then; pytest", [["ls"]]),
        ("go \\\n  build a\\ b", [["go", "build", "a b"]]),
        ("diff <(sort a) b", [["sort", "a"], ["diff", "b"]]),
        ("files=(a b); ls", [["ls"]]),
        ("echo 'unclosed", [["echo", "unclosed"]]),
    ],
)
def test_finds_the_commands_that_run(line, expected):
    assert [command.argv for command in parse(line)] == expected


def test_a_heredoc_inside_a_commit_message_is_not_run():
    line = "git commit -m \"$(cat <<'EOF'\nDon't (ever) run\npytest\nEOF\n)\" && git push"
    assert [command.argv[:2] for command in parse(line)] == [
        ["cat"],
        ["git", "commit"],
        ["git", "push"],
    ]


def test_follows_cd_and_variables():
    inner, outer = parse("export CI=1; cd web; (cd ui && DEBUG=2 npm test); make")
    assert (inner.folder, inner.env) == ("web/ui", {"CI": "1", "DEBUG": "2"})
    assert (outer.folder, outer.env) == ("web", {"CI": "1"})


def test_deep_nesting_ends_quietly():
    assert len(parse("$(" * 5000 + "ls")) < 50


@given(st.text(alphabet=" \n\t\\'\"`$(){}<>|&;#=-ac2\x0b\u00a0", max_size=60))
def test_any_text_parses_into_whole_commands(line):
    assert all(c.argv and len(c.argv) == len(c.typed) for c in parse(line))
