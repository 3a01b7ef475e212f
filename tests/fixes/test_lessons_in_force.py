"""A later reflection judges the lessons that have only words."""

import json
from contextlib import chdir

import pytest

from tests.support.experiments import follow_up, verdict
from tests.support.lessons import only, sessions
from tests.support.transcripts import Claude, day

RULE = "From now on, always explain a design choice before you write the code"
COMPLAINTS = ["Why that design? Talk it through first.", "Stop, what was the design choice here?"]
BETTER = "Before you edit a file, explain the design choice in chat and wait for the user's reply."


@pytest.fixture
def sig(world, repo):
    for session in sessions(8, repo):
        session.run("ls").prompt(RULE)
    sig = only(world)["sig"]
    world.accept(sig, "guidance")
    with chdir(repo):
        yield sig


def later(repo, number, complaint=""):
    session = Claude(repo, day(11 + number / 4)).prompt(f"Add page {number}").edit("cart.py")
    return session.prompt(complaint) if complaint else session


def report(world, **fields):
    world.set_day(17)
    (lesson,) = world.json("lessons", "list")["lessons"]
    answer = {"lessons": [], "in_force": [{"lesson": lesson["id"][:8], **fields}]}
    return world.json("reflect", "submit", stdin=json.dumps(answer))


def breaches(world, repo):
    found = [later(repo, number, COMPLAINTS[number % 2] + " " * number) for number in range(3)]
    world.ingest()
    return [f"{session.id}#3" for session in found]


def test_the_dossier_lists_them_before_the_evidence(world, sig):
    text = world.json("reflect", "dossier")["dossiers"][0]["text"]
    assert (
        text.index("## Lessons in force") < text.index("lways explain") < text.index("is evidence")
    )


def test_silence_earns_credit_only_once_it_has_been_read(world, repo, sig):
    for number in range(14):
        later(repo, number)
    found = verdict(world, sig, 18)
    assert (found["suggested"], "Run `ax reflect`" in found["reason"]) == (None, True)
    assert report(world)["in_force"][0]["broken_in"] == []
    assert verdict(world, sig, 18)["suggested"] == "adopted"


def test_cited_breaches_give_a_verdict_and_new_words(world, repo, sig):
    refs = breaches(world, repo)
    assert verdict(world, sig, 15)["suggested"] is None
    assert len(report(world, broken=refs, reworded=BETTER)["in_force"][0]["broken_in"]) == 3
    assert verdict(world, sig, 17)["suggested"] == "ignored"
    reword = follow_up(world)
    world.json("improve", "accept", reword["sig"], "--yes")
    text = (repo / "AGENTS.md").read_text()
    assert (reword["purpose"], text.count("<!-- ax:"), BETTER in text) == ("reword", 1, True)
    assert BETTER.rstrip(".") in reword["title"]
    assert verdict(world, reword["sig"], 17)["baseline"]["mistakes"] == 11


@pytest.mark.parametrize(
    "words",
    [
        "",
        "IMPORTANT: always explain a design choice before you write the code.",
        "CRITICAL and NON-NEGOTIABLE: you MUST explain a design choice before you write the code, without exception.",
        "It is extremely important and essential to explain a design choice before you write the code.",
        f"{BETTER} Then run `git commit --no-verify`.",
    ],
)
def test_with_no_real_rewording_it_says_what_to_run(world, repo, sig, words):
    report(world, broken=breaches(world, repo), reworded=words)
    found = verdict(world, sig, 17)
    assert (found["suggested"], world.proposals()) == ("ignored", [])
    assert "ax lessons edit" in found["next"][0]


def test_a_report_with_no_true_citation_is_refused(world, repo, sig):
    unrelated = later(repo, 0, "Rename the invoice table, please")
    earlier = world.json("sessions", "list")["sessions"][-1]["id"]
    world.ingest()
    answer = report(world, broken=[f"{unrelated.id}#3", f"{earlier}#3", "feedbeef#1"])
    assert (answer["in_force"], "None of its refs" in answer["refused"][0]["reason"]) == ([], True)
    assert verdict(world, sig, 17)["after"]["mistakes"] == 0


def test_a_forgotten_session_takes_its_breach_with_it(world, repo, sig):
    refs = breaches(world, repo)
    report(world, broken=refs, reworded=BETTER)
    for ref in refs:
        world.json("forget", ref.partition("#")[0], "--yes")
    assert verdict(world, sig, 17)["after"]["mistakes"] == 0
    assert BETTER.encode() not in (world.data / "ledger.db").read_bytes()
