"""Claude Code's settings, as installing, delivery and the doctor need them."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ax_tui.clients.claude import mcp_config
from ax_tui.clients.setup import worktrees
from ax_tui.clients.setup.base import Setup, Switch
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.core import paths
from ax_tui.core.probe import Probe
from ax_tui.hook.loading import Guide, Start
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.splices import Splice

DEFAULT_CLEANUP_DAYS = 30
_REMEDIES = {
    "old": "Update Claude Code.",
    "outside": "Allow external imports when Claude Code asks, or start it higher up.",
    "hidden": "To load both, put a CLAUDE.md with the line `@AGENTS.md` beside it.",
}


class ClaudeSetup(Setup):
    # Where an administrator's settings are.
    managed_folder = Path(
        "/Library/Application Support/ClaudeCode"
        if sys.platform == "darwin"
        else "/etc/claude-code"
    )

    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        if checkout is None:
            return [Path(start.profile, "CLAUDE.md")]
        # It reads AGENTS.md only while there is no CLAUDE.md, so ax never creates the first.
        files = [checkout / name for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")]
        found = [*(file for file in files if file.is_file()), checkout / ".claude/rules/ax.md"]
        # Beside a CLAUDE.md this one hides nothing, and no other client loads it.
        return list(dict.fromkeys([*found, files[1]])) if files[0].is_file() else found

    def remedy(self, guide: Guide) -> str | None:
        """A rule for some paths needs none, as it comes later."""
        return _REMEDIES.get(guide.why)

    def server_file(self, checkout: Path | None) -> Path:
        return mcp_config.config_path()

    def server_edit(
        self, checkout: Path | None, remove: bool, history: Sequence[Splice] = ()
    ) -> Edit | None:
        return mcp_config.edit_for(checkout, remove, history)

    def hook_checkouts(self, root: Path) -> list[Path]:
        return [worktrees.main_checkout(root), root]

    def switches(self, root: Path, folder: Path) -> Iterator[Switch]:
        """A project's `false` does not undo the user's `true`."""
        managed = [
            self.managed_folder / "managed-settings.json",
            *sorted(self.managed_folder.glob("managed-settings.d/*.json")),
        ]
        places = dict.fromkeys([root, folder])
        files = [
            paths.client_folder("claude") / "settings.json",
            *(place / ".claude/settings.json" for place in places),
            *(
                path / ".claude/settings.local.json"
                for path in (worktrees.main_checkout(root), *places)
            ),
        ]
        for file in (*files, *managed):
            if SettingsFile.read(file).values.get("disableAllHooks") is True:
                yield file, "disableAllHooks", True
        for file in managed:
            if SettingsFile.read(file).values.get("allowManagedHooksOnly") is True:
                yield file, "allowManagedHooksOnly", True

    def settings_probes(self, settings: SettingsFile, has_hooks: bool) -> Iterator[Probe]:
        days = settings.values.get("cleanupPeriodDays", DEFAULT_CLEANUP_DAYS)
        detail = (
            f"Claude Code deletes transcripts after {days} days. "
            "ax keeps what it has read, but not tool output."
        )
        fix = f"Run `ax install` to read them in time, or raise `cleanupPeriodDays` in {paths.tilde(settings.path)}."
        is_raised = isinstance(days, int) and days > DEFAULT_CLEANUP_DAYS
        yield Probe(
            "claude clean-up", detail, "" if (has_hooks and days != 0) or is_raised else fix
        )


SETUP = ClaudeSetup()
