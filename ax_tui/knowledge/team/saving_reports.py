"""Save a flagged incident or a review, and propose its lesson. Only the ledger is written.

What is said outright is saved anywhere. In an excluded or forgotten folder, nothing is added to it.
"""

import contextlib
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import git
from ax_tui.core.entry_bodies import Account, Incident, Learning, Review, Reviewed
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Author, Draft
from ax_tui.core.places import Place
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.history.ingest.exclusions import current_exclusions
from ax_tui.history.queries import transcripts
from ax_tui.history.queries.sessions import SessionView
from ax_tui.history.repositories.stage import repository_at
from ax_tui.knowledge.team import incidents
from ax_tui.lessons.learning.own_words import draft_from
from ax_tui.lessons.learning.stated import Source, state
from ax_tui.lessons.learning.verifier import ensure_specific
from ax_tui.store.database import ledger
from ax_tui.store.diary.writing import write_once
from ax_tui.store.graph import sessions

MAX_FAILURES = 5
MAX_FILES = 50
EXCLUDED = "This folder is excluded or forgotten, so ax keeps only what was said, in its diary."


class Flagged(Struct):
    """`entries` maps each id to its kind. With a `receipt`, nothing is saved yet."""

    entries: dict[str, str] = {}
    sig: str | None = None
    notes: list[str] = []
    receipt: str | None = None


class Scene(Struct, frozen=True):
    """Where an incident happened, and the state of the checkout at the time."""

    folder: str
    branch: str = ""
    changed: list[str] = []


def is_excluded(folder: Path) -> bool:
    return current_exclusions().excludes_path(str(folder.absolute()))


def unless_excluded(session: SessionView | None) -> SessionView | None:
    """The session, if it may be used. It may have been read before its folder was excluded."""
    return (
        None
        if session is None or current_exclusions().excludes_path(_folder_of(session))
        else session
    )


def scene_at(folder: Path) -> Scene:
    folder, exclusions = folder.absolute(), current_exclusions()
    place = Place(str(folder))
    if exclusions.excludes_path(str(folder)) or not (folder.is_dir() and place.git_folder):
        return Scene(str(folder))
    changed = []
    with contextlib.suppress(git.GitError):
        changed = git.changed_files(place.root)
    allowed = (each for each in changed if not exclusions.excludes_path(f"{place.root}/{each}"))
    return Scene(str(folder), clean(place.branch), list(map(clean, islice(allowed, MAX_FILES))))


def save_flag(
    text: str, account: Account, scene: Scene, session: SessionView | None, author: Author
) -> Flagged:
    folder, done = Path(scene.folder), Flagged()
    excluded = is_excluded(folder)
    repository, checkout = (
        repository_at(folder) if folder.is_dir() and not excluded else (None, None)
    )
    session = None if excluded else unless_excluded(session)
    own_id = session.id if session else None
    incident = Incident(
        what_happened=account.what_happened,
        root_cause=account.root_cause,
        context_gap=account.context_gap,
        tool_pattern=account.tool_pattern,
        severity=incidents.severity_of(account),
        paths=account.paths,
        tags=account.tags,
        raw=text,
        repository=checkout,
        branch=scene.branch if checkout else "",
        dirty_files=scene.changed if checkout else [],
        recent_failures=_last_failures(session) if session else [],
    )
    with ledger.writing():
        incident_id = write_once(incident, author, own_id, account.tags)
        done.entries[incident_id] = "episodic"
        is_general = incidents.is_about_every_project(account)
        if excluded and not is_general:  # With no repository, it would be proposed for all others.
            done.notes.append(EXCLUDED)
            return done
        try:
            draft = draft_of(account)
        except AxError as error:
            done.notes.append(f"The incident is saved, but nothing is proposed. {error}")
            return done
        home = "" if is_general else repository or ""
        quote = f"From an incident: {one_line(account.what_happened)}"
        proposal = _propose(draft, author, quote, home, own_id or "")
        learning = Learning(
            *(account.fix, account.watch_for, "project" if home else "user", incident.severity),
            *(account.paths, account.tags, proposal.lesson),
        )
        done.entries[write_once(learning, author, own_id, account.tags, [incident_id])] = "semantic"
        done.sig = proposal.sig
    return done


def draft_of(account: Account) -> Draft:
    if not account.fix:
        raise AxError("It states no fix. Flag it again with a `Fix:` line, once there is one.")
    ensure_specific(account.fix)
    return draft_from(account.fix)


def draft_with_fixes(review: Review) -> Draft:
    return replace(draft_from(review.next), fixes=review.fixes)


def propose_review(
    review: Review, repository: str, session_id: str, author: Author, new_id: str = ""
) -> ProposalView:
    """A lesson that is new gets `new_id`, if there is one."""
    quote = f"From a review: {review.actual}"
    return _propose(draft_with_fixes(review), author, quote, repository, session_id, new_id)


def save_review(
    review: Review, repository: str, session_id: str, author: Author, new_id: str = ""
) -> ProposalView:
    with ledger.writing():
        proposal = propose_review(review, repository, session_id, author, new_id)
        write_once(Reviewed(proposal.lesson, review), author, session_id or None, review.tags)
    return proposal


def save_only_the_answers(review: Review, author: Author) -> None:
    """For an excluded folder. The fixes quote its files."""
    write_once(Reviewed("", replace(review, fixes=[])), author, None, review.tags)


def _propose(
    draft: Draft, author: Author, quote: str, repository: str, session_id: str, new_id: str = ""
) -> ProposalView:
    source = Source("person" if author == "user" else "agent", quote, repository, session_id)
    return find_proposal(propose_now(state(draft, source, new_id)))


def _last_failures(session: SessionView) -> list[str]:
    exclusions, folder = current_exclusions(), _folder_of(session)
    failed = [
        f"{one_line(turn.text, 120) or turn.name}: {one_line(turn.output, 200)}"
        for turn in transcripts.turns_of(session)
        if turn.outcome in ("failed", "denied") and not exclusions.excludes_turn(turn, folder)
    ]
    return failed[-MAX_FAILURES:]


def _folder_of(session: SessionView) -> str:
    return stored.cwd if (stored := sessions.with_id(session.id)) else ""
