import re

import pytest

from ax_tui.actions.current_context import checkout_or_error
from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft, Replacement
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.lessons.learning import stated
from tests.knowledge.test_drift import AFTER, BEFORE, commit, drift, package

# Each {old|new} is a name before and after.
GUIDE = """@{src/jwt.py|src/auth.py}

## {src/jwt.py|src/auth.py}

Never edit `{src/jwt.py|src/auth.py}:12` without `npm run {check|types}`.

Tokens are in **{src/jwt.py|src/auth.py}**, so read {jwt.py|auth.py}. Then run pnpm {check|types}.

| `{src/jwt.py|src/auth.py}::TTL` | the `{check|types}` script |

```sh
CI=1 yarn {check|types} && python -m {src.jwt|src.auth} --file={./src/jwt.py|./src/auth.py}
npm run -s {check|types}
npm run -s {check|types}
npm {check|run types}
```

```yaml
- run: npm run {check|types} "$REPO_ROOT/{src/jwt.py|src/auth.py}"
```

```text
shop/
├── src/
│   └── {jwt.py|auth.py}   # Tokens
└── Makefile
```

`npm run check:all`, `~/src/jwt.py`, `$APP/src/jwt.py`, `other/src/jwt.py` and `src/jwt.pyi` stay.

So do https://example.com/src/jwt.py, and a wish to make docs.
"""
DOCUMENTS = {
    "AGENTS.md": GUIDE,
    "docs/auth.md": "See [it]({../src/jwt.py|../src/auth.py}#L1).\n\n[it]: {/src/jwt.py|/src/auth.py}",
    "src/README.md": "Start with `{jwt.py|auth.py}`.\n",
    "docs/plans/tokens.md": "Add `src/jwt.py`.\n",
    "CHANGELOG.md": "Add `src/jwt.py`.\n",
}


def documents(side):
    return {name: re.sub(r"\{(.*?)\|(.*?)\}", rf"\{side}", it) for name, it in DOCUMENTS.items()}


def on_disk(repo):
    return {name: (repo / name).read_text() for name in DOCUMENTS}


def sigs(world):
    return list(dict.fromkeys(each["sig"] for each in drift(world)))


@pytest.mark.parametrize("order", [1, -1])
def test_one_proposal_for_each_cause_corrects_every_line_in_any_order(world, here, order):
    commit(world, here, BEFORE | documents(1))
    assert drift(world) == []
    commit(world, here, AFTER)
    found = sigs(world)[::order]
    assert len(found) == 2
    for sig in found:
        world.json("improve", "accept", sig, "--yes")
    assert (on_disk(here), drift(world)) == (documents(2), [])
    for sig in found:
        world.json("improve", "undo", sig, "--yes")
    assert on_disk(here) == documents(1)


def test_a_moved_folder_is_one_cause(world, here):
    text = "Read `lib/a.py`.\n\nSee `lib/`.\n\n```\nlib/\n  a.py\n```\n"
    commit(world, here, BEFORE | {"AGENTS.md": text})
    commit(world, here, AFTER)
    (sig,) = sigs(world)
    world.json("improve", "accept", sig, "--yes")
    assert (here / "AGENTS.md").read_text() == text.replace("lib/", "core/")


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("Makefile", "NAME: a b\nb:\n\tcc\n", "make -j2 b NAME"),
        ("justfile", "NAME x='1':\n  cc\n", "just NAME"),
        ("Rakefile", "task :NAME do\n  cc\nend\n", "bundle exec rake NAME"),
        ("Taskfile.yml", "tasks:\n  NAME:\n    cmds: [cc]\n", "task NAME"),
        ("composer.json", '{"scripts": {"NAME": "cc"}}', "composer NAME"),
        ("pyproject.toml", '[tool.poe.tasks]\nNAME = "cc"\n', "uv run poe NAME"),
        ("web/package.json", package({"NAME": "cc"}), "cd web && bun run NAME"),
    ],
)
def test_a_renamed_task_is_followed_through_each_name(world, here, file, text, command):
    commit(world, here, {"AGENTS.md": f"Run `{command}`.\n".replace("NAME", "first")})
    for name in ("first", "second", "third"):
        commit(world, here, {file: text.replace("NAME", name)})
    world.json("improve", "accept", *sigs(world), "--yes")
    assert (here / "AGENTS.md").read_text() == f"Run `{command}`.\n".replace("NAME", "third")


