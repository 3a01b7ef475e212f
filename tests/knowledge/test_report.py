import json
import shutil
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright
from rich.cells import cell_len

from ax_tui.history.queries import costs
from ax_tui.history.queries.scope import Scope
from tests.support.experiments import accepted, verdict, work
from tests.support.priced import A_CALL, Priced
from tests.support.transcripts import Claude, day, new_id, suite_run
from tests.support.world import tree
from tests.ui.test_serve import QUIET

HOSTILE = (
    "Never <img src=x onerror=alert(1)> [a](b) **c** | @all www.example.com `<i>` {{7*7}} \x1b[2J"
)


def spend(session, model):
    usage = {"input_tokens": 100_000, "output_tokens": 10_000}
    content = [{"type": "text", "text": "Done."}]
    session.row(
        "assistant", message={"id": new_id(), "model": model, "content": content, "usage": usage}
    )


def failing(repo, on_day, line, command="widget build"):
    return Claude(repo, day(on_day)).prompt(f"Ticket {new_id()[:8]}").run(command, line, 1)


def report(world, on_day, *more):
    world.set_day(on_day)
    world.ingest()
    return world.json("report", *more)


def forms(world):
    return [world.run("report", *flags).out for flags in ((), ["--markdown"], ["--html", "-"])]


def test_a_fix_counts_only_the_sessions_of_the_period(world, here):
    sig = accepted(world, here)
    work(here, "xx.", first_day=11)
    work(here, "x...", first_day=20)
    found = report(world, 22)
    (fix,) = found["fixes"]
    assert (fix["sig"], fix["opportunities"], fix["mistakes"]) == (sig, 4, 1)
    assert fix["without"] == {"mistakes": 12, "opportunities": 12}
    assert (found["sessions"], found["before"]["sessions"]) == (4, 3)
    assert found == world.json("report")
    # The mistake is told with its fix, and not again.
    assert (found["friction"], found["went_wrong"]) == (1, [])
    assert all("1 of 4" in text and "12 of 12" in text for text in forms(world))
    assert world.json("report", "--until", day(9).date())["fixes"] == []


def test_a_fix_is_not_charged_for_the_mistakes_before_it(world, here):
    accepted(world, here)
    work(here, "x.")
    found = report(world, 12, "--since", "30d")
    calls = [toll["model_calls"] for toll in (found["fixes"][0]["toll"], found["toll_of_failures"])]
    assert calls == [1, 13]


def test_a_user_wide_fix_counts_only_this_project(world, here):
    for number in range(3):
        for folder in (here, world.repo(f"other{number}")):
            Claude(folder, day(number)).prompt("From now on, always use pnpm, not npm.").say("OK.")
    world.accept(world.proposals()[0]["sig"], "guidance", "--scope", "user")
    for folder in (here, world.home / "code/other0"):
        Claude(folder, day(11)).prompt(f"Ticket {new_id()[:8]}").run("pnpm install", "done")
    met = [report(world, 12, *more)["fixes"][0]["opportunities"] for more in ((), ["--all"])]
    assert met == [1, 2]


def test_hints_given_and_calls_stopped(world, here):
    world.json("install", "--yes")
    sig = accepted(world, here, "hook")
    world.set_day(11)
    session = Claude(here, day(11)).prompt("Mend the cart")
    call = session.payload(tool_name="Bash", tool_input={"command": "pytest tests/test_cart.py"})
    with world.no_worker():
        reason = world.hook("PreToolUse", call)["permissionDecisionReason"]
        for _ in range(2):
            refusal = f"PreToolUse:Bash hook error: {reason}"
            session.tool("Bash", call["tool_input"], refusal, failed=True)
        session.run("uv run pytest tests/test_cart.py", "3 passed")
        found = report(world, 12, "--since", "2d")
        assert (found["fixes"][0]["stopped_calls"], found["went_wrong"]) == (2, [])
        assert all("2 calls stopped" in text for text in forms(world))

        world.json("improve", "undo", sig)
        world.accept(sig, "hint")
        world.set_day(20)
        session = suite_run(here, day(20))
        error = "Exit code 127\nzsh: command not found: pytest"
        assert world.hook("PostToolUseFailure", call | session.payload(error=error))
        assert [fix["hints"] for fix in report(world, 21)["fixes"]] == [1]
        assert all("1 hint given" in text for text in forms(world))


