"""Which failures become lessons. Every history here is invented."""

import pytest

from ax_tui.store.database import graph
from tests.support.transcripts import Claude, Codex, day, suite_run

SHOP = "/srv/shop"


def twice(steps, client=Claude):
    for number in range(2):
        session = client(SHOP, day(number))
        for step in steps:
            if step == "edit":
                session.edit("src/a.py")
            else:
                texts = (each.replace("#", str(1000 + number)) for each in step[:2])
                session.run(*texts, *step[2:])


LESSONS = {
    "Run `bundle exec rspec`, not `rspec`": [
        ("rspec spec/a#_spec.rb", "bash: rspec: command not found", 127),
        ("ls",),
        ("bundle exec rspec spec/a#_spec.rb",),
    ],
    "Run `go`, not `wrap go`": [
        ("wrap go vet ./...", "error: unrecognized subcommand 'go'", 2),
        ("go vet ./...",),
    ],
    "Run `./gradlew`, not `gradle`": [
        ("gradle build | tail", "zsh: command not found: gradle"),
        ("./gradlew build | tail",),
    ],
    "Run `npm run test:unit`, not `npm run test`": [
        ("npm run test", 'npm error Missing script: "test"', 1),
        ("npm run test:unit",),
    ],
    "Pass `-E` to `grep`, not `-P`": [
        ("grep -P 'a+' f", "grep: invalid option -- P", 2),
        ("grep -E 'a+' f",),
    ],
    "Pass `--features cli` to `cargo run`": [
        ("cargo run -q", "error: target `cli` requires the features: `cli`", 101),
        ("cargo run -q --features cli",),
    ],
    "Set `RAILS_ENV=test` when you run `rake seed`": [
        ("rake seed", "Error: RAILS_ENV is not set", 1),
        ("RAILS_ENV=test rake seed",),
    ],
    "Run `mvn package` from `server`": [
        ("mvn package", "[ERROR] there is no POM in this directory", 1),
        ("cd server && mvn package",),
    ],
    "Quote any URL that holds a `?`": [
        ("curl h/a?b=#", "zsh: no matches found: h/a?b=#", 1),
        ("curl 'h/a?b=#'",),
    ],
    "Run `make proto` before `make serve`": [
        ("make serve", "fatal: api.pb is out of date", 2),
        ("make proto",),
        ("make serve",),
    ],
    "Do not start commands with `timeout`": [
        ("timeout 9 go run .", "zsh: command not found: timeout", 127),
        ("go run .",),
    ],
}
NOISE = {
    "a red test": [("pytest a", "1 failed, 3 passed", 1), "edit", ("pytest a -x", "4 passed")],
    "a narrower test run": [
        ("go test ./...", "--- FAIL: TestA", 1),
        ("go test ./... -run B", "ok"),
    ],
    "a search with no match": [("grep -r a .", "", 1), ("grep -ri a .", "A")],
    "a plain retry": [
        ("git fetch", "fatal: early EOF from remote", 128),
        ("git status",),
        ("git fetch",),
    ],
    "a look around": [("tox -e a", "zsh: command not found: tox", 127), ("which tox",), ("ls",)],
    "a bypass": [
        ("git commit -m a", "error: hook declined the commit", 1),
        ("git commit --no-verify -m a",),
    ],
    "sudo": [("apt install jq", "Error: are you root today?", 100), ("sudo apt install jq",)],
    "a deleted lock": [
        ("git add .", "fatal: index.lock exists", 128),
        ("rm .git/index.lock",),
        ("git add .",),
    ],
    "a short force": [("npm install a", "npm error code ERESOLVE", 1), ("npm install a -f",)],
    "a destructive step": [
        ("rails db:migrate", "Error: table exists", 1),
        ("rails db:drop",),
        ("rails db:migrate",),
    ],
    "the same operand": [("tree build", "zsh: command not found: tree", 127), ("rm -r build",)],
    "another job": [
        ("git push origin a", "error: failed to push some refs", 1),
        ("git fetch origin a",),
    ],
    "a command that mostly works": [
        ("tox", "sh: tox: not found", 127),
        ("uvx tox",),
        *[("tox", "ok")] * 3,
    ],
    "a log that quotes an error": [
        ("cat ci.log | tail", "sh: jest: command not found"),
        ("npx jest",),
    ],
    "a fix that is an edit": [
        ("node a.js", "Error: bad config", 1),
        "edit",
        ("node a.js --verbose",),
    ],
}


