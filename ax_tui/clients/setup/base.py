"""What each client's own `setup` module says about its settings."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from ax_tui.clients.setup.hooks import Registered
from ax_tui.clients.setup.settings_file import SettingsFile
from ax_tui.core.clients import CLIENTS, Skills
from ax_tui.core.paths import Client
from ax_tui.core.probe import Probe
from ax_tui.hook.loading import Guide, Start
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.splices import Splice

# A file, a setting as it is written there, and whether it switches the hooks off.
Switch = tuple[Path, str, bool]


class Setup(ABC):
    """The defaults are those of a client with no hooks and no MCP servers.

    A `checkout` of None stands for the user's own set-up.
    """

    # What the user must do once the hooks are installed.
    steps_after_install: tuple[str, ...] = ()

    @abstractmethod
    def guidance_candidates(self, checkout: Path | None, start: Start) -> list[Path]:
        """The files in which ax may put an entry, the best first."""

    def user_skill_homes(self, profile: Path, skills: Skills) -> list[Path]:
        """The user's folders whose `skills` it reads, the usual one first."""
        return [profile, *(Path.home() / name for name in skills.home_folders)]

    def competing_folders(self, checkout: Path) -> list[Path]:
        """The subfolders whose own guidance an addition above them could push out."""
        return []

    def remedy(self, guide: Guide) -> str | None:
        """What makes it load a file that it passes over. None if that is meant to be so."""
        return None

    def server_file(self, checkout: Path | None) -> Path | None:
        """Where its MCP servers are registered."""
        return None

    def server_edit(
        self, checkout: Path | None, remove: bool, history: Sequence[Splice] = ()
    ) -> Edit | None:
        """None if all is as it should be. A server of ax's name which ax did not add is left alone."""
        return None

    def hook_checkouts(self, root: Path) -> list[Path]:
        """Those whose hook files it reads when it starts in this checkout."""
        return [root]

    def switches(self, root: Path, folder: Path) -> Iterable[Switch]:
        """The settings that turn hooks on or off in this folder of `root`. The last one counts."""
        return ()

    def skipped_events(self, settings: SettingsFile) -> list[str]:
        """Those of ax's hooks in this file that the client will not run until the user trusts them."""
        return []

    def hook_probes(self, installed: list[SettingsFile]) -> Iterable[Probe]:
        """The doctor's further checks of the files that have ax's hooks."""
        return ()

    def settings_probes(self, settings: SettingsFile, has_hooks: bool) -> Iterable[Probe]:
        """The doctor's further checks of the user's hook file."""
        return ()

    def notes_on_removal(self, settings: SettingsFile, own: list[Registered]) -> list[str]:
        """What the user should know before these hooks are taken out."""
        return []


def setup_of(client: Client) -> Setup:
    setup: Setup = CLIENTS[client].code("setup").SETUP
    return setup