def test_what_was_written_since_or_is_true_from_another_folder_raises_no_alarm(world, here):
    text = "In web, run `npm run check`.\n"
    commit(world, here, BEFORE | {"web/package.json": package({"check": "a"}), "AGENTS.md": text})
    commit(world, here, AFTER)
    commit(world, here, {"AGENTS.md": f"{text}\nDo not bring back `src/jwt.py`.\n"})
    assert drift(world) == []


def test_a_line_that_turns_up_after_an_accept_gets_a_further_proposal(world, here):
    commit(world, here, BEFORE | {"AGENTS.md": "See `src/jwt.py`.\n"})
    commit(world, here, AFTER)
    (first,) = sigs(world)
    world.json("improve", "accept", first, "--yes")
    commit(world, here, {"README.md": "Read `src/jwt.py`.\n"})
    (second,) = sigs(world)
    world.json("improve", "accept", second, "--yes")
    assert (first != second, drift(world)) == (True, [])


def test_a_decision_on_a_proposal_for_one_line_stands(world, here):
    lines = ["Keep `src/jwt.py`.", "Read `src/jwt.py`.", "Test `src/jwt.py`."]
    commit(world, here, BEFORE | {"AGENTS.md": "\n".join(lines)})
    commit(world, here, AFTER)
    world.ingest()
    repository, earlier = checkout_or_error(here).repository, []
    for line in lines:
        fix = Replacement("AGENTS.md", line, line.replace("jwt", "auth"))
        draft = Draft(line, line, "correction", "", [], fixes=[fix], is_correction=True)
        source = stated.Source("imported", line, repository, cause=f"drift:{id_of(fix.path, line)}")
        earlier.append(propose_now(stated.state(draft, source)))
    world.json("improve", "reject", earlier[0])
    rejected, rest = sigs(world)
    assert (rejected, [each["sig"] for each in world.proposals()]) == (earlier[0], [rest])
    world.json("improve", "accept", rest, "--yes")
    assert (here / "AGENTS.md").read_text() == "\n".join(lines).replace("jwt", "auth").replace(
        "auth", "jwt", 1
    )


def test_a_moved_document_s_own_links_go_with_the_links_to_it(world, here):
    text = "# Set-up\n\nRead [the code](src/jwt.py), and [more](never.md).\n"
    commit(world, here, BEFORE | {"SETUP.md": text, "AGENTS.md": "@SETUP.md\n"})
    commit(world, here, {"SETUP.md": None, "docs/SETUP.md": text})
    (sig,) = sigs(world)
    world.json("improve", "accept", sig, "--yes")
    assert (here / "AGENTS.md").read_text() == "@docs/SETUP.md\n"
    assert (here / "docs/SETUP.md").read_text() == text.replace("(src", "(../src")


def test_undo_keeps_what_was_written_between_the_corrected_lines(world, here):
    text = "Read `src/jwt.py`.\n\nBe brief.\n\nTest `src/jwt.py`.\n"
    commit(world, here, BEFORE | {"AGENTS.md": text})
    commit(world, here, AFTER)
    (sig,), file = sigs(world), here / "AGENTS.md"
    world.json("improve", "accept", sig, "--yes")
    file.write_text(file.read_text().replace("brief", "kind to `src/auth.py`"))
    world.json("improve", "undo", sig, "--yes")
    assert file.read_text() == text.replace("brief", "kind to `src/auth.py`")
