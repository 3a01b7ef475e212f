"""What ax counts before any model is asked: patterns, and the dossier that a writer is given."""

import os
import re
import shutil

import pytest

from ax_tui.fixes.reflect.dossier import MAX_CHARACTERS, PAGE_BYTES
from tests.support.lessons import shown
from tests.support.reflecting import (
    STALE,
    TEXT,
    dossier,
    lesson,
    long_history,
    patterns,
    stale_page,
    stale_pages,
    submit,
)
from tests.support.transcripts import Claude, Codex, day, suite_run

pytestmark = pytest.mark.usefixtures("here")
REF = re.compile(r"\[([0-9a-f-]+)#(\d+)\]")


def headings(text):
    return re.findall(r"^### (.*)", text, re.MULTILINE)


def test_a_pattern_keeps_its_id_as_it_grows_and_when_all_is_read_afresh(world, here):
    stale_pages(here)
    (first,) = patterns(world)
    stale_page(here, 2)
    (grown,) = patterns(world)
    shutil.rmtree(world.data)
    (afresh,) = patterns(world)
    assert [(e["id"], e["sessions"]) for e in (grown, afresh)] == [(first["id"], 3)] * 2


def test_one_cause_is_one_pattern_whichever_command_met_it_and_a_pipe_does_not_hide_it(world, here):
    for number, (command, code) in enumerate(
        [("make page", 2), ("npm run build", 1), ("./release.sh 2>&1 | tail -5", 0)]
    ):
        error = f"error: cannot lock /srv/run{number}/cache.db: held by process {4100 + number}"
        Claude(here, day(number)).run(command, error, code)
    assert [(e["kind"], e["sessions"], e["count"]) for e in patterns(world)] == [("error", 3, 3)]


def test_a_failed_row_of_a_result_table_is_seen_through_a_pipe(world, here):
    table = "check yaml.........Passed\nlicence-header.....Failed\nend of file........Passed"
    for number in range(2):
        Claude(here, day(number)).prompt("Lint").run("pre-commit run -a 2>&1 | tail -20", table)
    assert [each for each in headings(dossier(world)) if "licence-header" in each]
    assert "check yaml" not in str(patterns(world))


def test_file_contents_passing_tests_and_one_family_s_errors_are_no_pattern(world, here):
    for number in range(3):
        session = Claude(here, day(number)).run("cat build.log", "error: the linker is missing")
        session.run("pytest -v | tail", "test_error_is_shown PASSED\n1 passed")
    lone = stale_page(here, 4)
    lone.subagent().prompt("Try it too").run("make page", STALE, 2)
    lone.fork().run("make page", STALE, 2)
    assert patterns(world) == []


def test_each_pattern_has_a_cost_and_a_proposal_or_a_reason_costliest_first(world, here):
    sig = world.proposed(here, sessions=2)
    stale = stale_pages(here, 4)
    costly, cheap = patterns(world)
    assert (costly["sig"], cheap["sig"], cheap["why_not"]) == (None, sig, None)
    assert "cannot say which helped" in costly["why_not"]
    assert costly["wasted_calls"] > cheap["wasted_calls"] > 0
    assert costly["wasted_tokens"] > cheap["wasted_tokens"] > 0
    assert [e["ref"] for e in costly["evidence"]] == [f"{e.id[:8]}#2" for e in reversed(stale)]
    assert costly["why_not"] in " ".join(world.run("reflect", "patterns", costly["id"]).out.split())


def test_requests_and_corrections_are_patterns_too(world, here):
    for number in range(2):
        session = Claude(here, day(number)).prompt("Cut a release and update the changelog")
        session.run("npm version patch").run("git commit -am Release").say("Committed.")
        session.prompt("No, don't commit without showing me the diff first")
    found = {each["kind"]: each["title"] for each in patterns(world)}
    assert "Cut a release" in found["request"]
    assert "showing me the diff" in found["correction"]


def test_the_person_words_a_fix_which_gets_the_pattern_s_evidence_and_check(world, here):
    stale_pages(here, 3)
    (pattern,) = patterns(world)
    fix = ("reflect", "fix", pattern["id"][:8])
    assert world.run(*fix).code == 2
    assert world.run("reflect", "fix", "zzzz", "--text", TEXT).code == 1
    proposal = shown(world, world.json(*fix, "--text", TEXT))
    assert (proposal["text"], proposal["drafted_by"], proposal["sessions"]) == (TEXT, "user", 3)
    assert proposal["backtest"]["mistakes"] == 3
    assert [(e["sig"], e["why_not"]) for e in patterns(world)] == [(proposal["sig"], None)]
    world.json("improve", "reject", proposal["sig"])
    again = world.json(*fix, "--text", "1. Run `make all`\n   and wait.\n2. Run `make page`.")
    assert (again["sig"], again["status"]) == (proposal["sig"], "open")
    assert shown(world, again)["steps"] == ["Run `make all` and wait.", "Run `make page`."]


def test_numbered_lines_make_the_fix_a_skill(world, here):
    stale_pages(here)
    typed = "Build the page.\n1. Run `make assets`.\n2. Run `make page`."
    proposal = world.json("reflect", "fix", patterns(world)[0]["id"], "--text", typed)
    assert proposal["form"] == "skill"
    assert "+2. Run `make page`." in shown(world, proposal)["edits"][0]["diff"]


def test_an_error_comes_with_what_followed_and_a_correction_with_what_it_answered(world, here):
    stale_pages(here)
    session = Claude(here, day(3)).prompt("Tidy the cart").run("git rebase origin/main")
    session.prompt("No, never rebase a shared branch")
    text = dossier(world)
    assert f"$ make page\n  error: {STALE}\n  then: $ make fonts → ok\n" in text
    assert "rebase a shared branch\n  the agent had just: $ git rebase origin/main" in text


