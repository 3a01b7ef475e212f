"""Store a flagged incident and its learning, and propose that at once."""

import contextlib
from pathlib import Path

from msgspec import Struct

from ax_tui.actions import stating
from ax_tui.actions.surroundings import Checkout, checkout_at, session_meant
from ax_tui.core import config
from ax_tui.core.accounts import Account, Incident, Learning
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Writer
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.diary.writing import write_once
from ax_tui.history import transcripts
from ax_tui.history.sessions import SessionView
from ax_tui.knowledge import incidents
from ax_tui.knowledge.wording import draft_from
from ax_tui.lessons.stated import Source
from ax_tui.lessons.verifier import ensure_specific
from ax_tui.llm.backend import ModelError
from ax_tui.rules.places import Place
from ax_tui.sources import git
from ax_tui.store.database import ledger

MAX_FAILURES = 5


class Flagged(Struct):
    """`entries` maps each id to its kind."""

    entries: dict[str, str] = {}
    sig: str | None = None
    notes: list[str] = []


def flag(
    text: str, folder: Path, session_id: str | None, author: Writer, model: str = ""
) -> Flagged:
    if len(text) > incidents.MAX_LENGTH:
        raise UsageError(
            f"The text has {len(text):,} characters, and {incidents.MAX_LENGTH:,} is the most. Shorten it."
        )
    text, done = clean(text), Flagged()
    checkout, session = checkout_at(folder), session_meant(session_id)
    account = incidents.account_of(text)
    if model := model or config.model_in_use():
        try:
            account = incidents.account_by_model(text, model)
        except ModelError as error:
            done.notes.append(f"It was read without a model. {error}")
    incident, own_id = _incident(text, account, checkout, session), session.id if session else None
    with ledger.writing():
        incident_id = write_once(incident, author, own_id, account.tags)
        done.entries[incident_id] = "episodic"
        try:
            if not account.fix:
                raise AxError(
                    "It states no fix. Flag it again with a `Fix:` line, once there is one."
                )
            ensure_specific(account.fix)
            draft = draft_from(account.fix)
        except AxError as error:
            done.notes.append(f"The incident is saved, but nothing is proposed. {error}")
            return done
        is_general = checkout is None or incidents.is_about_every_project(account)
        repository = checkout.repository if checkout and not is_general else ""
        quote = f"From an incident: {one_line(account.what_happened)}"
        proposal = stating.propose(
            draft,
            Source("person" if author == "user" else "agent", quote, repository, own_id or ""),
        )
        learning = Learning(
            *(
                account.fix,
                account.watch_for,
                "user" if is_general else "project",
                incident.severity,
            ),
            *(account.paths, account.tags, proposal.lesson),
        )
        done.entries[write_once(learning, author, own_id, account.tags, [incident_id])] = "semantic"
        done.sig = proposal.sig
    return done


def _incident(
    text: str, account: Account, checkout: Checkout | None, session: SessionView | None
) -> Incident:
    dirty = []
    with contextlib.suppress(git.GitError):
        dirty = git.changed_files(str(checkout.path)) if checkout else []
    failed = (
        [each for each in transcripts.turns_of(session) if each.outcome in ("failed", "denied")]
        if session
        else []
    )
    return Incident(
        *(account.what_happened, account.root_cause, account.context_gap, account.tool_pattern),
        *(incidents.severity_of(account), account.paths, account.tags, text),
        str(checkout.path) if checkout else None,
        clean(Place(str(checkout.path)).branch) if checkout else "",
        list(map(clean, dirty[:50])),
        [
            f"{one_line(each.text, 120) or each.name}: {one_line(each.output, 200)}"
            for each in failed[-MAX_FAILURES:]
        ],
    )
