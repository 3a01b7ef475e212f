"""The skills that are installed, read from where each client looks for them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from ax_tui.clients.setup.skill_places import skill_homes
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.documents import text_of
from ax_tui.core.markdown import front_matter
from ax_tui.core.paths import Client

SkillScope = Literal["user", "project", "plugin"]
SHIPPED_MARK = "<!-- shipped with ax "


@dataclass(frozen=True)
class SkillFile:
    """A plugin's skill is named `plugin:skill`, and a command in a folder `folder:command`."""

    name: str
    path: Path
    client: Client
    scope: SkillScope

    @cached_property
    def text(self) -> str:
        return text_of(self.path)

    @cached_property
    def fields(self) -> dict[str, str]:
        return front_matter(self.text)[0]

    @property
    def description(self) -> str:
        """Without one of its own, the first line stands in."""
        body = front_matter(self.text)[1] if "description" not in self.fields else ""
        return self.fields.get("description") or body.strip().partition("\n")[0].lstrip("# ")

    @property
    def is_shipped(self) -> bool:
        return SHIPPED_MARK in self.text


def user_skills() -> Iterator[SkillFile]:
    for client in paths.clients_in_view():
        profile = paths.client_folder(client)
        for folder in skill_homes(None, client):
            yield from _in(folder, client, "user")
        for plugin in sorted(profile.glob("plugins/cache/*/*/")):
            # Earlier versions stay in the cache.
            versions = (path for path in plugin.glob("*/") if not (path / ".orphaned_at").exists())
            if newest := max(versions, key=os.path.getmtime, default=None):
                yield from _in(newest, client, "plugin", f"{plugin.name}:")


def project_skills(checkout: str) -> Iterator[SkillFile]:
    if Path(checkout) != Path.home():
        for client in paths.clients_in_view():
            for name in CLIENTS[client].skills.project_folders:
                yield from _in(Path(checkout, name), client, "project")


def skills_for(checkout: str | None) -> list[SkillFile]:
    """All that a session in this checkout has, the project's own first."""
    return [*(project_skills(checkout) if checkout else ()), *user_skills()]


def _in(folder: Path, client: Client, scope: SkillScope, prefix: str = "") -> Iterator[SkillFile]:
    for pattern in CLIENTS[client].skills.patterns if os.path.isdir(folder) else ():
        for path in sorted(filter(os.path.isfile, folder.glob(pattern))):
            name = path.parent.name if path.name == "SKILL.md" else _command_name(path, folder)
            yield SkillFile(prefix + re.sub(r"[\ud800-\udfff]", "?", name), path, client, scope)


def _command_name(path: Path, folder: Path) -> str:
    return ":".join(path.relative_to(folder).with_suffix("").parts[1:])
