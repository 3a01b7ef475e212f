"""Pack this machine's learnings, import somebody else's, and say whose count."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from ax_tui.actions import propose_from_text
from ax_tui.actions.current_context import Checkout
from ax_tui.core.entry_bodies import Imported, Incident, Learning, Reviewed
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.paths import tilde
from ax_tui.core.text import one_line
from ax_tui.fixes.lesson_list import LessonView, list_lessons
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning import records
from ax_tui.lessons.learning.own_words import draft_from, tidied
from ax_tui.lessons.learning.stated import Source
from ax_tui.lessons.learning.verifier import ensure_specific
from ax_tui.store.database import ledger
from ax_tui.store.diary import packs, sealing, writing
from ax_tui.store.diary.packs import Pack
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit, content_of, resolved
from ax_tui.store.ledger import authors, entries, statements
from ax_tui.store.ledger.authors import Author
from ax_tui.store.ledger.entries import Entry
from ax_tui.store.ledger.lessons import standing_ids


class Arrival(Struct):
    signer: str
    weight: float
    sigs: list[str] = []
    notes: list[str] = []


def plan_pack(scope: Scope, budget: int) -> Pack:
    """The most often witnessed first. A retired lesson stays behind."""
    lessons = {lesson.id: lesson for lesson in list_lessons(scope.repository)}
    aliases = standing_ids()
    groups: dict[str, list[Entry]] = {}
    for entry in [*entries.of_form("learning"), *entries.of_form("review")]:
        lesson = aliases.get(str(entry.body.get("lesson")), "")
        if lesson in lessons and not entry.is_imported:
            groups.setdefault(lesson, []).append(entry)
    if not groups:
        raise AxError(
            f"There is no learning to pack for {scope.label}. They come from `ax flag` and `ax aar`."
        )
    order = sorted(groups, key=lambda each: (-max(lessons[each].sessions, len(groups[each])), each))
    pack = packs.pack_of([_told(lessons[each], groups[each]) for each in order], budget)
    if not pack.entries:
        raise AxError(f"No learning fits in {budget:,} tokens. Raise --budget.")
    return pack


def _told(lesson: LessonView, group: list[Entry]) -> tuple[Entry, list[Entry]]:
    """A lesson's latest learning, and its incidents. A review is both, without the files that it quotes."""
    learnings = [entry for entry in group if entry.form == "learning"]
    reviews = [entry for entry in group if entry.form == "review"]
    sources = dict.fromkeys(other for entry in learnings for other in entry.related("derived_from"))
    incidents = [entry for other in sources for entry in entries.with_id(other)]
    incidents += map(_as_an_incident, reviews)
    return (learnings[-1] if learnings else _as_a_learning(reviews[-1], lesson)), incidents


def _as_an_incident(entry: Entry) -> Entry:
    review = entry.read_as(Reviewed).review
    incident = Incident(
        what_happened=review.actual,
        root_cause=review.why,
        context_gap="",
        tool_pattern="",
        severity="medium",
        paths=[],
        tags=review.tags,
        raw="",
        repository=None,
        branch="",
        dirty_files=[],
        recent_failures=[],
    )
    return _saying(entry, incident)


def _as_a_learning(entry: Entry, lesson: LessonView) -> Entry:
    """In the lesson's own words, as it may have been reworded since the review."""
    steps = (f"{number}. {step}" for number, step in enumerate(lesson.draft.steps, 1))
    learning = Learning(
        fix="\n".join([lesson.draft.text, *steps]),
        watch_for="",
        scope="project" if lesson.repository else "user",
        severity="medium",
        paths=[],
        tags=entry.tags,
        lesson=lesson.id,
    )
    return _saying(entry, learning)


def _saying(entry: Entry, body: Struct) -> Entry:
    form, kind = writing.FORMS[type(body)]
    return replace(entry, form=form, kind=kind, body=asdict(body))


def edit_for(pack: Pack, file: Path) -> Edit:
    before = content_of(path := resolved(file))
    if before and b'"signer": "did:key:' not in before[:200]:
        raise AxError(f"{tilde(path)} exists, and is not a pack. Name another file.")
    return Edit(path, before, pack.as_a_file())


def write_pack(edit: Edit) -> None:
    journal.apply([edit])


def import_pack(content: bytes, name: str, checkout: Checkout | None) -> Arrival:
    """Its lessons become proposals. None is in force until it is accepted."""
    pack = packs.read_pack(content, name)
    if pack.signer == sealing.own_signer():
        raise AxError("This machine made that pack, so it has those learnings already.")
    arrival = Arrival(pack.signer, authors.weights().get(pack.signer, 0))
    repository, lessons, kept = checkout.repository if checkout else "", {}, []
    with ledger.writing():
        for entry, incidents in pack.learnings():
            learning = entry.read_as(Learning)
            try:
                ensure_specific(tidied(learning.fix))
                draft = draft_from(learning.fix)
            except AxError as error:
                arrival.notes.append(f"“{one_line(learning.fix, 60)}” was left out. {error}")
                continue
            told = next(
                (tidied(entry.read_as(Incident).what_happened, 200) for entry in incidents), ""
            )
            source = Source(
                "imported",
                f"From a pack by {pack.signer[-8:]}: {told or draft.text}",
                "" if learning.scope == "user" else repository,
                signer=pack.signer,
                incidents=len(incidents),
            )
            proposal = propose_from_text.propose(draft, source)
            lessons[entry.id] = proposal.lesson
            arrival.sigs.append(proposal.sig)
            kept += [*incidents, entry]
        for each in kept:
            entries.insert(each)
        if lessons:
            writing.write_once(
                Imported(pack.signer, repository, lessons), "user", None, (), lessons
            )
    return arrival


def list_authors() -> list[Author]:
    return authors.listed()


def trust(given: str, weight: float, name: str | None) -> Author:
    """`given` is a whole key, or the name or any part of the key of a known author."""
    if not 0 <= weight <= 1:
        raise UsageError("A weight is from 0 to 1.")
    known = [
        author
        for author in authors.listed()
        if given and (given == author.name or given in author.signer)
    ]
    if len(known) != 1 and not sealing.public_key(given):
        raise AxError(f"{given!r} is no key, and no one author's. `ax diary trust` lists them.")
    author = known[0] if len(known) == 1 else Author(given, 0, "", 0)
    author = author._replace(
        weight=weight, name=author.name if name is None else one_line(name, 40)
    )
    with ledger.writing():
        authors.trust(author)
        for lesson in statements.lessons_signed_by(author.signer):
            records.rebuild(lesson)
    return author