def test_every_ref_names_the_turn_that_it_quotes(world, here):
    stale_page(here, 0)
    stale_page(here, 1, Codex).prompt("No, keep the fonts out of the bundle")
    quoted = {}
    for line in dossier(world).splitlines():
        if found := REF.search(line):
            only = f"{found[2]}-{found[2]}"
            (turn,) = world.json("sessions", "show", found[1], "--turn", only)["turns"]
            quoted[found[0]] = turn["text"]
            assert turn["text"] in line
    assert {"make page", "No, keep the fonts out of the bundle"} <= {*quoted.values()}
    assert [*quoted.values()].count("make page") >= 2


def test_secrets_reach_the_dossier_from_nowhere(world, here):
    (here / "CLAUDE.md").write_text("Deploy with API_TOKEN=swordfish11 set.\n")
    for number in range(2):
        session = Claude(here, day(number)).prompt("Always log in with PASSWORD=swordfish22")
        error = "error: cannot reach postgres://shop:swordfish33@db/shop"
        session.run("SECRET_KEY=swordfish44 make seed", error, 1)
    text = dossier(world)
    assert all(each in text for each in ("Deploy with", "Always log in", "postgres:", "make seed"))
    assert "swordfish" not in text


def test_ten_times_what_fits_is_cut_to_what_matters_and_comes_in_pages(world, here):
    rule = "From now on, never edit the generated client by hand"
    Claude(here, day(-2)).prompt("Look at the client").edit("client.py").prompt(rule)
    stale_pages(here, 6, first_day=-8)
    assert long_history(here, 120) > 10 * MAX_CHARACTERS
    text = dossier(world)
    assert 0.9 * MAX_CHARACTERS < len(text) <= MAX_CHARACTERS
    assert rule in text
    assert STALE in headings(text)[0]
    assert len(text.partition("## The user's other messages")[2].partition("\n## ")[0]) > 30_000

    first = world.run("reflect", "dossier", "--page", 1).out
    last = int(re.search(r"\[Page 1 of (\d+)\. Go on with --page 2\.\]\n$", first)[1])
    pages = [world.run("reflect", "dossier", "--page", n + 1).out for n in range(last)]
    assert max(len(each.encode()) for each in pages) < PAGE_BYTES + 100
    assert "\n".join(each.rpartition("\n\n[Page")[0] for each in pages) == text
    assert pages[-1].endswith("That is all of it.]\n")
    assert world.run("reflect", "dossier", "--page", last + 1).code == 2


def test_a_later_dossier_leads_with_what_is_new(world, here):
    stale_pages(here, 4)[0].prompt("Never touch the invoices table")
    assert "NEW" not in dossier(world)
    submit(world)
    world.set_day(20)
    for number in (11, 12):
        session = Claude(here, day(number)).run("make seed", "error: the seed file is locked", 1)
    session.prompt("No, the coupons belong in their own module")
    text = dossier(world)
    new, old = headings(text)
    assert ("seed file" in new, "NEW in 2" in new, "NEW" in old) == (True, True, False)
    assert text.index("NEW: No, the coupons") < text.index("Never touch the invoices")


def test_only_what_is_about_the_machine_is_pooled_across_repositories(world, here):
    blog = world.repo("blog")
    for number, place in enumerate((here, blog)):
        session = stale_page(place, number)
        session.run("grep -r total --include=*.py .", "zsh: no matches found: --include=*.py", 1)
    Claude(blog, day(2)).prompt("Look at the posts").say("Yes.").prompt("Never publish the drafts")
    text = dossier(world)
    (heading,) = headings(text)
    assert ("no matches found" in heading, "also in 1 other project" in heading) == (True, True)
    assert "(another project)" in text
    assert "publish the drafts" not in text


def test_the_writer_is_shown_the_guidance_the_skills_and_the_decisions(world, here):
    (here / "CLAUDE.md").write_text("Prices are kept in cents.\n")
    (skill := here / ".claude/skills/cut-release/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("---\nname: cut-release\ndescription: Use to tag a version.\n---\nTag it.\n")
    (sig,) = submit(world, lesson(stale_pages(here)))["proposals"]
    assert f"- already proposed: {TEXT}" in dossier(world)
    world.json("improve", "reject", sig, "--reason", "the watcher does it")
    text = dossier(world)
    assert "CLAUDE.md:\n> Prices are kept in cents." in text
    assert "- cut-release\n  Use to tag a version." in text
    assert f"- rejected: {TEXT} (the user's reason: the watcher does it)" in text
    assert "its lesson was rejected" in headings(text)[0]


@pytest.mark.parametrize("how", ["ran", "sub-agent ran", "pasted"])
def test_a_session_stops_being_a_witness_once_it_has_read_a_dossier(world, here, how):
    reader, _ = suite_run(here, day(0)), suite_run(here, day(1))
    reader.prompt("Never touch the invoices table")
    text = dossier(world)
    assert (len(patterns(world)), len(world.proposals()), "invoices" in text) == (1, 2, True)
    if how == "pasted":
        reader.prompt(text)
    else:
        (reader if how == "ran" else reader.subagent()).run("ax reflect dossier --page 1", text)
    assert (patterns(world), "invoices" in dossier(world)) == ([], False)
    assert "pytest" not in str(world.proposals())


def test_the_session_that_asks_is_left_out_before_its_call_has_been_read(world, here):
    *_, asking = stale_pages(here, 3)
    assert asking.id[:8] in dossier(world)
    os.environ["CLAUDE_CODE_SESSION_ID"] = asking.id
    text = dossier(world)
    assert (asking.id[:8] in text, "(2 sessions" in text) == (False, True)
