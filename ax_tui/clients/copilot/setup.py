"""Copilot CLI's settings, as installing, delivery and the doctor need them."""

from collections.abc import Iterator
from pathlib import Path

from ax_tui.clients.copilot import loading
from ax_tui.clients.setup.base import Setup, Switch
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.core import paths
from ax_tui.hook.loading import Start


class CopilotSetup(Setup):
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        if checkout is None:
            return [Path(start.profile, loading.OWN_NAME)]
        files = [checkout / name for name in loading.NAMES]
        return [*(file for file in files if file.is_file()), *files[:2]]

    def switches(self, root: Path, folder: Path) -> Iterator[Switch]:
        for file in (
            paths.client_folder("copilot") / "settings.json",
            root / ".github/copilot/settings.json",
            root / ".github/copilot/settings.local.json",
        ):
            if SettingsFile.read(file, allows_comments=True).values.get("disableAllHooks") is True:
                yield file, "disableAllHooks", True


SETUP = CopilotSetup()