def test_a_family_is_one_incident_and_the_items_add_up(world, here):
    line = "error: the widget registry is locked by another build"
    first = failing(here, 8, line)
    first.fork().prompt("Try once more").say("No luck.")
    first.subagent().prompt("Build it").run("widget build", line, 1)
    failing(here, 9, line)
    suite_run(here, day(9))
    found = report(world, 10)
    rows = [(each["count"], each["sessions"]) for each in found["went_wrong"]]
    assert (sorted(rows), found["friction"]) == ([(1, 1), (3, 2)], 4)
    for key in ("sessions", "friction", "corrections"):
        assert sum(each[key] for each in found["days"]) == found[key]
    assert world.run("sessions", "show", found["went_wrong"][0]["ref"]).code == 0


def test_one_error_from_two_tools_has_one_heading(world, here):
    session = Claude(here, day(9)).prompt("Mend the cart")
    for tool in ("Edit", "Write"):
        session.tool(tool, {"file_path": "cart.py"}, "File has not been read yet.", failed=True)
    assert [each["count"] for each in report(world, 10)["went_wrong"]] == [2]


def test_sub_agents_whose_parent_is_gone_are_accounted_for(world, here):
    parent = Claude(here, day(9)).prompt("Mend the cart")
    parent.subagent().prompt("Build it").run("widget build", "error: it is locked", 1)
    parent.path.unlink()
    found = report(world, 10)
    assert (found["sessions"], found["orphans"], found["friction"]) == (0, 1, 1)
    assert all("Only the sub-agents of 1 session" in text for text in forms(world))


def test_dollars_belong_to_their_period_and_unpriced_tokens_are_said(world, here):
    spend(Claude(here, day(1)).prompt("Earlier"), "claude-sonnet-4-6")
    session = Claude(here, day(9)).prompt("Later")
    for model in ("claude-sonnet-4-6", "claude-sonnet-4-6", "house-model-9"):
        spend(session, model)
    found = report(world, 10)
    assert (found["cost_usd"], found["before"]["cost_usd"]) == pytest.approx((0.9, 0.45))
    assert found["unpriced_tokens"] == 110_000
    assert all("110k tokens of house-model-9 are unpriced" in text for text in forms(world))


def test_the_dearest_failure_leads_and_no_total_is_less_than_its_items(world, here):
    for word, tokens in (("alpha", 1_000), ("alpha", 1_000), ("beta", 150_000)):
        session = failing(here, 9, f"error: the {word} registry is locked by somebody", word)
        rows = session.rows()
        for row in rows:
            if row["type"] == "assistant":
                row["message"]["model"] = "claude-sonnet-4-6"
                row["message"]["usage"] = {"input_tokens": tokens, "output_tokens": 0}
        session.path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    found = report(world, 10)
    assert [each["count"] for each in found["went_wrong"]] == [1, 2]
    assert [each["toll"]["cost_usd"] for each in found["went_wrong"]] == pytest.approx(
        [0.45, 0.006]
    )
    assert found["toll_of_failures"]["cost_usd"] == pytest.approx(0.456) == found["cost_usd"]
    assert all("$0.45" in text and "about $0.46" in text for text in forms(world))


def test_a_busy_week_fits_one_screen(world, here):
    accepted(world, here)
    work(here, "x.x")
    for number, word in enumerate("alpha beta gamma delta zeta eta theta iota kappa".split()):
        session = failing(here, 11 + number / 9, f"error: {word} is locked {'很长' * 60}", word)
        spend(session.prompt(f"No, never touch the {word} files again."), "house-model-9")
    assert len(report(world, 13)["went_wrong"]) == 9
    lines = world.run("report").out.splitlines()
    assert (len(lines), max(map(cell_len, lines)) <= 80) == (23, True)
    assert "ax reflect" in lines[-1]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.text += data


def test_transcript_text_stays_text(world, here):
    session = failing(here, 9, "error: `</code><script>alert(1)</script> ``[red]x is locked")
    spend(session.prompt(HOSTILE), "<u>model</u>")
    report(world, 10)
    screen, markdown, page = forms(world)
    assert "\x1b" not in screen + markdown + page
    assert "[red]x" in screen
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    for tags in (Tags(rendered), Tags(page)):
        assert tags.names.isdisjoint({"script", "img", "a", "u", "src", "href", "onerror"})
        for words in ("<img src=x onerror=alert(1)> [a](b)", "<script>alert(1)", "<u>model</u>"):
            assert words in tags.text
    assert "<code>@all</code> <code>www.example.com</code>" in rendered


