"""`ax project context`, `verify` and `harness`."""

import json
import os

import pytest

from tests.support.transcripts import Claude, Codex, day


def change(repo, name, at, text="changed"):
    (repo / name).parent.mkdir(parents=True, exist_ok=True)
    (repo / name).write_text(text)
    os.utime(repo / name, (at.timestamp(),) * 2)


def checks(world, *more):
    found = world.json("project", "verify", *more)["checks"]
    return [(each["command"], each["folder"], each["status"]) for each in found]


def test_context_gives_what_works_here_and_not_what_has_stopped_working(world, here):
    (here / "pyproject.toml").write_text("[tool.ruff]\n")
    (here / "uv.lock").touch()
    Claude(here, day(-2)).run("make lint")
    Claude(here, day(-1)).run("make lint", "sh: make: command not found", 127)
    world.accept(world.proposed(here), "guidance")
    found = world.json("project", "context")
    assert [each["command"] for each in found["commands"]] == ["uv run pytest"]
    assert (found["stack"][0]["tool"], found["git"]["branch"]) == ("uv", "main")
    assert "AGENTS.md" in found["git"]["changed"]
    assert "uv run pytest" in found["lessons"][0]["text"]
    assert "`pytest` was not found" in [each["label"] for each in found["friction"]]
    assert "`uv run ruff check .`" in world.run("project", "context").out


def test_context_tells_what_failed_and_guesses_no_fix(world, here):
    for number in range(3):
        session = Claude(here, day(number))
        session.run("nl .gitignore", "nl: .gitignore: No such file or directory", 1)
        session.run("nl config/deploy.yml", "1 service: shop")
    world.ingest()
    told = world.run("project", "context").out
    assert ("`nl .gitignore` failed" in told, "deploy.yml" in told) == (True, False)


def test_context_does_not_give_away_a_lesson_on_trial(world, here):
    world.accept(world.proposed(here), "guidance", "--trial")
    assert world.json("project", "context")["lessons"] == []


@pytest.mark.parametrize("view", ["context", "verify"])
def test_outside_a_checkout_it_says_so(world, view):
    assert "not a git checkout" in world.run("project", view).err


def test_verify_takes_checks_from_history_and_the_nearest_manifest(world, here):
    change(here, "web/package.json", day(0), '\ufeff{"scripts": {"test": "x", "lint": "y"}}')
    world.commit(here, "Set up", day(0), ["web/pnpm-lock.yaml"])
    for number in range(2):
        Claude(here, day(number)).edit("cart.py").run("uv run pytest -q tests/test_cart.py")
    world.ingest()
    change(here, "NOTES.md", day(5))
    assert (checks(world), world.json("project", "verify")["verified"]) == ([], None)
    change(here, "cart.py", day(5))
    assert checks(world) == [("uv run pytest -q", "", "not_run")]
    change(here, "web/src/app.ts", day(5))
    assert checks(world)[1:] == [
        ("pnpm run test", "web", "not_run"),
        ("pnpm run lint", "web", "not_run"),
    ]


@pytest.mark.parametrize("client", [Claude, Codex])
def test_verify_sees_the_running_session_and_an_edit_makes_a_pass_stale(world, here, client):
    change(here, "Makefile", day(0), "test: build\n\tpytest\n")
    world.commit(here, "Set up", day(0), ())
    world.git(here, "worktree", "add", "-q", here.parent / "side")
    change(here, "cart.py", day(5))
    client(here, day(4)).run("make test")
    client(here.parent / "side", day(6)).run("make test")
    assert checks(world) == [("make test", "", "not_run")]
    session = client(here, day(6)).run("make test 2>&1 | tail", "FAILED tests/a.py::x\n1 failed")
    assert checks(world) == [("make test", "", "failed")]
    session.run("make test", "3 passed")
    assert world.json("project", "verify")["verified"] is True
    world.commit(here, "Change the cart", day(6.5), ())
    assert (checks(world), checks(world, "--base", "HEAD~1")) == ([], [("make test", "", "passed")])
    change(here, "cart.py", day(7), "again")
    assert checks(world) == [("make test", "", "not_run")]


@pytest.mark.parametrize(
    ("runs", "status"),
    [
        ([("pytest | tail -3", "4 passed")], "passed"),
        ([("pytest tests/ -q", "")], "passed"),
        ([("uv run --frozen pytest -n auto", "")], "passed"),
        ([("pytest > log; echo exit=$?", "exit=1")], "failed"),
        ([("pytest >/dev/null || true", "")], "unclear"),
        ([("pytest -q tests/test_gift.py", "")], "partial"),
        ([("pytest -k rounding", "")], "partial"),
        ([("pytest", "1 failed", 1), ("pytest tests/test_gift.py", "")], "failed"),
        ([("pytest --collect-only", "")], "not_run"),
        ([("git stash && pytest && git stash pop", "")], "not_run"),
    ],
)
def test_only_a_whole_run_that_is_seen_to_pass_has_passed(world, here, runs, status):
    world.commit(here, "Set up", day(0), ["pytest.ini", "requirements.txt"])
    change(here, "cart.py", day(5))
    session = Claude(here, day(6))
    for run in runs:
        session.run(*run)
    assert checks(world) == [("pytest", "", status)]


