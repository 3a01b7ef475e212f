from pathlib import Path

import pytest

from ax_tui.core.findings import Change, Draft, Failure
from ax_tui.fixes.writing.homes import entry_at_home
from ax_tui.fixes.writing.outline import Outline
from ax_tui.fixes.writing.own_files import missing_steps
from ax_tui.fixes.writing.right_way import put_right
from ax_tui.fixes.writing.wrong_lines import wrong_lines
from ax_tui.lessons.learning.rules_writer import from_change, from_words


def proven(start, kind, old, new):
    telltale = {} if kind == "start" else None
    failure = Failure("other", "no", "no", tuple(start.split()), telltale=telltale)
    change = Change(kind, tuple(old.split()), tuple(new.split()))
    return from_change([(failure, change)], [failure])


UV = proven("pytest", "start", "pytest", "uv run pytest")


def found(text):
    return [each.right for each in wrong_lines(Outline(text.encode()), UV)]


@pytest.mark.parametrize(
    "text",
    [
        "Run the tests with `{} -q`.",
        "1. Run `{}` before you push.",
        "- Lint: `ruff check`\n- Test: `{}`",
        "| Job | Command |\n|---|---|\n| Test | `{} -x` |",
        "## Commands\n\n- **Test**: `{}`",
        "```sh\n# Runs every test\n{} -q\n```",
        "The shop uses one runner:\n\n```sh\n{} -q\n```",
        "```sh\ncat > a <<EOF\ntext\nEOF\n{} -q\n```",
        "- Run `{} a` and then `{} b`.",
        "```sh\n$ ruff check && CI=1 {} -q | tail\n```",
        "1. Test:\n\n   ```\n   {} \\\n     -q\n   ```",
    ],
)
def test_a_line_that_orders_the_mistake_is_rewritten(text):
    (line,) = (each for each in text.split("\n") if "{}" in each)
    assert found(text.replace("{}", "pytest")) == [line.replace("{}", "uv run pytest")]


@pytest.mark.parametrize(
    "text",
    [
        "Never run `pytest -q`.",
        "Do not\nrun `pytest -q`.",
        "Don't run:\n\n- `pytest -q`",
        "```sh\n# Wrong\npytest -q\n```",
        "Run `make test` instead of `pytest -q`.",
        "Run `uv run pytest` or `pytest -q`.",
        "- `make test` runs `pytest -q`",
        "- Framework: `pytest`",
        "`make test` runs:\n\n```sh\npytest -q\n```",
        "## Never\n\n### Tests\n\n- `pytest -q`",
        "We used to run `pytest -q`.",
        "~~Run `pytest -q`~~",
        "| Old | New |\n|---|---|\n| `pytest -q` | `make test` |",
        "```\npytest == 8.0\npytest   - the runner\n```",
        "- Runner: `pytest 8.1`",
        "```sh\ncat > job.sh <<'EOF'\npytest -q\nEOF\n```",
        "```sh\ndocker run shop sh -c '\n  pytest -q\n'\n```",
        "The runner keeps a folder for `pytest -q`.",
        "```console\n$ make version\npytest 8.0\n```",
        "```python\npytest\n```",
        "---\ndescription: Run `pytest -q`\n---\n\nText",
        "<!-- BEGIN tool -->\n\nRun `pytest -q`.\n\n<!-- END tool -->",
    ],
)
def test_a_line_that_orders_nothing_wrong_is_left(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Inside the container, run `pytest -q`.",
        "```sh\nsource .venv/bin/activate\npytest -q\n```",
        "Run `cd api && pytest`.",
        "From `api/`, run `pytest -q`.",
        "## Docker\n\n### Tests\n\n```sh\npytest -q\n```",
        "```sh\ndocker compose exec web bash\npytest -q\n```",
        "```sh\npushd api\npytest -q\n```",
        "Run `API_TOKEN=x9Kq2mVt8Lr4Zp7wN3bC pytest -q`.",
    ],
)
def test_a_doubtful_line_is_reported_and_not_rewritten(text):
    assert found(text) == [None]


@pytest.mark.parametrize(
    ("draft", "wrong", "right"),
    [
        (proven("python", "start", "python", "python3"), "python a.py", "python3 a.py"),
        (proven("make tst", "start", "make tst", "make check"), "make tst", "make check"),
        (proven("go test", "variable", "", "CGO=1"), "go test ./...", "CGO=1 go test ./..."),
        (proven("git pull", "options", "", "--rebase"), "git pull", "git pull --rebase"),
        (proven("git pull", "options", "", "--rebase"), "git pull --no-rebase", None),
        (from_words("Use `uv`, not `pip`"), "pip install -e .", None),
    ],
)
def test_only_what_the_lesson_proves_is_rewritten(draft, wrong, right):
    assert put_right(wrong, draft) == right


@pytest.mark.parametrize(
    "text",
    [
        "## Tests\n\n* Be quick.\n[* New\n]\n## Style\n\nShort.\n",
        "## Tests\n\nKeep these in:\n\n- a\n[\nNew\n]\n---\n\n## Style\n",
        "## Tools\n\n```\nuv run pytest\n```\n[\n- New\n]\n## Style\n",
        "## Style\n\n+ a\n\n## Never test\n\n+ b\n[\n## Lessons from earlier sessions\n\n+ New\n]",
        "## Lessons from earlier sessions\r\n\r\n- a\r\n[- New\r\n]\r\n## Style\r\n",
    ],
)
def test_a_new_line_goes_where_it_belongs(text):
    head, added, tail = text.replace("]", "[").split("[")
    edit = entry_at_home(Path("AGENTS.md"), (head + tail).encode(), "New", UV)
    assert edit.after.decode() == head + added + tail


def test_a_skill_lacks_steps_only_if_it_shares_one():
    draft = Draft("Ship", "Ship.", "ship", "shipping", ["Run `make docs`", "Run `git push`"])
    assert missing_steps(draft, b"1. Run `git push origin`\n") == [
        (0, "Before this: Run `make docs`.")
    ]
    assert missing_steps(draft, b"1. Run `just ship`\n") == []