def test_no_home_and_no_secret_is_in_any_form(world, here):
    token = "ghp_" + "a1B2c3D4e5" * 4
    session = failing(here, 9, f"error: cannot lock {world.home}/.cache with {token}")
    session.prompt("No, never write to /Users/alice/notes again.")
    found = report(world, 10, "--all")
    assert "~/notes" in found["corrected"][0]["title"]
    for text in (*forms(world), json.dumps(found)):
        assert "~/.cache" in text
        assert not any(private in text for private in (str(world.home), "alice", token))


def test_a_page_replaces_only_an_earlier_report(world, here):
    suite_run(here, day(9))
    report(world, 10)
    (here / "index.html").write_text("<p>Mine</p>")
    (here / "link.html").symlink_to("index.html")
    before = tree(here)
    for name in ("index.html", "link.html", "."):
        assert world.run("report", "--html", name).code == 2
    assert "Cannot write" in world.run("report", "--html", "missing/week.html").err
    assert tree(here) == before
    assert [world.run("report", "--html", "week.html").code for _ in range(2)] == [0, 0]
    assert world.run("report", "--html", "link.html", "--yes").code == 0
    assert (here / "index.html").read_text() == (here / "week.html").read_text()


def test_a_quiet_week_points_at_the_last_busy_one(world, here):
    suite_run(here, day(1))
    assert report(world, 30)["sessions"] == 0
    assert all(f"ax report --until {day(1).date()}" in text for text in forms(world))
    assert world.json("report", "--until", day(1).date())["sessions"] == 1


@pytest.mark.parametrize(
    "flags", [("--since", "soon"), ("--since", "1d", "--until", "3d"), ("--markdown", "--json")]
)
def test_wrong_usage(world, flags):
    result = world.run("report", *flags)
    assert (result.code, result.out) == (2, "")


def test_the_page_fetches_nothing_and_fits_a_phone(world, here, request):
    if (chromium := shutil.which("chromium")) is None:
        (pytest.fail if request.config.getoption("--require-browser") else pytest.skip)(
            "needs chromium"
        )
    accepted(world, here)
    work(here, "x.")
    spend(failing(here, 11, f"error: {'x' * 150} is locked").prompt(HOSTILE), "m" * 90)
    report(world, 12, "--since", "400d", "--html", "week.html")
    address, requested, backgrounds = (here / "week.html").as_uri(), [], set()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport={"width": 320, "height": 600}, color_scheme=scheme)
            page.on("request", lambda each: requested.append(each.url))
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") == 320
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (set(requested), len(backgrounds)) == ({address}, 2)


def test_a_red_check_that_another_command_mended_is_a_failure_everywhere(world, here):
    red = "src/a.ts:1:1 lint/format: File content differs from formatting output\nFound 1 error."
    for number in (8, 9):
        session = Priced(here, day(number)).prompt(f"Ticket {number}").run("npm run lint", red, 1)
        session.run("npm run lint:fix", "Fixed 1 file").run("npm run lint", "No errors")
        session.run("pytest", "FAILED tests/test_a.py::test_x - assert 1 == 2", 1)
        session.edit("cart.py").run("pytest", "3 passed")
    found = report(world, 10)
    taken = costs.toll(Scope()).dollars
    assert (found["friction"], taken > 0) == (2, True)
    assert found["toll_of_failures"]["cost_usd"] == pytest.approx(taken)
    assert f"${taken:.2f}" in world.run("insights", "friction").out
    assert [each["title"] for each in found["went_wrong"]] == ["`npm run lint` fails"]
    assert all("2 failures" in text for text in forms(world))


def test_a_verdict_tells_what_was_saved_in_dollars(world, here):
    for number in range(12):
        session = Priced(here, day(number / 2)).prompt(f"Ticket {number}")
        session.run("pytest", "bash: pytest: command not found", 127)
        session.run("uv run pytest", "3 passed")
    world.ingest()
    world.accept(sig := world.proposals()[0]["sig"], "guidance")
    work(here, "." * 12)
    assert verdict(world, sig, 18)["saved_toll"]["cost_usd"] == pytest.approx(12 * A_CALL)
    assert "saved about $0.54, 12 model calls" in world.run("improve", "verdict", sig).out
