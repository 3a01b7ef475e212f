"""Tools that are called wrongly, and work that the person keeps asking for."""

import pytest

from tests.support.lessons import INTERRUPTED, SHOP, only, sessions, titles, written
from tests.support.transcripts import Claude, day

MISUSES = {
    "Pass `path` to `Grep`, not `folder`": (
        (
            "Grep",
            {"pattern": "tax", "folder": "src"},
            "InputValidationError: An unexpected parameter `folder` was provided, use `path`",
        ),
        ("Grep", {"pattern": "tax", "path": "src"}),
    ),
    "Call `Read` without `lines`": (
        (
            "Read",
            {"file_path": f"{SHOP}/a.py", "lines": 5},
            "InputValidationError: An unexpected parameter `lines` was provided",
        ),
        ("Read", {"file_path": f"{SHOP}/a.py"}),
    ),
    "Give `number` of `mcp__tracker__get` as a number or a boolean": (
        ("mcp__tracker__get", {"number": "12"}, "Invalid arguments: number must be an integer"),
        ("mcp__tracker__get", {"number": 12}),
    ),
    "Read `config/app.yaml`, as there is no `config/app.yml`": (
        ("Read", {"file_path": f"{SHOP}/config/app.yml"}, "File does not exist."),
        ("Read", {"file_path": f"{SHOP}/config/app.yaml"}),
    ),
    "Fetch from `raw.example.com`, not from `code.example.com`": (
        (
            "WebFetch",
            {"url": "https://code.example.com/shop/blob/NOTES"},
            "Request failed with status code 403",
        ),
        ("WebFetch", {"url": "https://raw.example.com/shop/NOTES"}),
    ),
}
MISSED = "<tool_use_error>String to replace not found in file.</tool_use_error>"
STEPS = ("npm run build", "docker push shop/web", "kubectl rollout restart deploy/web")
WORDINGS = ("Deploy to staging", "can you deploy to staging please", "ok, deploy this to staging")


def deploy(session):
    for step in STEPS:
        session.run(step, "done")


def ask_to_deploy(cwd=SHOP, wordings=WORDINGS):
    for session, words in zip(sessions(len(wordings), cwd), wordings, strict=True):
        deploy(session.prompt(words))


@pytest.mark.parametrize("title", MISUSES)
def test_a_misused_tool_is_corrected_by_the_call_that_worked(world, title):
    wrong, right = MISUSES[title]
    for session in sessions():
        session.tool(*wrong, failed=True).tool(*right, "done")
    proposal = only(world)
    assert proposal["title"] == title
    assert wrong[2][:20] in proposal["text"]


def test_a_missing_skill_is_proposed_under_the_name_that_was_asked_for(world):
    for session in sessions():
        error = "<tool_use_error>Unknown skill: ship-staging</tool_use_error>"
        deploy(session.tool("Skill", {"skill": "ship-staging"}, error, failed=True))
    proposal = only(world)
    assert proposal["form"] == "skill"
    assert "name: ship-staging" in written(proposal)
    assert "npm run build" in written(proposal)


def test_a_missing_script_is_replaced_by_the_one_that_exists(world):
    for session in sessions():
        session.run("./scripts/seed.sh", "bash: ./scripts/seed.sh: No such file or directory", 127)
        session.run("./tools/seed.sh", "done")
    assert titles(world) == ["Run `./tools/seed.sh`, not `./scripts/seed.sh`"]


def miss_an_edit(missed, matched):
    for number, session in enumerate(sessions(3)):
        file = {"file_path": f"{SHOP}/pkg/f{number}.go"}
        session.tool("Edit", file | {"old_string": missed}, MISSED, failed=True)
        session.tool("Edit", file | {"old_string": matched}, "Updated.")


def test_edits_that_miss_on_tabs_are_one_lesson(world):
    miss_an_edit("    if err != nil {", "\tif err != nil {")
    proposal = only(world)
    assert proposal["title"] == "Match tab indentation exactly when editing"
    assert proposal["text"].startswith("`.go` files here are indented with tabs")


def test_edits_that_miss_on_their_words_teach_nothing(world):
    miss_an_edit("return total", "return sum")
    assert titles(world) == []


def test_a_repeated_request_becomes_a_skill_with_the_steps_that_the_agent_took(world):
    ask_to_deploy()
    proposal = only(world)
    assert (proposal["form"], proposal["sessions"]) == ("skill", 3)
    assert proposal["title"] == "Steps for “deploy to staging”"
    for number, step in enumerate(("npm run build", "docker push", "kubectl rollout"), 1):
        assert f"{number}. Run `{step}" in written(proposal)


def test_steps_come_only_from_the_times_that_went_well(world):
    ask_to_deploy()
    for session in sessions(3, first_day=4):
        session.prompt(WORDINGS[0]).run("helm upgrade web", "done").prompt(INTERRUPTED)
    skill = written(only(world))
    assert "docker push" in skill
    assert "helm" not in skill


@pytest.mark.parametrize(
    "words", ["yes", "continue", "Yes, go ahead", "ok do it", "继续", "続けて"]
)
def test_a_go_ahead_is_not_a_request(world, words):
    ask_to_deploy(wordings=[words] * 4)
    assert titles(world) == []


def test_a_bare_path_is_not_a_request(world):
    ask_to_deploy(wordings=["ok, ./services/billing"] * 4)
    assert titles(world) == []


def test_a_skill_for_a_request_in_another_script_is_named_by_its_steps(world):
    ask_to_deploy(wordings=["デプロイして"] * 4)
    assert "name: npm-run-build-then-docker-push-then-kubectl-rollout" in written(only(world))


@pytest.mark.parametrize(
    ("file", "description", "is_covered"),
    [
        (".claude/skills/deploy-staging/SKILL.md", "Ship it.", True),
        (".agents/skills/ship/SKILL.md", "Deploy the shop to staging.", True),
        (".claude/commands/deploy.md", "Ship it.", True),
        (".claude/skills/invoices/SKILL.md", "Render invoices.", False),
    ],
)
def test_no_second_skill_is_proposed_for_the_same_job(world, repo, file, description, is_covered):
    (repo / file).parent.mkdir(parents=True)
    (repo / file).write_text(f"---\ndescription: {description}\n---\n")
    ask_to_deploy(repo)
    assert titles(world) == ([] if is_covered else ["Steps for “deploy to staging”"])


def test_a_step_that_the_person_keeps_asking_for_becomes_a_reminder(world):
    wordings = ("You forgot the changelog", "what about the changelog?", "Falta el changelog")
    for session, words in zip(sessions(3), wordings, strict=True):
        session.edit("src/tax.py").say("Done.").prompt(words).edit("CHANGELOG.md")
    assert titles(world) == ["Update `CHANGELOG.md` before saying that the work is done"]


def test_a_repeated_brief_becomes_a_skill_in_its_own_words(world):
    for number, aside in enumerate(("Marta is away.", "Payday is near.", "Lunch comes first.")):
        Claude(SHOP, day(number)).prompt(
            f"Review pull request {410 + number} for the payments team.\n"
            "- Compare each migration with the schema dump.\n"
            f"- List every endpoint that lacks a rate limit.\n{aside}"
        ).say("Reviewed.")
    proposal = only(world)
    assert proposal["form"] == "skill"
    assert "Review pull request N for the payments team" in proposal["title"]
    assert proposal["text"].endswith(
        "Compare each migration with the schema dump. List every endpoint that lacks a rate limit."
    )
