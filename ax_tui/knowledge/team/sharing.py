"""Records that arrive or change through git become proposals. None is in force until it is accepted."""

import contextlib
import os
from pathlib import Path

from ax_tui.core.errors import AxError
from ax_tui.core.events import id_of
from ax_tui.core.publishing import shareable_draft
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.knowledge.team import records
from ax_tui.knowledge.team.records import Record
from ax_tui.lessons.learning import stated
from ax_tui.lessons.learning.stated import Source
from ax_tui.store.database import ledger
from ax_tui.store.edits.pending import Pending
from ax_tui.store.graph import queues
from ax_tui.store.ledger import experiments, lesson_sources, repositories, statements


def read_records() -> None:
    """The stage. It only reads the checkouts."""
    checkouts = repositories.main_checkouts()
    for repository in repositories.current(checkouts):
        checkout = Path(checkouts[repository])
        with contextlib.suppress(OSError, AxError):
            if not records.is_kept_in(checkout):
                continue
            files = sorted((checkout / records.FOLDER).glob("records/*.toml"))
            stamp = id_of(str([(file.name, os.stat(file).st_mtime_ns) for file in files]))
            if stamp != queues.mark(f"records {repository}"):
                import_records(repository, records.read_all(Pending(), checkout)[0])
                for file in files:
                    queues.set_mark(f"record {file.stem}", "seen")
                queues.set_mark(f"records {repository}", stamp)


def import_records(repository: str, found: list[Record]) -> list[str]:
    """Returns the lesson of each record that did not start on this machine as it now stands."""
    with ledger.writing():
        foreign = {
            f"record:{record.id}": records.draft_of(record)
            for record in found
            if not _started_here(record)
        }
        earlier = statements.from_team_records()
        stated.withdraw(
            [
                statement
                for statement in earlier
                if repositories.current([statement.repository]) == [repository]
                and foreign.get(statement.cause or "") != statement.draft
            ]
        )
        lessons = []
        for cause, draft in foreign.items():
            quote = f"From the repository's `.ax/records/{draft.record}.toml`"
            if experiments.of_lesson(draft.record):
                lesson_sources.feed_if_free(draft.record, cause, repository)
            lessons.append(
                stated.state(
                    draft, Source("imported", quote, repository, cause=cause), draft.record
                )
            )
            propose_now(lessons[-1])
        return lessons


def _started_here(record: Record) -> bool:
    draft = shareable_draft(records.draft_of(record))
    own = [
        shareable_draft(experiment.draft)
        for experiment in experiments.of_lesson(record.id)
        if not experiment.draft.record
    ]
    return any((" ".join(e.text.split()), e.check) == (draft.text, draft.check) for e in own)