def test_an_edit_between_a_pass_and_the_reply_makes_it_stale(world, here):
    world.commit(here, "Set up", day(0), ["pytest.ini", "requirements.txt"])
    session = Claude(here, day(6)).run("pytest")
    change(here, "cart.py", session.at)
    session.say("Done.")
    assert checks(world) == [("pytest", "", "not_run")]


@pytest.mark.parametrize(
    ("ran", "learned"),
    [
        ("cargo test rounding", ["cargo test"]),
        ("pytest --lf -q", ["pytest -q"]),
        ("go test ./cart -run Total", ["go test ./..."]),
        ("uv run ruff check cart.py", ["uv run ruff check"]),
        ("mise x shellcheck -- run.sh", []),
        ("pytest --collect-only", []),
        ("npm run test:watch", []),
        ("./deploy-test.sh", []),
    ],
)
def test_a_learned_check_is_a_whole_one_that_ends(world, here, ran, learned):
    file = {"cargo": "cart.rs", "go": "cart.go"}.get(ran.split()[0], "cart.py")
    for number in range(2):
        Claude(here, day(number)).edit(file).run(ran)
    world.ingest()
    change(here, file, day(5))
    assert [command for command, _, _ in checks(world)] == learned


def audited(world, kind="rule"):
    world.ingest()
    return [each for each in world.json("project", "harness")["items"] if each["kind"] == kind]


def did(repo, *steps):
    session = Claude(repo, day(2)).prompt("Go on")
    for step in steps:
        session.edit(step[5:]) if step.startswith("edit ") else session.run(step)
    return session.say("Done.")


BEFORE_A_PR = "Before PR: run `bun run lint && bun test`"
RULES = [
    ("Use `pnpm`, not `npm`.", ["npm ci"], "broken"),
    ("Use `pnpm`, not `npm`.", ["pnpm i", "echo npm"], "followed"),
    ("Use `pnpm`, not `npm`.", ["ls"], "never_relevant"),
    ("Always use pnpm.", ["npm install"], "broken"),
    ("Use `uv run pytest` instead of `pytest`.", ["uv run pytest"], "followed"),
    ("**Never** run `git push --force`.", ["git push origin x --force"], "broken"),
    ("**Never** run `git push --force`.", ["git push --force-with-lease"], "followed"),
    ("Never force-push.", ["git push -f"], "broken"),
    ("Do not pass `--no-verify`.", ["git commit --no-verify"], "broken"),
    ("Don't run `npm test`; use `make test`.", ["make test"], "followed"),
    ("Never commit directly to main.", ["git commit -m x"], "broken"),
    ("Never edit `gen/` by hand.", ["edit gen/api.py"], "broken"),
    ("Never edit `gen/` by hand.", ["edit general.py"], "never_relevant"),
    ("Run `make lint` before committing.", ["make lint", "edit a.py", "git commit"], "broken"),
    ("Run `make lint` before committing.", ["edit a.py", "make lint && git commit"], "followed"),
    ("Run `make lint` before committing.", ["edit NEWS.md", "git commit"], "never_relevant"),
    ("Before committing:\n\n```sh\nmake lint\n```", ["edit a.py", "git commit"], "broken"),
    ("Run `make test` after every change.", ["edit a.py"], "broken"),
    ("Run `make test` after every change.", ["edit a.py", "make test"], "followed"),
    ("- `make docs` builds the site", ["make docs"], "not_checkable"),
    ("Never run `git push` unless I ask.", ["git push"], "not_checkable"),
    ("Don't use `npm` in the scripts folder.", ["npm ci"], "not_checkable"),
    ("Don't use `any` or `var`.", ["ls"], "not_checkable"),
    ("Run `make proto` after changing protobuf definitions.", ["edit a.py"], "not_checkable"),
    ("Always run `uv sync` after pulling.", ["edit a.py"], "not_checkable"),
    (
        "### Frontend\n\nRun `npm test` before committing.",
        ["edit a.py", "git commit"],
        "not_checkable",
    ),
    (
        "Never commit directly to main.",
        ["git checkout -b topic && git commit -am x"],
        "never_relevant",
    ),
    ("Never force push to main.", ["git push"], "never_relevant"),
    ("Never push to main.", ["git push -u origin topic", "git push origin v1.2.0"], "followed"),
    ("Never push to main.", ["git push origin HEAD:main"], "broken"),
    ("Never push to main.", ["git push"], "broken"),
    ("Do not edit generated files, change `api.yaml` instead.", ["edit api.yaml"], "not_checkable"),
    ("Don't run `npm run dev`, just `npm run build`.", ["npm run build"], "never_relevant"),
    ("## Do and Don't\n\n- Use `make test`", ["make test"], "not_checkable"),
    (
        "Run `make test` or `pytest` before committing.",
        ["edit a.py", "pytest", "git commit"],
        "followed",
    ),
    ("Run `npm test` before committing.", ["edit a.py", "npm run test", "git commit"], "followed"),
    (
        "Run `pytest` before committing.",
        ["edit a.py", "uv run --frozen pytest", "git commit"],
        "followed",
    ),
    ("Never modify existing `migrations/` files.", ["edit migrations/2.py"], "not_checkable"),
    ("Never write `console.log` statements.", ["edit a.js"], "not_checkable"),
    ("Always use `uv run pytest` to run tests.", ["uv run pytest", "pytest"], "broken"),
    ("Never use `--no-verify`.", ["git commit -n"], "broken"),
    ("Never use `rm -rf`.", ["rm -fr build"], "broken"),
    (BEFORE_A_PR, ["edit a.ts", "bun run lint", "bun test", "gh pr create"], "followed"),
    (BEFORE_A_PR, ["edit a.ts", "bun run lint", "gh pr create"], "broken"),
    (BEFORE_A_PR, ["edit a.ts", "bun run lint && bun test"], "never_relevant"),
    (BEFORE_A_PR, ["gh pr create", "edit a.ts"], "never_relevant"),
    ("**Before pushing:** run `make lint`.", ["edit a.py", "git push && make lint"], "broken"),
    ("Never commit without running `make lint`.", ["edit a.py", "git commit"], "broken"),
    (
        "Don't forget to run `make lint` before pushing.",
        ["edit a.py", "make lint", "git push"],
        "followed",
    ),
    ("Before pushing, run `make lint` to catch typos.", ["edit a.py", "git push"], "broken"),
    ("Keep functions short.", ["edit a.py"], "not_checkable"),
]


