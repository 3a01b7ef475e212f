"""L3 of `.ax/`: one file for each accepted lesson, so that two people's lessons never conflict."""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ax_tui.core import clock, git, times, utf8
from ax_tui.core.checks import schema
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Form
from ax_tui.core.paths import Client, tilde
from ax_tui.core.publishing import shareable_draft
from ax_tui.core.shell.bypass import advises_a_bypass
from ax_tui.core.text import count
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.knowledge.team.topics import domain_and_topic
from ax_tui.lessons.learning.audience import only_client
from ax_tui.lessons.learning.own_words import tidied
from ax_tui.store.edits.edit import resolved
from ax_tui.store.edits.pending import Pending
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger import evidence

FOLDER = ".ax"
FORMAT = 1
Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


class Provenance(Struct, omit_defaults=True):
    accepted: str = ""
    sessions: int = 0
    origins: list[str] = []


class Record(Struct, kw_only=True):
    """It holds the words that were accepted, and nothing else from any transcript. `check` is JSON.

    `corrected` are the lines of guidance that give the lesson, each as it is and as it was.
    """

    format: int = FORMAT
    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{16}$")]
    title: str
    text: str
    domain: Name
    topic: Name
    form: Form = "guidance"
    phases: list[str] = []
    reason: str = ""
    verdict: str = ""
    check: str = ""
    symptom: str = ""
    client: Client | msgspec.UnsetType = msgspec.UNSET
    corrected: list[tuple[str, str]] | msgspec.UnsetType = msgspec.UNSET
    provenance: Provenance = msgspec.field(default_factory=Provenance)


def is_kept_in(checkout: Path) -> bool:
    return (checkout / FOLDER).is_dir()


def own_path(checkout: Path, *parts: str) -> Path:
    """A symlink in `.ax/` came through git, and could lead ax to write over any file."""
    path = resolved(checkout).joinpath(FOLDER, *parts)
    if resolved(path) != path:
        raise AxError(
            f"{tilde(path)} leads through a symlink. Replace that with a real file or folder."
        )
    return path


def path_of(checkout: Path, record: str) -> Path:
    return own_path(checkout, "records", f"{record}.toml")


def record_of(proposal: ProposalView, form: Form, checkout: Path, written: list[Splice]) -> Record:
    draft = shareable_draft(proposal.draft)
    domain, topic = domain_and_topic(draft)
    origins: list[str] = sorted({quote.origin for quote in evidence.of_lesson(proposal.lesson)})
    calls = proposal.toll.model_calls
    cost = f", and took {count(calls, 'model call')}" if calls else ""
    return Record(
        id=proposal.lesson,
        title=draft.title,
        text=" ".join(draft.text.split()),
        domain=domain,
        topic=topic,
        form=form,
        phases=draft.phases,
        reason=f"It came up in {count(proposal.sessions, 'session')}{cost}.",
        check=json.dumps(draft.check, ensure_ascii=False) if draft.check else "",
        symptom=draft.symptom,
        client=only_client(proposal.lesson, draft) or msgspec.UNSET,
        corrected=(draft.is_only_a_command and _shared_corrections(checkout, written))
        or msgspec.UNSET,
        provenance=Provenance(times.local_date(clock.now()), proposal.sessions, origins),
    )


def _shared_corrections(checkout: Path, written: list[Splice]) -> list[tuple[str, str]]:
    """A file that git does not track may be private, so none of its lines goes into a record."""
    try:
        return [
            each.correction
            for each in written
            if each.corrects and git.run(str(checkout), "ls-files", "--", f":(literal){each.path}")
        ]
    except git.GitError:
        return []


def write(pending: Pending, checkout: Path, record: Record) -> None:
    import tomli_w

    pending.write(path_of(checkout, record.id), tomli_w.dumps(msgspec.to_builtins(record)).encode())


def read_all(pending: Pending, checkout: Path) -> tuple[list[Record], list[str]]:
    """The records, and what is wrong with each file that is not one."""
    found, problems = [], []
    for path in pending.files_in(checkout / FOLDER / "records", "*.toml"):
        try:
            text = utf8.decode(pending.content(path) or b"", tilde(path))
            found.append(_parsed(text, path.stem))
        except utf8.NotUtf8 as error:
            problems.append(f"{error} It was left out.")
        except (ValueError, RecursionError, AxError) as error:
            problems.append(f"{tilde(path)} was left out: {error}. Fix or delete it.")
    return found, problems


def _parsed(text: str, name: str) -> Record:
    values = tomllib.loads(text)
    if isinstance(written := values.get("format"), int) and written != FORMAT:
        raise ValueError("it was written by a newer ax")
    record = msgspec.convert(values, Record)
    if record.id != name:
        raise ValueError("its name is not its id")
    if record.check:
        schema.validate(json.loads(record.check))
    if advises_a_bypass(record.text) or not re.search(r"\w", record.text):
        raise ValueError("its text is empty, or teaches a way round a safeguard")
    record.title, record.text, record.reason = (
        tidied(record.title, 100),
        tidied(record.text, 1_500),
        tidied(record.reason),
    )
    record.verdict = tidied(record.verdict, 40)
    return record


def draft_of(record: Record) -> Draft:
    return Draft(
        title=record.title,
        text=record.text,
        name=record.topic,
        when="before starting work in which this could come up",
        steps=[record.text],
        form=record.form if record.form in ("hook", "hint") and record.check else "guidance",
        check=json.loads(record.check) if record.check else None,
        symptom=record.symptom,
        phases=record.phases,
        record=record.id,
        corrected=record.corrected,
        client=record.client or None,
    )
