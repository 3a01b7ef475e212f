"""The JSON that scripts rely on. A key may be added, but never renamed or removed."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import msgspec

from ax_tui.core.times import iso

if TYPE_CHECKING:
    from ax_tui.core.events import Event
    from ax_tui.edits.edit import Edit
    from ax_tui.history.evidence import Cited
    from ax_tui.history.insights import Finding
    from ax_tui.history.retros import RetroView
    from ax_tui.history.sessions import SessionView
    from ax_tui.proposals.queue import ProposalView, Quote
    from ax_tui.store.commits import Commit

Json = dict[str, object]


def session(view: SessionView) -> Json:
    return {
        "id": view.id,
        "client": view.client,
        "parent": view.parent,
        "title": view.title,
        "repository": view.repository,
        "cwd": view.cwd,
        "started_at": iso(view.started_at),
        "ended_at": iso(view.ended_at),
        "prompts": view.prompts,
        "tool_calls": view.tool_calls,
        "failed_calls": view.failed_calls,
        "interrupts": view.interrupts,
        "rejections": view.rejections,
        "tokens": asdict(view.tokens),
    }


def turn(number: int, event: Event) -> Json:
    shape: Json = {"turn": number, "at": iso(event.at), "kind": event.kind, "text": event.text}
    if event.kind == "call":
        shape |= {"tool": event.name, "outcome": event.outcome, "exit_code": event.exit_code}
    return shape


def commit(found: Commit) -> Json:
    return {
        "sha": found.sha,
        "at": iso(found.authored_at),
        "author": found.author or None,
        "subject": found.subject,
        "files": found.files,
        "state": found.state,
    }


def cited(turns: list[Cited]) -> list[Json]:
    return [each._asdict() | {"at": iso(each.at)} for each in turns]


def finding(found: Finding) -> Json:
    session, number = found.place or (None, None)
    return {
        "label": found.label,
        "value": found.value,
        **found.facts,
        "session": session,
        "turn": number,
    }


def retro(view: RetroView) -> Json:
    return {"session": view.session.id, **msgspec.structs.asdict(view.retro), "author": view.author}


def proposal(view: ProposalView) -> Json:
    return {
        "sig": view.sig,
        "form": view.form,
        "title": view.headline,
        "text": view.draft.text,
        "confidence": view.confidence,
        "frequency": view.frequency,
        "sessions": view.sessions,
        "status": view.status,
        "repository": view.repository,
        "drafted_by": view.draft.author,
        "purpose": view.follow_up.purpose if view.follow_up else "fix",
    }


def quotes(found: list[Quote]) -> list[Json]:
    return [
        {"session": each.session, "at": iso(each.at), "quote": each.quote, "turn": each.turn}
        for each in found
    ]


def edits(planned: list[Edit]) -> list[Json]:
    return [{"path": str(edit.path), "diff": edit.diff} for edit in planned]


def changes(planned: list[Edit], is_written: bool) -> Json:
    written = dict.fromkeys(str(edit.path) for edit in planned if is_written)
    return {"written": list(written), "edits": edits(planned)}
