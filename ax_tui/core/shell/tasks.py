"""Commands that run whatever a project's manifest or script says."""

from __future__ import annotations

import posixpath

from ax_tui.core.shell.parser import SHELLS, Command

_PACKAGE_RUNNERS = frozenset(("npm", "pnpm", "yarn", "bun", "composer"))
_OWN_VERBS = frozenset(
    """install i ci add remove rm uninstall update up upgrade outdated audit ls list view info why
    init link pack publish version config cache require show x dlx exec""".split()
)
_TASK_RUNNERS = frozenset(
    """make just task rake tox nox poe invoke mage turbo nx lerna moon gradle gradlew mvn mvnw
    pre-commit prek lefthook lint-staged run-s run-p npm-run-all concurrently""".split()
)
_RUNS_TASKS_AFTER = {
    "mise": ("run", "r"),
    "deno": ("task",),
    "cargo": ("xtask", "make"),
    "hatch": ("run",),
    "pdm": ("run",),
    "pixi": ("run",),
}
_INTERPRETERS = SHELLS | {"python", "python3", "node", "ruby", "perl", "php", "tsx", "pwsh"}
_WRAPPERS = frozenset(("uv", "poetry", "pipenv", "bundle", "npx", "bunx", "uvx"))
_JOBS = {
    "lint": ("lint", "clippy", "rubocop", "ruff"),
    "format": ("fmt", "format", "prettier"),
    "types": ("type", "tsc", "mypy", "pyright"),
    "tests": ("test", "spec", "jest"),
    "build": ("build", "compile"),
}
_INSTALLED = ("/usr/", "/bin/", "/opt/", "venv/", "node_modules/", "vendor/", "target/")


def tasks_of(command: Command) -> list[str]:
    """Each is a path such as `bin/ci`, or a runner and a name such as `make check`.

    All of Node's package managers are `npm`. A runner with no name runs its default.
    """
    argv = command.argv
    if argv[0] in _WRAPPERS:
        argv = [word for word in argv[1:] if word not in ("run", "exec") and word[:1] != "-"]
        if not argv:
            return []
    program = argv[0].rpartition("/")[2]
    names = [word for word in argv[1:] if word[:1] != "-" and "=" not in word]
    if program in _PACKAGE_RUNNERS:
        if not names or names[0] in _OWN_VERBS:
            return []
        name = names[1] if names[0] in ("run", "run-script") and names[1:] else names[0]
        runner = program if program == "composer" else "npm"
        is_redirected = argv[1][:1] == "-" and argv[1] not in ("-s", "--silent")
        return [runner if is_redirected else f"{runner} {name}"]
    if program in _TASK_RUNNERS:
        return [f"{program} {name}" for name in names] or [program]
    if names[:1] and names[0] in _RUNS_TASKS_AFTER.get(program, ()):
        return [" ".join([program, *names[1:2]])]
    if program in _INTERPRETERS or program in ("source", "."):
        is_a_file = names and {"-c", "-e", "-m", "-"}.isdisjoint(argv[1:3])
        path = names[0] if is_a_file else ""
    else:
        path = argv[0] if "/" in argv[0] or program.endswith(".sh") else ""
    is_installed = path.startswith(_INSTALLED[:3]) or any(each in path for each in _INSTALLED[3:])
    return [posixpath.normpath(path)] if path and not is_installed else []


def job_of(name: str) -> str:
    """The one job that the name of a task or a program speaks of, if it does."""
    jobs = [job for job, marks in _JOBS.items() if any(mark in name for mark in marks)]
    return jobs[0] if len(jobs) == 1 else ""
