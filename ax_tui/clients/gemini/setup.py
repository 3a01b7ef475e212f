"""Gemini CLI's settings, as installing, delivery and the doctor need them."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ax_tui.clients.gemini import loading
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.base import Setup, Switch
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.core import paths
from ax_tui.core.clients import Skills
from ax_tui.core.probe import Probe
from ax_tui.hook.loading import Start


class GeminiSetup(Setup):
    # Where an administrator's settings are.
    managed_folder = Path(
        "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
    )
    steps_after_install = ("Gemini CLI runs hooks only in folders that you have trusted there.",)

    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        files = [Path(checkout or start.profile, name) for name in loading.names(start)]
        return sorted(files, key=lambda file: not file.is_file())

    def user_skill_homes(self, profile: Path, skills: Skills) -> list[Path]:
        """Its variable moves its whole home."""
        return [profile, *(profile.parent / name for name in skills.home_folders)]

    def switches(self, root: Path, folder: Path) -> Iterator[Switch]:
        """The lists of disabled hooks add up, so no later file undoes one."""
        managed = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        files = (
            self.managed_folder / "system-defaults.json",
            hooks.settings_path("gemini", None),
            hooks.settings_path("gemini", folder),
            Path(managed or self.managed_folder / "settings.json"),
        )
        found = {file: hooks.read_settings("gemini", file) for file in files}
        for file, settings in found.items():
            if isinstance(is_on := _setting(settings, "hooksConfig", "enabled"), bool):
                yield file, "hooksConfig.enabled", not is_on
        for file, settings in found.items():
            if f"/{hooks.LAUNCHER}" in str(_setting(settings, "hooksConfig", "disabled")):
                yield file, "hooksConfig.disabled", True

    def settings_probes(self, settings: SettingsFile, has_hooks: bool) -> Iterator[Probe]:
        if _setting(settings, "general", "sessionRetention", "enabled") is False:
            return
        age = _setting(settings, "general", "sessionRetention", "maxAge")
        detail = (
            f"Gemini CLI deletes transcripts after {age or '30d'}. "
            "ax keeps what it has read, but not tool output."
        )
        fix = (
            "Run `ax install` to read them in time, or raise `general.sessionRetention.maxAge` "
            f"in {paths.tilde(settings.path)}."
        )
        yield Probe("gemini clean-up", detail, "" if has_hooks or age else fix)


def _setting(settings: SettingsFile, *keys: str) -> Any:
    value: Any = settings.values
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


SETUP = GeminiSetup()
