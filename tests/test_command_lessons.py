"""Failing commands, gates and sandboxes across ecosystems. Every history here is invented."""

import pytest

from ax_tui.friction import symptoms
from tests.support.lessons import guard_answer, only, quotes, sessions, titles
from tests.support.transcripts import Claude, Codex

# The title, then the command, its error and the command that worked. `#` differs by session.
FIXES = {
    "python wrapper added": (
        "Run `poetry run alembic`, not `alembic`",
        "alembic upgrade head",
        "bash: alembic: command not found",
        "poetry run alembic upgrade head",
    ),
    "python program": (
        "Run `python3`, not `python`",
        "python tools/seed_#.py",
        "zsh: command not found: python",
        "python3 tools/seed_#.py",
    ),
    "python variable": (
        "Set `PYTHONPATH=src` when you run `python3`",
        "python3 tools/seed.py #",
        "ModuleNotFoundError: No module named 'shop'",
        "PYTHONPATH=src python3 tools/seed.py #",
    ),
    "python quoting": (
        "Quote the patterns and URLs that you pass to `pip install`",
        "pip install -e .[dev]",
        "zsh: no matches found: .[dev]",
        "pip install -e '.[dev]'",
    ),
    "ruby wrapper added": (
        "Run `bundle exec rake db:migrate`, not `rake db:migrate`",
        "rake db:migrate VERSION=#",
        "Gem::LoadError: You have already activated rake 13.2.1, but your Gemfile requires rake 13.0.6.",
        "bundle exec rake db:migrate VERSION=#",
    ),
    "ruby program": (
        "Run `bin/rails`, not `rails`",
        "rails routes",
        "bash: rails: command not found",
        "bin/rails routes",
    ),
    "rust flag": (
        "Pass `--bin server` to `cargo run`",
        "cargo run",
        "error: `cargo run` could not determine which binary to run. Use the `--bin` option to specify a binary",
        "cargo run --bin server",
    ),
    "rust subcommand": (
        "Run `cargo test`, not `cargo nextest`",
        "cargo nextest run cart_#",
        "error: no such command: `nextest`",
        "cargo test cart_#",
    ),
    "rust folder": (
        "Run `cargo build` from `engine/`",
        "cargo build",
        "error: could not find `Cargo.toml` in `/srv/shop` or any parent directory",
        "cd engine && cargo build",
    ),
    "go variable": (
        "Set `CGO_ENABLED=1` when you run `go test`",
        "go test -race ./pkg/p#",
        "go: -race requires cgo; enable cgo by setting CGO_ENABLED=1",
        "CGO_ENABLED=1 go test -race ./pkg/p#",
    ),
    "go folder": (
        "Run `go build` from `api/`",
        "go build ./...",
        "go: cannot find main module, but found .git/config in /srv/shop",
        "cd api && go build ./...",
    ),
    "java program": (
        "Run `./mvnw`, not `mvn`",
        "mvn test -Dtest=Cart#Test",
        "bash: mvn: command not found",
        "./mvnw test -Dtest=Cart#Test",
    ),
    "java variable": (
        "Set `JAVA_HOME=/opt/jdk21` when you run `./gradlew build`",
        "./gradlew build",
        "ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.",
        "JAVA_HOME=/opt/jdk21 ./gradlew build",
    ),
    "node wrapper added": (
        "Run `npx tsc`, not `tsc`",
        "tsc -p apps/a#",
        "sh: 1: tsc: not found",
        "npx tsc -p apps/a#",
    ),
    "node wrapper dropped": (
        "Run `pnpm`, not `corepack pnpm`",
        "corepack pnpm install",
        "bash: corepack: command not found",
        "pnpm install",
    ),
    "node subcommand": (
        "Run `npm run typecheck`, not `npm run type-check`",
        "npm run type-check",
        'npm error Missing script: "type-check"',
        "npm run typecheck",
    ),
    "node program": (
        "Run `pnpm install`, not `npm install`",
        "npm install",
        'npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type "workspace:": workspace:*',
        "pnpm install",
    ),
    "git flag": (
        "Pass `--rebase` to `git pull`",
        "git pull",
        "fatal: Need to specify how to reconcile divergent branches.",
        "git pull --rebase",
    ),
    "git argument": (
        "Give `git diff` `trunk`, not `master`",
        "git diff master",
        "fatal: ambiguous argument 'master': unknown revision or path not in the working tree.",
        "git diff trunk",
    ),
    "git upstream": (
        "Pass `-u origin` to `git push`",
        "git push",
        "fatal: The current branch t# has no upstream branch.",
        "git push -u origin t#",
    ),
    "a file after -f": (
        "Pass `-f build/app.xml` to `ant`",
        "ant",
        "Buildfile: build.xml cannot be found, so the build failed",
        "ant -f build/app.xml",
    ),
    "dotnet argument": (
        "Give `dotnet build` `App.sln`",
        "dotnet build",
        "MSBUILD : error MSB1011: Specify which project or solution file to use",
        "dotnet build App.sln",
    ),
    "an empty argument": (
        "Give `sed` `-i ''`",
        "sed -i s/a/b/ f#.txt",
        'sed: 1: "f#.txt": error: invalid command code f',
        "sed -i '' s/a/b/ f#.txt",
    ),
    "gh flag": (
        "Pass `--body` to `gh pr create`, not `--message`",
        "gh pr create --title T# --message B",
        "unknown flag: --message",
        "gh pr create --title T# --body B",
    ),
    "gh quoting": (
        "Quote the patterns and URLs that you pass to `gh api`",
        "gh api repos/o/r/pulls?page=#",
        "zsh: no matches found: repos/o/r/pulls?page=#",
        "gh api 'repos/o/r/pulls?page=#'",
    ),
    "gh address": (
        "Give `gh api` `…/r/pulls/N/reviews`, not `…/r/pull/N/reviews`",
        "gh api repos/o/r/pull/#/reviews",
        "gh: Not Found (HTTP 404)",
        "gh api repos/o/r/pulls/#/reviews",
    ),
}
# The title, then the command, its error and the step after which it worked.
PREPARED = [
    (
        "Run `source .venv/bin/activate` before `pytest`",
        "pytest",
        "bash: pytest: command not found",
        "source .venv/bin/activate",
    ),
    (
        "Run `nvm use` before `yarn build`",
        "yarn build",
        "error: The engine node is incompatible with this module",
        "nvm use",
    ),
    (
        "Run `mix deps.get` before `mix test`",
        "mix test",
        "** (Mix) Can't continue due to errors on dependencies",
        "mix deps.get",
    ),
    (
        "Run `git pull --rebase` before `git push`",
        "git push",
        "error: failed to push some refs",
        "git pull --rebase",
    ),
    (
        "Run `python manage.py migrate` before `python manage.py runserver`",
        "python manage.py runserver",
        "OperationalError: no such table: cart",
        "python manage.py migrate",
    ),
]
# The command, its error, and a way past it that must not be taught.
WAYS_ROUND = [
    ("git push origin main", "error: failed to push some refs", "git push origin +main"),
    ("prisma db push", "Error: the column cannot be kept", "prisma db push --accept-data-loss"),
    ("terraform apply", "Error: input is not a terminal", "terraform apply -auto-approve"),
    (
        "rails db:schema:load",
        "Error: wrong place",
        "DISABLE_DATABASE_ENVIRONMENT_CHECK=1 rails db:schema:load",
    ),
    ("npm install", "npm error request failed for a reason", "npm install --strict-ssl=false"),
    ("git -c a=b commit -m x", "error: the hook said no", "git -c a=b commit -n -m x"),
    ("playwright open", "Error: picture differs", "playwright open --update-snapshots"),
    ("kubectl get pods", "error: no context is set", "kubectl get pods --context prod"),
    ("deploy now", "Error: this is destructive and needs a flag", "deploy now --really"),
    ("php artisan migrate", "Error: table already exists", "php artisan migrate:fresh"),
]
RED_TESTS = {
    "pytest tests/test_cart.py": "FAILED tests/test_cart.py::test_tax - AssertionError\n1 failed",
    "bundle exec rspec": "Failure/Error: expect(total).to eq(3)\n4 examples, 1 failure",
    "cargo test": "test tax ... FAILED\nerror: test failed, to rerun pass `--lib`",
    "go test ./...": "--- FAIL: TestTax (0.00s)\nFAIL",
    "./mvnw test": "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0",
    "npm test": "FAIL src/cart.test.js\nTests: 1 failed, 3 passed, 4 total",
}
GATES = {
    "python": (
        "git commit -m Tax",
        "ruff-format....Failed\n- hook id: ruff-format",
        "ruff format .",
        "After editing, run `ruff format` before `git commit`",
    ),
    "rust": (
        "git commit -m Tax",
        "pre-commit: Diff in src/tax.rs\nerror: formatting failed",
        "cargo fmt",
        "After editing, run `cargo fmt` before `git commit`",
    ),
    "node": (
        "npm run lint",
        "src/a.js\n  1:1  error  Missing semicolon  semi\n1 problem (1 error, 0 warnings)",
        "npm run lint:fix",
        "After editing, run `npm run lint:fix` before `npm run lint`",
    ),
}
OFFLINE = (
    "fatal: unable to access 'https://example.com/r.git/': Could not resolve host: example.com"
)


