"""Pi's settings, as installing, delivery and the doctor need them."""

from pathlib import Path

from ax_tui.clients.pi import loading
from ax_tui.clients.setup.base import Setup
from ax_tui.core.paths import tilde
from ax_tui.hook.inclusion import is_only_imports
from ax_tui.hook.loading import Guide, Start, present


class PiSetup(Setup):
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        folder = str(checkout or start.profile)
        found = present(folder, loading.NAMES, {})
        return [Path(found[0].path) if found else Path(folder, "AGENTS.md")]

    def remedy(self, guide: Guide) -> str | None:
        return (
            f"It loads one file a folder, so copy what it needs into {tilde(guide.by)}."
            if guide.why and not is_only_imports(guide)
            else None
        )


SETUP = PiSetup()
