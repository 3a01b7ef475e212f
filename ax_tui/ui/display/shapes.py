"""The JSON that scripts rely on. A key may be added, but never renamed or removed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import asdict

from ax_tui.core.text import reference
from ax_tui.core.times import iso

if TYPE_CHECKING:
    from ax_tui.core.events import Event
    from ax_tui.core.tolls import Toll
    from ax_tui.fixes.proposals.queue import ProposalView, Quote
    from ax_tui.fixes.reflect.patterns import Pattern
    from ax_tui.history.queries.costs import Spend
    from ax_tui.history.queries.nearby import Near
    from ax_tui.history.queries.recall import Hit
    from ax_tui.history.queries.retros import RetroView
    from ax_tui.history.queries.sessions import SessionView
    from ax_tui.knowledge.advisor.answering import Answer
    from ax_tui.knowledge.advisor.traces import Scored
    from ax_tui.knowledge.evidence import Cited
    from ax_tui.knowledge.project.context import Context
    from ax_tui.knowledge.team.saving_reports import Flagged
    from ax_tui.lessons.insights import Insight
    from ax_tui.store.diary.reading import Link
    from ax_tui.store.edits.edit import Edit
    from ax_tui.store.graph.commits import Commit
    from ax_tui.store.ledger.entries import Entry

Json = dict[str, object]
MAX_REFS = 10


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
        **spend(view.spend),
    }


def spend(spent: Spend) -> Json:
    return {"cost_usd": spent.known_dollars, "unpriced_tokens": spent.unpriced_tokens}


def toll(taken: Toll) -> Json:
    return {
        "cost_usd": round(taken.dollars, 6) or None,
        "model_calls": taken.model_calls,
        "minutes": round(taken.minutes, 1),
        "interventions": taken.interventions,
        "unpriced_tokens": taken.unpriced_tokens,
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
    return [citation._asdict() | {"at": iso(citation.at)} for citation in turns]


def finding(found: Insight) -> Json:
    session, number = found.place or (None, None)
    return {
        "label": found.label,
        "value": found.value,
        **found.facts,
        **(spend(found.spend) if found.spend else {}),
        **({} if found.toll is None else {"toll": toll(found.toll)}),
        "session": session,
        "turn": number,
    }


def retro(view: RetroView) -> Json:
    return {
        "session": view.session.id,
        **asdict(view.retro),
        "author": view.author,
        "ending": asdict(view.ending) if view.ending else None,
        "corrected": list(map(asdict, view.corrected)),
    }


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
        "toll": toll(view.toll),
    }


def quotes(found: list[Quote]) -> list[Json]:
    return [
        {"session": quote.session, "at": iso(quote.at), "quote": quote.quote, "turn": quote.turn}
        for quote in found
    ]


def pattern(found: Pattern) -> Json:
    return {
        "id": found.id,
        "kind": found.kind,
        "title": found.title,
        "sessions": found.sessions,
        "count": len(found.rows),
        "wasted_calls": found.calls,
        "wasted_tokens": found.tokens,
        "toll": toll(found.toll),
        "last_at": iso(found.rows[0].at),
        "sig": found.proposal and found.proposal.sig,
        "why_not": found.why_not,
        "evidence": [
            {"ref": reference(quote.session, quote.turn), "quote": quote.quote}
            for quote in found.evidence[:MAX_REFS]
        ],
    }


def edits(planned: list[Edit]) -> list[Json]:
    return [{"path": str(edit.path), "diff": edit.diff} for edit in planned]


def changes(planned: list[Edit], is_written: bool) -> Json:
    written = dict.fromkeys(str(edit.path) for edit in planned if is_written)
    return {"written": list(written), "edits": edits(planned)}


def hit(found: Hit) -> Json:
    return {
        "source": found.source,
        "id": found.id,
        "session": found.session and found.session.id,
        "at": iso(found.at),
        "snippet": found.snippet,
        "highlights": found.highlights,
        "kind": found.kind,
        "turn": found.turn,
        "repository": found.repository,
        "open": found.open_command,
        "resume": found.session and found.session.resume_command,
    }


def context(found: Context) -> Json:
    return {
        "repository": found.scope.path,
        "checkout": found.scope.checkout,
        "stack": list(map(asdict, found.stack)),
        "git": {
            "branch": found.git.branch or None,
            "changed": found.git.changed,
            "commits": [
                {"sha": commit.sha, "subject": commit.subject} for commit in found.git.commits
            ],
            "problem": found.git.problem,
        },
        "commands": [
            {
                "command": known.command,
                "kind": known.kind,
                "folder": known.folder,
                "sessions": known.sessions,
            }
            for known in found.commands
        ],
        "lessons": [{"id": key, "text": text} for key, text in found.lessons.items()],
        "friction": list(map(finding, found.friction)),
    }


def near(found: Near) -> Json:
    return session(found.session) | {
        "evidence": found.evidence,
        "why": found.why,
        "turn": found.turn,
    }


def flagged(done: Flagged) -> Json:
    entries = [{"id": each, "kind": kind} for each, kind in done.entries.items()]
    return {"entries": entries, "proposals": [done.sig] if done.sig else [], "notes": done.notes}


def entry(found: Entry) -> Json:
    from ax_tui.store.diary.reading import summary

    relations = [{"type": relation, "id": other} for relation, other in found.relations]
    own = {"at": iso(found.at), "relations": relations, "summary": summary(found)}
    return asdict(found) | own


def link(found: Link) -> Json:
    from ax_tui.store.diary.reading import summary

    return {
        "from": found.parent,
        "type": found.relation,
        "id": found.id,
        "form": found.entry.form if found.entry else None,
        "summary": summary(found.entry) if found.entry else None,
    }


def answer(given: Answer) -> Json:
    return {
        "answer": given.trace.answer,
        "confidence": given.trace.confidence,
        "sources": msgspec.to_builtins(given.trace.sources),
        "trace_index": given.trace.index or None,
        "id": given.id,
        "checkpoint": given.trace.checkpoint,
        "model": given.trace.model or None,
        "note": given.note or None,
    }


def scored(found: Scored) -> Json:
    said = found.feedback
    return {
        "trace_index": found.trace.index,
        "id": found.id,
        "at": iso(found.at),
        "question": found.trace.question,
        "answer": found.trace.answer,
        "confidence": found.trace.confidence,
        "checkpoint": found.trace.checkpoint,
        "score": said.score if said else None,
        "label": said.label or None if said else None,
        "comment": said.comment or None if said else None,
    }
