"""What the writer should not say again: the guidance and skills that exist, and the decisions made."""

from collections.abc import Iterator
from itertools import islice

from ax_tui.clients.setup.guidance import guidance_texts, memory_texts
from ax_tui.clients.setup.installed_skills import skills_for
from ax_tui.core import times
from ax_tui.core.publishing import without_homes
from ax_tui.core.redaction import clean
from ax_tui.core.text import count, one_line
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.fixes.reflect.room import fill
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.history.ingest.exclusions import current_exclusions
from ax_tui.store.graph import dossiers
from ax_tui.store.ledger import entries
from ax_tui.store.ledger.decisions import rejection_reason

LINES_AT_A_TIME = 12
MAX_RETROS = 40


def decisions(subject: Subject, room: int) -> list[str]:
    def line(status: str, text: str, why: str) -> Iterator[str]:
        yield f"- {status}: {one_line(text, 240)}" + (
            why and f" (the user's reason: {one_line(why, 160)})"
        )

    found = [
        proposal
        for proposal in list_proposals(None, repository=subject.repository or "")
        if not (proposal.follow_up or proposal.draft.is_correction)
        and (proposal.status != "open" or proposal.draft.author != "ax")
    ]
    found.sort(key=lambda proposal: proposal.status == "open")
    names = {"open": "already proposed"}
    lines = (
        line(
            names.get(proposal.status, proposal.status),
            proposal.draft.text,
            rejection_reason(proposal.sig),
        )
        for proposal in found
    )
    return fill(lines, room)


def skills(subject: Subject, room: int) -> list[str]:
    """Those that are installed, and those that sessions used, which may no longer be."""
    used = dossiers.skills_used(subject.shown)
    installed = {
        skill.name: skill for skill in skills_for(subject.checkout) if not skill.is_shipped
    }

    def pieces(name: str) -> Iterator[str]:
        yield f"- {one_line(name, 80)}" + (
            f" (used in {count(used[name], 'session')})" if name in used else ""
        )
        if name in installed:
            yield f"  {one_line(clean(installed[name].description), 160)}"

    return fill(map(pieces, used | installed), room)


def guidance(subject: Subject, room: int) -> list[str]:
    """Each file from its top, as far as there is room."""

    def pieces(path: str, text: str) -> Iterator[str]:
        lines = (f"> {one_line(line, 300)}" for line in clean(text).splitlines() if line.strip())
        yield f"\n{without_homes(path.removeprefix(f'{subject.checkout}/'))}:"
        while some := list(islice(lines, LINES_AT_A_TIME)):
            yield "\n".join(some)

    texts = guidance_texts(subject.checkout, subject.client)
    # Sessions in an excluded subfolder write to the project's memory too.
    if subject.path and not current_exclusions().has_a_folder_in(subject.path):
        texts |= memory_texts(subject.checkout, subject.client, shared=False)
    return fill((pieces(str(path), text[: 2 * room]) for path, text in texts.items()), room)


def retro_notes(subject: Subject, room: int) -> list[str]:
    """They have no turn to cite, so they only point to what is worth a look."""
    sessions = dossiers.session_ids(subject.shown, MAX_RETROS)
    written = filter(None, map(entries.latest_retro, sessions))
    lines = (
        iter([f"- {times.local_date(lesson.at)}, by the {lesson.author}: {one_line(item, 240)}"])
        for lesson in written
        for item in lesson.retro.next[:3]
    )
    return fill(lines, room)
