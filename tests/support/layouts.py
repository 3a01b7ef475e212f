"""Guidance files in awkward places, and which of them each client loads."""

from typing import NamedTuple

FILLER = "- Keep each module small.\n" * 1400
FALLBACK = 'project_doc_fallback_filenames = ["TEAM.md"]\n'


class Layout(NamedTuple):
    """Paths are relative to the checkout, or to the home folder after `~/`. `*` is a file's own mark."""

    client: str
    files: dict[str, str]
    loaded: list[str]
    folder: str = "."
    settings: str = ""

    def build(self, home, repo):
        (repo / self.folder).mkdir(exist_ok=True)
        for name, text in self.files.items():
            path = home / name[2:] if name.startswith("~/") else repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("*", f"MARK[{name}]\n"))
        config = home / ".codex/config.toml"
        trust = f'\n[projects."{repo}"]\ntrust_level = "trusted"\n' * (
            ".codex/config.toml" in self.files
        )
        config.write_text(self.settings + (config.read_text() if config.exists() else "") + trust)
        return repo / self.folder

    def marks_in(self, text):
        return [name for name in self.files if f"MARK[{name}]" in text]


LAYOUTS = {
    "claude_file_above": Layout(
        "claude", {"../CLAUDE.md": "*", "AGENTS.md": "*"}, ["../CLAUDE.md"]
    ),
    "claude_file_in_the_subfolder": Layout(
        "claude", {"api/CLAUDE.md": "*", "AGENTS.md": "*"}, ["api/CLAUDE.md"], "api"
    ),
    "own_claude_file": Layout(
        "claude",
        {"~/.claude/CLAUDE.md": "*", "AGENTS.md": "*"},
        ["~/.claude/CLAUDE.md", "AGENTS.md"],
    ),
    "import": Layout("claude", {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "*"}, ["AGENTS.md"]),
    "import_from_outside": Layout(
        "claude", {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "*"}, [], "api"
    ),
    "rules_and_comments": Layout(
        "claude",
        {
            ".claude/rules/a/b.md": "*",
            ".claude/rules/c.md": "---\npaths: [src]\n---\n*",
            "CLAUDE.md": "<!-- * -->\n",
        },
        [".claude/rules/a/b.md"],
        "api",
    ),
    "past_the_limit": Layout("codex", {"AGENTS.md": FILLER + "*"}, []),
    "raised_limit": Layout(
        "codex",
        {"AGENTS.md": FILLER + "*"},
        ["AGENTS.md"],
        settings="project_doc_max_bytes = 65536\n",
    ),
    "nested": Layout(
        "codex",
        {"../AGENTS.md": "*", "AGENTS.md": "*", "api/AGENTS.md": "*", "web/AGENTS.md": "*"},
        ["AGENTS.md", "api/AGENTS.md"],
        "api",
    ),
    "shared_limit": Layout(
        "codex",
        {"AGENTS.md": "*" + "a" * 60 + "\n", "api/AGENTS.md": "b" * 30 + "\n*"},
        ["AGENTS.md"],
        "api",
        "project_doc_max_bytes = 120\n",
    ),
    "fallback": Layout("codex", {"TEAM.md": "*"}, ["TEAM.md"], settings=FALLBACK),
    "project_s_fallback": Layout(
        "codex", {"TEAM.md": "*", ".codex/config.toml": FALLBACK}, ["TEAM.md"]
    ),
    "empty_overrides": Layout(
        "codex",
        {
            "AGENTS.override.md": "",
            "AGENTS.md": "*",
            "~/.codex/AGENTS.override.md": "",
            "~/.codex/AGENTS.md": "*",
        },
        ["~/.codex/AGENTS.md"],
    ),
}