@pytest.mark.parametrize(("rule", "steps", "status"), RULES)
def test_a_rule_is_judged_by_what_sessions_did(world, here, rule, steps, status):
    (here / "CLAUDE.md").write_bytes(f"\ufeff# Shop\n\n{rule}\n".replace("\n", "\r\n").encode())
    session = did(here, *steps)
    found = audited(world)[0]
    assert (found["status"], found["tokens"] > 0) == (status, True)
    assert [each["session"] for each in found["evidence"]] == [session.id] * (
        status in ("broken", "followed")
    )


def test_a_rule_is_broken_only_by_sessions_that_had_it(world, here):
    (here / "CLAUDE.md").write_text("<!-- old\nnote -->\n@docs/rules.md\n")
    change(here, "docs/rules.md", day(0), "\nNever run `make clean`.\n")
    world.commit(here, "Add a rule", day(3), ())
    Claude(here, day(2)).run("make clean")
    Codex(here, day(4)).run("make clean")
    (rule,) = audited(world)
    assert (rule["status"], rule["line"], rule["since"][:10]) == ("not_checkable", 2, "2026-05-07")
    Claude(here, day(4)).run("make clean")
    assert audited(world)[0]["broken_in"] == 1
    assert "docs/rules.md:2" in world.run("project", "harness").out


def test_skills_and_hooks_are_audited(world, here):
    for name in ("used", "idle"):
        change(here, f".claude/skills/{name}/SKILL.md", day(0), "# A skill")
    change(here, ".agents/skills/bare/SKILL.md", day(0), "# No front matter")
    change(here, "guard.sh", day(0))
    commands = {
        "Bash": '"$CLAUDE_PROJECT_DIR"/guard.sh',
        "Edit": "sh ./gone.sh",
        "WebFetch": "true",
    }
    groups = [{"matcher": key, "hooks": [{"command": each}]} for key, each in commands.items()]
    change(here, ".claude/settings.json", day(0), json.dumps({"hooks": {"PreToolUse": groups}}))
    denial = "PreToolUse:Bash hook error: [guard.sh]: no"
    Claude(here).prompt("/used").tool("Bash", {"command": "rm x"}, denial, failed=True)
    expected = ["broken", "followed", "never_relevant"]
    assert [(e["text"], e["status"]) for e in audited(world, "skill")] == list(
        zip(("bare", "used", "idle"), expected, strict=True)
    )
    assert [each["status"] for each in audited(world, "hook")] == expected
