"""A history in which several agents have worked, and awkward files for the further ones."""

from ax_tui.core import paths
from ax_tui.store.database import graph
from tests.support.layouts import Layout
from tests.support.transcripts import day, suite_run

# By the rig's names, with versions that matter.
VERSIONS = {"opencode1": "1.19.5", "opencode2": "2.2.5"}


def worked_in(world, folder, name, at):
    """One session of this agent that makes the usual mistake."""
    client = name.rstrip("12")
    paths.client_folder(client).mkdir(parents=True, exist_ok=True)
    before = set(graph.column("SELECT id FROM session"))
    suite_run(folder, at)
    world.ingest()
    (new,) = set(graph.column("SELECT id FROM session")) - before
    sql = "UPDATE session SET client = ?, version = ? WHERE id = ?"
    graph.rows(sql, client, VERSIONS.get(name, ""), new)


def proposed_by(world, folder, *names):
    """The sig of the proposal that these agents' sessions lead to."""
    world.ingest()
    for number in range(max(3, len(names))):
        worked_in(world, folder, names[number % len(names)], day(number))
    (proposal,) = world.proposals()
    return proposal["sig"]


OTHER_LAYOUTS = {
    "pi_takes_one_a_folder": Layout(
        "pi",
        {"../CLAUDE.md": "*", "CLAUDE.md": "*", "api/AGENTS.md": "*", "api/CLAUDE.md": "*"},
        ["../CLAUDE.md", "CLAUDE.md", "api/AGENTS.md"],
        "api",
    ),
    "copilot_takes_all": Layout(
        "copilot",
        {
            "CLAUDE.md": "@./docs/style.md\n",
            "docs/style.md": "*",
            "GEMINI.md": "*",
            ".claude/CLAUDE.md": "*",
            ".claude/rules/a.md": "*",
            "~/.claude/CLAUDE.md": "*",
        },
        ["docs/style.md", "GEMINI.md", ".claude/rules/a.md"],
    ),
    "opencode1_falls_back": Layout(
        "opencode1",
        {"CLAUDE.md": "*", "CONTEXT.md": "*", "~/.claude/CLAUDE.md": "*"},
        ["CLAUDE.md", "~/.claude/CLAUDE.md"],
    ),
    "opencode2_does_not": Layout("opencode2", {"CLAUDE.md": "*", "~/.claude/CLAUDE.md": "*"}, []),
    "gemini_is_told_a_name": Layout(
        "gemini",
        {
            ".gemini/settings.json": '{\n// Shared\n"context": {"fileName": ["AGENTS.md"]}}',
            "AGENTS.md": "*\n@./docs/style.md\n",
            "docs/style.md": "*",
            "GEMINI.md": "*",
            "CLAUDE.md": "*",
        },
        ["AGENTS.md", "docs/style.md", "GEMINI.md"],
    ),
}
