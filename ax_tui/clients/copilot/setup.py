"""Copilot CLI's settings, as installing, delivery and the doctor need them."""

from pathlib import Path

from ax_tui.clients.copilot import loading
from ax_tui.clients.setup.base import Setup
from ax_tui.hook.loading import Start


class CopilotSetup(Setup):
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        if checkout is None:
            return [Path(start.profile, loading.OWN_NAME)]
        files = [checkout / name for name in loading.NAMES]
        return [*(file for file in files if file.is_file()), *files[:2]]


SETUP = CopilotSetup()