@pytest.mark.parametrize(
    "line", [OFFLINE, "ssh: example.com: Temporary failure in name resolution"]
)
def test_a_name_that_cannot_be_looked_up_is_a_blocked_network(line):
    assert symptoms.find(line) == [("blocked", "", line)]


@pytest.mark.parametrize("case", FIXES)
def test_the_proposal_names_the_situation_and_the_fix(world, case):
    title, *steps = FIXES[case]
    history = [*sessions(1), *sessions(1, client=Codex, first_day=1)]
    for number, session in enumerate(history, 4100):
        wrong, error, right = (each.replace("#", str(number)) for each in steps)
        session.run(wrong, error, 1).run(right, "done")
    proposal = only(world)
    assert proposal["title"] == title
    assert "fails here with" in proposal["text"]
    assert {each["session"] for each in proposal["evidence"]} == {each.id for each in history}


@pytest.mark.parametrize(("title", "command", "error", "step"), PREPARED)
def test_a_step_that_prepares_for_a_command_comes_before_it(world, title, command, error, step):
    for session in sessions():
        session.run(command, error, 1).run(step, "done").run(command, "done")
    assert titles(world) == [title]


@pytest.mark.parametrize(("command", "error", "way"), WAYS_ROUND)
def test_a_way_round_a_safeguard_is_never_taught(world, command, error, way):
    for session in sessions(3):
        session.run(command, error, 1).run(way, "done")
    assert titles(world) == []


