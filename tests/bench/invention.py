"""A seeded history of any size, in which no two sessions are alike.

Its proportions follow public histories: about 250 kB a session, 5 kB a call, half of the calls
in the shell, and two sessions in three from Claude Code.
"""

import math
from itertools import count

from tests.bench.histories import new_repository
from tests.bench.words import Words
from tests.bench.writers import ClaudeWriter, CodexWriter
from tests.support.transcripts import day, restart_ids

DAYS = 180
# Each is a test command, a launcher for the project's own tools, and the ending of its files.
_STACKS = [
    ("uv run pytest", "uv run", "py"),
    ("pnpm test", "pnpm exec", "ts"),
    ("bundle exec rspec", "bundle exec", "rb"),
]
_REQUESTS = "refactor rename move remove add fix explain review".split()


class _Project:
    def __init__(self, home, words, number):
        self.words, self.chance = words, words.chance
        self.folder = new_repository(home, f"{words.coin(3)}{number}")
        self.test, self.launcher, self.ending = _STACKS[number % len(_STACKS)]
        self._tools, self._files = [], []

    def _old_or_new(self, known, novelty, make):
        """What has been used often is the likeliest to be used again, and new ones never stop coming."""
        is_new = not known or self.chance.random() < novelty
        known.append(make() if is_new else self.chance.choice(known))
        return known[-1]

    def tool(self):
        return self._old_or_new(self._tools, 0.2, lambda: self.words.coin(4))

    def file(self):
        def make():
            return f"src/{self.words.word()}/{self.words.coin(3)}.{self.ending}"

        return self._old_or_new(self._files, 0.3, make)


def invent(home, megabytes, seed=0):
    restart_ids()
    words, wanted, size = Words(seed), megabytes * 1e6, 0
    projects = [_Project(home, words, n) for n in range(3 + math.isqrt(megabytes // 10))]
    weights = [1 / rank for rank in range(1, len(projects) + 1)]
    for number in count():
        if size >= wanted:
            return
        (project,) = words.chance.choices(projects, weights)
        writer = ClaudeWriter if number % 3 else CodexWriter
        session = writer(home, project.folder, day(DAYS * (size / wanted - 1)))
        for _ in range(min(200, math.ceil(words.chance.lognormvariate(1.1, 1.1)))):
            _round(session, project, words)
        size += session.save()
        words.drift()


def _round(session, project, words):
    chance = words.chance
    if chance.random() < 0.02:
        session.prompt(f"No, never edit the {words.coin(3)} {words.word()} files")
    else:
        request = words.prose(chance.lognormvariate(3, 0.9))
        session.prompt(f"{chance.choice(_REQUESTS)} the {request}")
    for act in chance.choices(list(_ACTS), list(_ACTS.values()), k=chance.randint(1, 16)):
        if chance.random() < 0.4:
            session.think(words.prose(chance.lognormvariate(4.9, 0.8)))
        if chance.random() < 0.25:
            session.say(words.prose(chance.lognormvariate(3.2, 0.7)))
        act(session, project, words)
    session.say(words.prose(chance.lognormvariate(4.5, 0.7)))


def _output(words):
    return words.code(min(6_000, words.chance.lognormvariate(5, 1.1)))


def _read(session, project, words):
    session.read(project.file(), _output(words))


def _edit(session, project, words):
    session.change(project.file(), words.code(30), words.code(words.chance.lognormvariate(4, 1)))


def _look(session, project, words):
    lines = (
        f'rg -n "{words.prose(2)}" src/{words.word()} | head -{words.chance.randint(5, 99)}',
        f"cd {project.folder} && git diff {project.file()} && git status --short",
        f"ls src/{words.word()} 2>/dev/null; wc -l {project.file()}",
    )
    session.run(words.chance.choice(lines), _output(words))


def _test(session, project, words):
    line = f"{project.test} {project.file()} -k {words.coin(3)} 2>&1"
    if words.chance.random() < 0.2:
        failure = f"FAILED {project.file()}::{words.coin(4)} - AssertionError: {words.prose(6)}"
        session.run(line, f"{_output(words)}\n{failure}", 1)
        _edit(session, project, words)
    session.run(line, f"{words.code(40)}\n{words.chance.randint(1, 900)} passed")


def _commit(session, project, words):
    subject, sha = words.prose(7), words.chance.randbytes(4).hex()[:7]
    line = f'git add {project.file()} && git commit -m "{subject}"'
    session.run(line, f"[main {sha}] {subject}\n 1 file changed")


def _run_a_tool(session, project, words):
    tool = project.tool()
    line = f"{tool} {words.coin(2)} {project.file()}"
    if words.chance.random() < 0.3:
        session.run(line, f"zsh: command not found: {tool}", 127)
    session.run(f"{project.launcher} {line}", _output(words))


def _run_a_script(session, project, words):
    script = words.code(words.chance.lognormvariate(4.8, 0.8))
    session.run(f"python3 - <<'EOF'\n{script}\nEOF", _output(words))


def _miss_a_file(session, project, words):
    name = f"docs/{words.coin(4)}.md"
    session.run(f"cat {name}", f"cat: {name}: No such file or directory", 1)


_ACTS = {
    _read: 28,
    _edit: 20,
    _look: 26,
    _run_a_script: 6,
    _test: 11,
    _commit: 4,
    _run_a_tool: 4,
    _miss_a_file: 1,
}
