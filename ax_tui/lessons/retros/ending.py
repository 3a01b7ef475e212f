"""One sentence on how a session ended: what it left behind, and what stopped it."""

import re
from typing import NamedTuple

from ax_tui.core.events import Event
from ax_tui.core.findings import Ending, EndingKind
from ax_tui.core.text import code, count, gist, one_line, series
from ax_tui.history.session.timeline import Timeline
from ax_tui.store.graph.commits import CommitCall

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_MARKUP = re.compile(r"\*\*(\S[^*\n]*)\*\*|\[([^\]\n]{1,200})\]\([^\n)]+\)")


class _Stop(NamedTuple):
    kind: EndingKind
    clause: str


def ending_of(timeline: Timeline, commits: list[CommitCall], is_red: bool) -> Ending:
    last = _last_event(timeline)
    if last is None:
        return Ending("unfinished", "Nothing was asked or answered.")
    stop = _stop(timeline, last) or (_Stop("red", "left a check failing") if is_red else None)
    work = _work(timeline, commits)
    if work and stop:
        return Ending(stop.kind, f"{work.text}, and {stop.clause}.")
    if stop:
        return Ending(stop.kind, f"{stop.clause[0].upper()}{stop.clause[1:]}.")
    if work:
        return Ending(work.kind, f"{work.text}.")
    return Ending("answered", f"Answered: “{_opening(last.text)}”")


def open_question(timeline: Timeline) -> str:
    """The words of the question that the session ended on, if it did."""
    last = _last_event(timeline)
    if last is None or last.kind != "reply" or timeline.role:
        return ""
    closing = _as_prose(last.text).strip().rpartition("\n")[2].lstrip("-*> ")
    if not closing.endswith(("?", "？")):
        return ""
    sentences = [each for each in _SENTENCE_END.split(closing) if each]
    # "Shall I?" means nothing without the sentence before it.
    return gist(" ".join(sentences[-1 if len(sentences[-1]) > 40 else -2 :]), 240)


def is_api_error(event: Event) -> bool:
    return event.kind == "notice" and event.text[:9].lower() == "api error"


def _last_event(timeline: Timeline) -> Event | None:
    """The client's own notices and slash commands get no reply, and end nothing."""
    for event in reversed(timeline.events):
        is_command = event.kind == "prompt" and re.match(r"/[\w:-]+(?:\s|$)", event.text)
        if is_api_error(event) or not (is_command or event.kind == "notice"):
            return event
    return None


def _stop(timeline: Timeline, last: Event) -> _Stop | None:
    if last.kind == "reply":
        return _Stop("waiting", "ended on a question to you") if open_question(timeline) else None
    if last.kind == "notice":
        return _Stop("error", "stopped on an API error")
    if last.kind == "interrupt" or last.outcome == "interrupted":
        return _Stop("interrupted", "was interrupted")
    if last.kind != "call":
        return _Stop("unfinished", "has not answered the last message")
    if last.asks == "plan" and last.outcome in ("pending", "rejected"):
        # To approve a plan and carry it out in a fresh session is recorded as a rejection too.
        return _Stop("planned", "ended by proposing a plan")
    if last.asks == "question" and last.outcome in ("pending", "rejected"):
        return _Stop("waiting", "ended on a question to you")
    if last.outcome == "rejected":
        return _Stop("interrupted", f"stopped when you rejected {call_name(timeline, last)}")
    return _Stop("unfinished", f"has not replied since {call_name(timeline, last)}")


def call_name(timeline: Timeline, call: Event) -> str:
    if call.asks:
        return f"the {call.asks}"
    if call.tool == "edit" and call.paths:
        return f"an edit to {code(timeline.relative(call.paths[0]), 60)}"
    if call.tool == "shell":
        return code(call.text.partition("\n")[0], 45)
    return f"a call to {code(call.name, 60)}"


def _work(timeline: Timeline, commits: list[CommitCall]) -> Ending | None:
    keys = [call.key for call in timeline.calls]
    since = timeline.calls[keys.index(commits[-1].event) :] if commits else timeline.calls
    late = {call.key for call in since}
    edits = [(call, path) for call, path in timeline.edits if call.key in late]
    paths = list(dict.fromkeys(path for _, path in edits))
    files = count(len(paths), "file") if paths[2:] else series([code(path, 70) for path in paths])
    if commits:
        subject = next((each.subject for each in reversed(commits) if each.subject), "")
        # An amendment keeps its subject, but a commit with an unknown message may have any.
        is_known = commits[-1].subject or "--amend" in since[0].text
        text = "Committed and pushed" if _has_pushed(timeline, since) else "Committed"
        text += f" “{one_line(subject, 100)}”" if subject and is_known else ""
        if edits:
            return Ending("edited", f"{text}, then edited {files}")
        return Ending("committed", text)
    if edits:
        # A sub-agent, a script or another version control system may have made one.
        after = timeline.calls[keys.index(edits[-1][0].key) + 1 :]
        is_unsure = any(call.tool == "agent" for call in after) or any(
            "commit" in call.text for call in timeline.calls if call.tool == "shell"
        )
        return Ending("edited", f"Edited {files}" + ("" if is_unsure else " with no git commit"))
    return None


def _has_pushed(timeline: Timeline, calls: list[Event]) -> bool:
    return any(
        command.argv[:2] == ["git", "push"] and {"--dry-run", "--delete"}.isdisjoint(command.argv)
        for call in calls
        if "push" in call.text and timeline.succeeded(call) and not call.in_background
        for command in timeline.commands(call)
    )


def _opening(reply: str) -> str:
    lines = _as_prose(reply).splitlines()
    prose = [line for line in lines if not line.startswith(("#", "```", "---", "|"))]
    return gist(" ".join(prose).strip() or reply, 140)


def _as_prose(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or found[2], text)
