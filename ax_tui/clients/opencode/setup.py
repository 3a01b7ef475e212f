"""OpenCode's settings, as installing, delivery and the doctor need them."""

from pathlib import Path

from ax_tui.clients.opencode import loading
from ax_tui.clients.setup.base import Setup
from ax_tui.core.clients import Skills
from ax_tui.core.paths import tilde
from ax_tui.hook.inclusion import is_only_imports
from ax_tui.hook.loading import Guide, Start


class OpenCodeSetup(Setup):
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        """A file that it falls back to will do, since a new AGENTS.md would hide that."""
        if checkout is None:
            files = [
                Path(loading.settings_folder(), "AGENTS.md"),
                Path.home() / ".claude/CLAUDE.md",
            ]
        else:
            files = [checkout / name for name in ("AGENTS.md", *loading.FALLBACKS)]
        return [files[0], *(file for file in files[1:] if file.is_file())]

    def user_skill_homes(self, profile: Path, skills: Skills) -> list[Path]:
        return super().user_skill_homes(Path(loading.settings_folder()), skills)

    def remedy(self, guide: Guide) -> str | None:
        if not guide.why or is_only_imports(guide):
            return None
        if guide.why == "dropped":
            return "Put what it needs in an AGENTS.md."
        return f"Copy what it needs into {tilde(guide.by)}."


SETUP = OpenCodeSetup()