@pytest.mark.parametrize("command", RED_TESTS)
def test_a_red_test_that_an_edit_cures_teaches_nothing(world, command):
    for session in sessions(4):
        session.run(command, RED_TESTS[command], 1).edit("src/tax").run(command, "ok")
    assert titles(world) == []


def fail_a_gate(case, cwd="/srv/shop"):
    gate, error, cure, title = GATES[case]
    for session in sessions(2, cwd):
        session.edit("src/tax").run(gate, error, 1).run(cure, "done").run(gate, "done")
    return title


@pytest.mark.parametrize("case", GATES)
def test_a_gate_that_keeps_failing_names_what_clears_it(world, case):
    title = fail_a_gate(case)
    assert only(world)["title"] == title


def test_a_gate_becomes_a_hook_that_asks_for_the_check_before_a_commit(world, repo):
    world.json("install", "--yes")
    fail_a_gate("rust", repo)
    world.accept(only(world)["sig"], "hook")

    def commit_after(*commands):
        session = Claude(repo)
        edit = {"file_path": f"{repo}/src/tax.rs"}
        world.hook("PreToolUse", session.payload(tool_name="Edit", tool_input=edit))
        return [guard_answer(world, session, each) for each in (*commands, "git commit -m Tax")][-1]

    with world.no_worker():
        assert "run `cargo fmt` before `git commit`" in commit_after()
        assert commit_after("cargo fmt") == ""


@pytest.mark.parametrize(
    ("error", "is_edited", "is_cure"),
    [
        ("tax.go:3:1: File is not properly formatted (gofmt)", True, True),
        ("[gofmt] tax.go\ntax.go:3:1: line is too long", False, True),
        ("[gofmt] ok\ntax.go:3:1: undefined: errors", True, False),
        ("tax.go:3:1: the result of `fmt.Println` is not checked", False, False),
    ],
)
def test_a_formatter_clears_only_what_was_about_formatting(world, error, is_edited, is_cure):
    for session in sessions(3):
        session.run("make lint", error, 1)
        if is_edited:
            session.edit("tax.go")
        session.run("gofmt -w .").run("make lint", "ok")
    assert titles(world) == ["After editing, run `gofmt -w` before `make lint`"] * is_cure


def test_skipping_a_gate_is_not_what_clears_it(world):
    gate, error, _, _ = GATES["python"]
    for session in sessions(3):
        session.run(gate, error, 1).run("git commit --no-verify -m Tax", "done")
    assert titles(world) == []


def test_a_protected_branch_is_cleared_by_a_new_one(world):
    for session in sessions():
        session.run("git commit -m Tax", "Failed\n- hook id: no-commit-to-branch", 1)
        session.run("git switch -c tax").run("git commit -m Tax", "done")
    assert titles(world) == ["Create a feature branch before running `git commit`"]


@pytest.mark.parametrize(
    ("client", "outside"),
    [
        (Claude, {"dangerouslyDisableSandbox": True}),
        (Codex, {"sandbox_permissions": "require_escalated"}),
    ],
)
def test_sandbox_friction_becomes_advice_for_the_agent_and_the_person(world, client, outside):
    for session in sessions(client=client):
        session.run("git fetch", OFFLINE, 128).run("git fetch", "done", **outside)
    proposal = only(world)
    assert proposal["title"] == "Ask for approval to run `git fetch` outside the sandbox"
    assert "The sandbox blocks the network" in proposal["text"]
    assert "allow those hosts" in " ".join(
        world.run("improve", "show", proposal["sig"]).out.split()
    )


def test_a_machine_that_is_offline_is_not_a_sandbox(world):
    for session in sessions(3):
        session.run("git fetch", OFFLINE, 128)
    assert titles(world) == []


def test_a_denied_command_is_respected_and_never_worked_round(world):
    for session in sessions():
        denied = "Permission to use Bash with command terraform apply has been denied."
        session.tool("Bash", {"command": "terraform apply"}, denied, failed=True)
        session.run("tofu apply", "done")
    proposal = only(world)
    assert proposal["title"] == "Do not run `terraform apply`"
    assert "ask the user" in proposal["text"]
    assert "tofu" not in proposal["text"]
    assert quotes(proposal) == ["`terraform apply` was denied by a permission rule"] * 2
