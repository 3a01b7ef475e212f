"""Whether a session that no hook saw would have loaded the guidance or skill that an experiment wrote."""

import os
from functools import cached_property
from pathlib import Path

from ax_tui.clients.setup.skill_places import lists_one_of
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS, of_every_client
from ax_tui.core.paths import Client
from ax_tui.fixes.experiments.artifact import files_of, own_lines_of
from ax_tui.fixes.proposals.artifacts import guidance_mark
from ax_tui.history.ingest import spool
from ax_tui.hook.loading import Start, read_start, text_at
from ax_tui.store.ledger.models import Experiment


class WrittenGuidance:
    """It goes by the other files as they are today, since nothing records how they were."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._answers: dict[tuple[str, str | None, str, str], bool] = {}
        self._lists_skill: dict[Client, bool] = {}
        draft = experiment.draft
        said = [fix.new for fix in draft.fixes if fix.new.strip()]
        marks = [guidance_mark(each) for each in (experiment.lesson, draft.record) if each]
        own = [line for line, _ in own_lines_of(experiment)]
        self._signs = [b" ".join(e.encode().split()) for e in (*said, *marks, draft.text, *own)]

    def is_loaded(self, client: Client, folder: str | None, version: str, transcript: str) -> bool:
        if self._mends_other_files:
            return True
        own = (profile for profile in self._profiles if transcript.startswith(f"{profile}/"))
        key = (client, folder, next(own, str(paths.client_folder(client))), version)
        if key not in self._answers:
            text = text_at(Start(*key), self._as_written)
            self._answers[key] = any(sign in text for sign in self._signs)
        return self._answers[key]

    def is_skill_listed(self, client: Client, folder: str | None) -> bool:
        """For a session that began in this folder. A skill that ax did not write counts as listed."""
        checkout = self._experiment.checkout
        if checkout and folder != checkout and not CLIENTS[client].skills.reach_subfolders:
            return False
        if client not in self._lists_skill:
            files = list(map(Path, files_of(self._experiment)))
            root = Path(checkout) if checkout else None
            self._lists_skill[client] = not files or lists_one_of(files, root, client)
        return self._lists_skill[client]

    @cached_property
    def _mends_other_files(self) -> bool:
        """A fix to a script or a document works without being loaded."""
        names = of_every_client(lambda record: map(os.path.basename, record.guidance.names))
        rules = of_every_client(lambda record: record.guidance.rules_folders)
        return any(
            os.path.basename(fix.path) not in names
            and not any(f"{folder}/" in fix.path for folder in rules)
            for fix in self._experiment.draft.fixes
        )

    @cached_property
    def _profiles(self) -> list[str]:
        return [str(folder) for _, folder in spool.profiles()]

    @cached_property
    def _as_written(self) -> dict[str, bytes]:
        """An entry that has gone since is put back, for the sessions from before it went."""
        contents = {path: read_start(path) for path in files_of(self._experiment)}
        return {
            path: content + b"\n" + self._signs[0]
            for path, content in contents.items()
            if not any(sign in b" ".join(content.split()) for sign in self._signs)
        }
