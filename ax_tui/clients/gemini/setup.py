"""Gemini CLI's settings, as installing, delivery and the doctor need them."""

from pathlib import Path

from ax_tui.clients.gemini import loading
from ax_tui.clients.setup.base import Setup
from ax_tui.hook.loading import Start


class GeminiSetup(Setup):
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        return [Path(checkout or start.profile, name) for name in loading.NAMES]


SETUP = GeminiSetup()
