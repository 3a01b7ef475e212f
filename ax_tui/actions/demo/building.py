"""Make the demo in a folder, by living through its history with the real pipeline."""

import contextlib
import os
import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from ax_tui.actions.accept import accept, plan_accept
from ax_tui.actions.demo.plot import GUIDANCE, HABITS, RELEASE_REQUEST, TASKS, WORDING_COMPLAINTS
from ax_tui.actions.demo.reflecting import reflect_by_script
from ax_tui.actions.demo.writing import CodexSession, Session
from ax_tui.core import clock, paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.clock import DAY
from ax_tui.core.errors import AxError
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.history.queries.scope import scope_at
from ax_tui.loop.catch_up import catch_up
from ax_tui.store import backing_up, database

PROJECT = "seed-shop"
SESSIONS_BEFORE = 30
SESSIONS_AFTER = 40
DAYS_BEFORE = 60
DAYS_AFTER = 33
_NAMES_A_PLACE = ("AX_", "GIT_", "XDG_", *(f"{client.upper()}_" for client in CLIENTS))


@contextlib.contextmanager
def inside(home: Path) -> Iterator[Path]:
    """Until it ends, this process and its children know of no other home. Yields the project."""
    outside = dict(os.environ)
    project = home / PROJECT
    for folder in (project, home / ".claude", home / ".codex"):
        folder.mkdir(parents=True, exist_ok=True)
    for name in outside.keys() - {"AX_NOW"}:
        if name.startswith(_NAMES_A_PLACE):
            del os.environ[name]
    os.environ.update(HOME=str(home), AX_HOME=str(home / "ax"), GIT_CONFIG_NOSYSTEM="1")
    try:
        with contextlib.chdir(project):
            backing_up.close_store()
            database.open_store()
            yield project
    finally:
        backing_up.close_store()
        os.environ.clear()
        os.environ.update(outside)


def build(project: Path) -> None:
    """Call it `inside` the demo's home."""
    paths.demo_mark().touch()
    chance, accepted_at = random.Random(7), clock.now() - DAYS_AFTER * DAY
    _start_project(project, accepted_at - (DAYS_BEFORE + 1) * DAY)
    for number in range(SESSIONS_BEFORE):
        at = accepted_at - DAYS_BEFORE * DAY * (1 - number / SESSIONS_BEFORE)
        _work(project, number, at, chance, is_after=False)
    with _on(accepted_at):
        catch_up()
        for habit in (habit for habit in HABITS if habit.after is not None):
            name = habit.wrong.split()[0]
            accept(
                plan_accept(
                    next(
                        proposal
                        for proposal in list_proposals()
                        if f"`{name}" in proposal.draft.title
                    ),
                    "guidance",
                    "project",
                )
            )
    for number in range(SESSIONS_AFTER):
        at = accepted_at + (DAYS_AFTER - 1) * DAY * (number + 1) / SESSIONS_AFTER
        _work(project, SESSIONS_BEFORE + number, at, chance, is_after=True)
    catch_up()
    reflect_by_script(scope_at(str(project)))


@contextlib.contextmanager
def _on(at: float) -> Iterator[None]:
    now = os.environ.pop("AX_NOW", None)
    os.environ["AX_NOW"] = datetime.fromtimestamp(at, UTC).isoformat()
    try:
        yield
    finally:
        del os.environ["AX_NOW"]
        os.environ.update({"AX_NOW": now} if now else {})


def _start_project(project: Path, at: float) -> None:
    files = {path: "" for _, path, _ in TASKS} | {"AGENTS.md": GUIDANCE, "uv.lock": ""}
    for path, text in (files | {"pyproject.toml": "[tool.pytest.ini_options]\n"}).items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text(text)
    _git(project, at, "init", "-qb", "main")
    _git(project, at, "add", "-A")
    _git(project, at, "commit", "-qm", "Open the shop")


def _git(project: Path, at: float, *arguments: str) -> str:
    who = {"NAME": "Demo", "EMAIL": "demo@example.com", "DATE": f"{at:.0f} +0000"}
    identity = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()
    }
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=project,
            env=os.environ | identity,
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise AxError(
            "The demo needs git to make its project. Install git, and try again."
        ) from error
    return done.stdout.decode()


def _work(project: Path, number: int, at: float, chance: random.Random, is_after: bool) -> None:
    request, path, subject = TASKS[number % len(TASKS)]
    kind = CodexSession if number % 4 == 2 else Session
    session = kind(project.parent, project, at + chance.randint(0, 20_000), chance).prompt(request)
    session.say(f"I'll start with `{path}`.").run(f"rg -n {Path(path).stem} shop web", f"{path}:12")
    if number % 5 == 4:
        session.delegate(
            f"Find what depends on {path}",
            f"rg -l {Path(path).stem}",
            "Only `shop/checkout.py` does.",
        )
    session.edit(path)
    if number % 6 == 1:
        failure = f"FAILED tests/test_{Path(path).stem}.py::test_totals - assert 1199 == 1200\n1 failed, 47 passed"
        session.run("uv run pytest -q", failure, 1).say(
            "One test rounds differently. Fixing that."
        ).edit(path)
    for habit in HABITS:
        marks = (habit.after if is_after else None) or habit.before
        mark = marks[number % len(marks)]
        if mark == "x":
            session.run(habit.wrong, habit.error, 127 if "not found" in habit.error else 1)
        if mark != " ":
            session.run(habit.right, habit.output)
    with (project / path).open("a") as file:
        file.write(f"{'//' if path.endswith('.ts') else '#'} {subject}\n")
    report = _git(project, session.at + 3, "commit", "-m", subject, path)
    session.run(f'git commit -m "{subject}" {path}', report).say(
        f"Done: {subject.partition(': ')[2]}. The checks pass."
    )
    _follow_up(session, number)
    session.save()


def _follow_up(session: Session, number: int) -> None:
    if number % 11 == 3:
        session.prompt(RELEASE_REQUEST).run("uv version --bump patch", "1.4.2").edit("CHANGELOG.md")
        session.run("uv build", "Built the wheel").run("git tag -a v1.4.2 -m Release").say(
            "Tagged."
        )
    if number % 13 == 2:
        session.prompt(WORDING_COMPLAINTS[number % len(WORDING_COMPLAINTS)]).edit("web/seed.ts")
        session.say("It says variety now.")
    if number % 23 == 20:
        session.prompt("No, never store prices as floats").edit("shop/basket.py").run(
            "uv run pytest -q", "48 passed"
        )
        session.say("They are whole cents now.")
