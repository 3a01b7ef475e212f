"""The stage that keeps the search index up to date."""

import os
from collections.abc import Iterator

from ax_tui.clients.setup.installed_skills import SkillFile, project_skills, user_skills
from ax_tui.core.events import id_of
from ax_tui.core.findings import Retro
from ax_tui.core.pool import in_groups
from ax_tui.core.redaction import clean
from ax_tui.core.text import plain
from ax_tui.history.ingest.exclusions import current_exclusions
from ax_tui.history.session.sharing import in_tasks
from ax_tui.store.database import graph
from ax_tui.store.graph import chapters, commits, queues, retros, search
from ax_tui.store.graph.search import Document, Waiting
from ax_tui.store.ledger import entries, experiments, lessons, repositories


def index_turns() -> Iterator[None]:
    """Sessions go oldest first, so that the newest matches are those with the highest ids."""
    waiting = search.waiting_sessions("search")
    for batch in in_tasks(waiting, lambda session: session.turns):
        with graph.writing():
            for session in batch:
                search.index_turns(session.number, session.repository)
            chapters.note_indexed(session.number for session in batch)
            queues.done("search", (session.number for session in batch))
        yield


def index_documents() -> Iterator[None]:
    yield from index_turns()
    for batch in in_groups(search.waiting_sessions("retros"), lambda _: 1, queues.BATCH):
        with graph.writing():
            for session in batch:
                search.replace(-session.number, _retro(session))
            queues.done("retros", (session.number for session in batch))
        yield
    with graph.writing():
        search.replace("lessons", _lessons())
    _index_skills()


def index_commits(repository: str) -> None:
    search.replace(
        f"commits {repository}",
        (
            Document(
                c.sha,
                "commit",
                c.authored_at,
                "\n".join([c.subject, c.body, *c.files[:30]]),
                repository,
            )
            for c in commits.in_repository(repository)
            if c.state != "gone" or not commits.has_current(c.subject, repository)
        ),
    )


def _retro(session: Waiting) -> list[Document]:
    """What a derived retro says was tried or worked only repeats the turns."""
    derived = retros.derived(session.number)
    items = [*derived.failed, *derived.next]
    written = entries.latest_retro(session.id)
    own = written.retro if written else Retro()
    text = "\n".join([*own.tried, *own.worked, *own.failed, *own.next, *items])
    return (
        [Document(session.id, "retro", session.ended_at, text, session.repository)] if text else []
    )


def _lessons() -> Iterator[Document]:
    """Agents search too, so not one that is on trial, or that only an untrusted pack speaks for."""
    running = {experiment.lesson: not experiment.trial_seed for experiment in experiments.running()}
    for lesson in lessons.supported():
        text = lesson.draft.text
        if running.get(lesson.id, lesson.witnesses) and not lesson.draft.is_correction:
            yield Document(lesson.id, "lesson", lesson.last_at, text, lesson.repository)


def _index_skills() -> None:
    checkouts, exclusions = repositories.main_checkouts(), current_exclusions()
    found: list[tuple[SkillFile, str | None]] = [(skill, None) for skill in user_skills()]
    found += [
        (skill, repository)
        for repository in repositories.current(checkouts)
        for skill in project_skills(checkouts[repository])
    ]
    times = [_modified_at(skill.path) for skill, _ in found]
    places = str([(skill.path, repository) for skill, repository in found])
    stamp = id_of(places, str(times), exclusions.stamp)
    if stamp != queues.mark("skills"):
        documents = {
            (skill.name, repository): Document(
                plain(str(skill.path)),
                "skill",
                at,
                clean(f"{skill.name}\n{skill.text[:8_000]}"),
                repository,
            )
            for (skill, repository), at in zip(found, times, strict=True)
            if not (repository and exclusions.excludes_path(str(checkouts[repository])))
        }
        with graph.writing():
            search.replace("skills", documents.values())
            queues.set_mark("skills", stamp)


def _modified_at(path: os.PathLike[str]) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0