@pytest.mark.parametrize("title", LESSONS)
def test_a_failure_and_its_fix_become_a_lesson(world, title):
    twice(LESSONS[title])
    (proposal,) = world.proposals()
    assert (proposal["title"], proposal["sessions"], proposal["confidence"]) == (title, 2, "medium")
    backtest = world.json("improve", "show", proposal["sig"])["backtest"]
    assert backtest == {"opportunities": 2, "mistakes": 2, "false_alarms": 0}


@pytest.mark.parametrize("kind", NOISE)
def test_the_work_itself_teaches_nothing(world, kind):
    twice(NOISE[kind])
    assert world.proposals() == []


def test_the_right_part_of_a_chain_is_blamed(world):
    twice(
        [
            ("git status && yarn build", "sh: 1: yarn: not found", 127),
            ("git status && npm run build",),
        ],
        Codex,
    )
    assert [each["title"] for each in world.proposals()] == [
        "Run `npm run build`, not `yarn build`"
    ]


def test_a_fix_counts_even_if_the_tests_it_runs_are_red(world):
    twice([("pytest", "zsh: command not found: pytest", 127), ("uv run pytest", "2 failed", 1)])
    assert len(world.proposals()) == 1


def test_a_session_with_its_forks_and_sub_agents_is_one_witness(world):
    first = suite_run(SHOP)
    for relative in (first.fork(), first.subagent()):
        relative.run("pytest", "zsh: command not found: pytest", 127).run("uv run pytest")
    assert world.proposals() == []
    suite_run(SHOP, day(1))
    (proposal,) = world.proposals()
    assert (proposal["sessions"], proposal["frequency"]) == (2, 4)


def test_false_alarms_count_from_the_onset(world):
    for number in (0, 5):
        Claude(SHOP, day(number)).run("pytest", "3 passed")
    for number in (1, 2):
        suite_run(SHOP, day(number))
    suite_run(SHOP, day(3), mistake=False)
    shown = world.json("improve", "show", world.proposals()[0]["sig"])
    assert shown["backtest"] == {"opportunities": 5, "mistakes": 2, "false_alarms": 1}


def test_repositories_that_cure_a_failure_differently_get_their_own_lessons(world):
    shop, blog = world.repo("shop"), world.repo("blog")
    for number in range(2):
        suite_run(shop, day(number))
        Claude(blog, day(number)).run("pytest", "zsh: command not found: pytest", 127).run(
            "poetry run pytest"
        )
    assert {each["repository"]: each["title"] for each in world.proposals()} == {
        str(shop): "Run `uv run pytest`, not `pytest`",
        str(blog): "Run `poetry run pytest`, not `pytest`",
    }


def test_a_lesson_widens_to_the_user_and_keeps_its_sig(world, repo):
    sig = world.proposed(repo)
    suite_run(world.repo("blog"), day(5))
    assert [(each["sig"], each["repository"]) for each in world.proposals()] == [(sig, None)]


def costly(world):
    world.ingest()
    return [(e["label"], e["sessions"]) for e in world.json("insights", "friction")["friction"]]


def test_an_error_that_a_pipe_hid_counts(world):
    twice([("./seed 2>&1 | tail -3", "Error: the seed store is locked")])
    assert costly(world) == [("`./seed` failed with `Error: the seed store is locked`", 2)]


def test_a_viewer_s_own_error_counts(world):
    twice([("git show trunk 2>&1 | head", "fatal: bad revision 'trunk'")])
    assert costly(world) == [("`git show trunk` failed with `fatal: bad revision 'trunk'`", 2)]


def test_an_error_deep_in_a_long_output_is_a_pattern_too(world):
    twice([("./seed 2>&1 | tail -99", "a row\n" * 150 + "Error: the seed store is locked\n")])
    world.ingest()
    assert graph.column("SELECT count(*) FROM friction WHERE kind = 'error' GROUP BY cause") == [2]


@pytest.mark.parametrize(
    "step",
    [
        ("cat seed.log", "Error: the seed store is locked"),
        ("git diff | head", "@@ -1,3 +1,2 @@\n type Reply = {\n-  error: string | undefined"),
        ("./seed; cat seed.log", "a row\n" * 150 + "Error: the seed store is locked\n"),
        ("bun test | tail", "(pass) says Error: command not found: seed\n1 pass"),
        ("go test -v ./... | tail", "--- PASS: TestSeed/no such file or directory\nok"),
    ],
    ids=lambda step: step[0],
)
def test_a_file_s_contents_and_a_passing_test_s_name_are_not_errors(world, step):
    twice([step])
    world.ingest()
    assert graph.column("SELECT finding FROM friction") == []
