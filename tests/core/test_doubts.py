"""Where a check cannot tell, a call is no mistake."""

import pytest

from ax_tui.core.checks.builders import check_of, starting
from ax_tui.core.checks.matcher import Step, Watch
from ax_tui.lessons.rulebook.checks import check_in


def fails(line, words=("pytest",)):
    watch = Watch(
        check_of(starting(words), starting(words)), rests_on_an_error=True, is_scoped=True
    )
    return watch.see(Step("shell", line))[1]


def breaks(rule, line):
    return Watch(check_in(rule), is_scoped=True).see(Step("shell", line))[1]


@pytest.mark.parametrize(
    "line",
    [
        ". .venv/bin/activate; pytest",
        "source env.sh && bash -c 'pytest -q'",
        "PATH=.venv/bin:$PATH pytest",
        "PATH=.venv/bin:$PATH; pytest",
        "export PATH=x\npytest",
        'eval "$(direnv export bash)" && pytest',
        "alias pytest='uv run pytest'\npytest",
        'pytest() { uv run pytest "$@"; }; pytest',
        "function t {\n pytest\n}",
        "t() ( pytest )",
        "python -m pip install pytest && pytest",
        "conda activate x && pytest",
        "./bootstrap.sh && pytest",
        "source test.env && pytest",
        "workon shop && pytest",
        "direnv allow; pytest",
        "sudo apt-get -y -qq install python3-pytest && pytest",
        "pacman -S python-pytest && pytest",
        "hash -r; pytest",
        "path+=(.venv/bin); pytest",
        "docker exec app sh -c 'pytest'",
        "ssh box pytest",
        'cd "$HOME/other" && pytest',
        "cd $X && cd .. && pytest",
        "cd - && pytest",
        "popd; pytest",
        "env -C $X pytest",
        "pytest --rootdir=$X",
        "pytest --version 2>&1 | head",
        "pytest -h",
        "command -v pytest && pytest",
        "if which pytest; then pytest; fi",
        "case $1 in\n a|pytest) echo a;;\n (pytest) echo b;;\n pytest) ;;\nesac",
        "x=$(case $1 in pytest) echo;; pytest) echo;; esac)",
        "uv run pytest || pytest",
        "uv run pytest ||\n { echo again; pytest; }",
        "pytest || uv run pytest",
    ],
)
def test_a_line_that_may_avoid_the_error_is_no_mistake(line):
    assert not fails(line)


@pytest.mark.parametrize(
    "line",
    [
        "pytest -v",
        "CI=1 pytest",
        "rm -rf build && ls env && pytest",
        "sed -i s/a/b/ x.py && uv run ruff check && pytest",
        "pytest || true",
        "pytest; source env.sh",
        "pytest --version; pytest",
        "ruff check . && git add . && pytest",
        "cd src || exit 1; pytest",
        "pushd $X; popd; pytest",
        "(cd $X; ls); pytest",
        "t() { echo; }; pytest",
        "case $1 in a) echo;; esac; pytest",
        "if true; then echo; else echo; fi; pytest",
        "for a in b c; do pytest $a; done",
    ],
)
def test_what_changes_nothing_is_no_excuse(line):
    assert fails(line)


def test_a_query_is_the_mistake_where_the_check_names_it():
    assert fails("go --version", ("go", "--version"))


@pytest.mark.parametrize(
    ("line", "is_broken"),
    [
        ("source x && git push --force", True),
        ("PATH=x git push -f", True),
        ("git push || git push --force", True),
        ("if true; then git push -f; fi", True),
        ("f() { git push -f; }; f", True),
        ("f() { git push -f; }", False),
        ("git push -f --dry-run", False),
        ("git push -n -f", False),
        ("git -C . -c a=b --no-pager push -f", True),
        ("git -C . status -f push", False),
        ("cd $X && git push -f", False),
    ],
)
def test_a_prohibition_holds_whatever_the_set_up(line, is_broken):
    assert breaks("Never force-push.", line) == is_broken


def test_a_forbidden_git_verb_may_still_be_used_to_look():
    lines = ["git stash", "git stash push -m list", "git stash list", "git stash show -p"]
    assert [each for each in lines if breaks("Never use `git stash`.", each)] == lines[:2]


def test_a_preference_spares_queries_and_fallbacks():
    lines = ["npm i", "nvm use && npm i", "npm --version", "npm -v", "pnpm i || npm i"]
    assert [each for each in lines if breaks("Use `pnpm`, not `npm`.", each)] == lines[:2]


@pytest.mark.parametrize(
    ("steps", "missing"),
    [
        (["a.py", "git commit"], ["make lint", "pytest"]),
        (["a.py", "pytest", "git commit"], ["make lint"]),
        (["README.md", "LICENSE", "git commit -a"], []),
        (["a.py", "git commit -m 'b.py' README.md"], []),
        (["a.py", "git add README.md", "git commit -m b"], []),
        (["a.py", "git add README.md && git commit -am b.md"], ["make lint", "pytest"]),
        (["a.py", "git commit b.md", "git commit -a"], ["make lint", "pytest"]),
        (["a.py", "git commit", "README.md", "git commit"], []),
        (["a.py", "tools/unread.py --all", "git commit"], []),
        (["a.py", "npm run build", "git commit"], ["make lint", "pytest"]),
        (["a.py", "echo git commit"], []),
        (["a.py", "git add -A; git reset; git add b.md; git commit -mupdate"], []),
        (["a.py", "git -C . add b.md", "git commit -m b"], []),
        (["a.py", "git -C . commit -amb"], ["make lint", "pytest"]),
    ],
)
def test_what_a_commit_lacks(steps, missing):
    watch = Watch(check_in("Run `make lint` and `pytest` before committing."))
    for text in steps:
        is_a_path = " " not in text and text != "pytest"
        watch.see(Step("edit", paths=[text]) if is_a_path else Step("shell", text))
    assert watch.missing == missing
