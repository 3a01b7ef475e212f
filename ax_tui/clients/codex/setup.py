"""Codex's settings, as installing, delivery and the doctor need them."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ax_tui.clients.codex import loading, mcp_config, trust
from ax_tui.clients.setup import hooks, worktrees
from ax_tui.clients.setup.base import Setup, Switch
from ax_tui.clients.setup.settings_file import SettingsFile, refusal
from ax_tui.core import git, paths, utf8
from ax_tui.core.probe import Probe
from ax_tui.core.text import series
from ax_tui.hook.loading import Guide, Start
from ax_tui.store.edits.edit import Edit, content_of
from ax_tui.store.edits.splices import Splice


class CodexSetup(Setup):
    steps_after_install = (trust.TRUST_STEP,)
    # Where an administrator's settings are.
    managed_folder = Path("/etc/codex")

    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        return [Path(loading.file_to_add_to(start))]

    def competing_folders(self, checkout: Path) -> list[Path]:
        """Each folder with a file of its own shares the limit with those above."""
        try:
            files = git.files_named(str(checkout), "AGENTS*.md")
        except git.GitError:
            return []
        return sorted({checkout / os.path.dirname(file) for file in files} - {checkout})

    def remedy(self, guide: Guide) -> str | None:
        """A fallback needs none, as it is only meant for a folder with no other file."""
        if guide.why == "limit":
            return f"Shorten it, or raise `project_doc_max_bytes` above {guide.by} in Codex's config.toml."
        if guide.why == "overridden" and os.path.basename(guide.path) in loading.NAMES:
            return f"Merge the two, or delete {paths.tilde(guide.by)}."
        return None

    def server_file(self, checkout: Path | None) -> Path:
        return mcp_config.config_path(checkout)

    def server_edit(
        self, checkout: Path | None, remove: bool, history: Sequence[Splice] = ()
    ) -> Edit | None:
        return mcp_config.edit_for(checkout, remove)

    def hook_checkouts(self, root: Path) -> list[Path]:
        return [worktrees.main_checkout(root)] if (root / ".codex").is_dir() else []

    def switches(self, root: Path, folder: Path) -> Iterator[Switch]:
        """The weakest first."""
        below = [path for path in (*reversed(folder.parents), folder) if path.is_relative_to(root)]
        for file in (
            self.managed_folder / "config.toml",
            paths.client_folder("codex") / "config.toml",
            *(path / ".codex/config.toml" for path in below),
            self.managed_folder / "managed_config.toml",
            self.managed_folder / "requirements.toml",
        ):
            features = _toml(file).get("features")
            for name in ("codex_hooks", "hooks") if isinstance(features, dict) else ():
                if features and isinstance(value := features.get(name), bool):
                    yield file, f"[features] {name} = false", not value

    def skipped_events(self, settings: SettingsFile) -> list[str]:
        return trust.untrusted(settings.path, list(hooks.registered(settings)))

    def hook_probes(self, installed: list[SettingsFile]) -> Iterator[Probe]:
        events = [event for settings in installed for event in self.skipped_events(settings)]
        if events:
            yield Probe("codex trust", f"Codex skips {series(events, 7)}.", trust.TRUST_STEP)
        else:
            yield Probe("codex trust", "Codex trusts all of ax's hooks.")

    def notes_on_removal(self, settings: SettingsFile, own: list[hooks.Registered]) -> list[str]:
        if any(hook.group_index + 1 < len(settings.values["hooks"][hook.event]) for hook in own):
            return ["The hooks after ax's move up, so Codex will ask you to trust them again."]
        return []


def _toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(utf8.decode(content_of(file) or b"", paths.tilde(file)))
    except ValueError as error:
        raise refusal(file, f"it is not valid TOML ({error})") from None


SETUP = CodexSetup()
