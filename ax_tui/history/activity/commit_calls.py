"""The calls in which a session made commits, with whatever identifies each commit."""

import re
from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import subject_of
from ax_tui.history.session.timeline import Timeline
from ax_tui.store.graph.commits import CommitCall

_VERBS = frozenset(("commit", "cherry-pick", "revert", "merge"))
_NAMES_A_VERB = re.compile("|".join(sorted(_VERBS)))
_REPORT = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,64})\] (.*)$", re.MULTILINE)
_SHA = re.compile(r"\b(?=\d*[a-f])[0-9a-f]{7,64}\b|(?<![\w.:/-])\d{7}\b(?= \D|$)", re.MULTILINE)
_HEREDOC = re.compile(r"<<-?\s*['\"]?\w+['\"]?[^\n]*\n\s*(.+)")
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|--message")


def commit_calls(timeline: Timeline) -> Iterator[CommitCall]:
    edited: dict[str, None] = {}
    edits: dict[int, list[str]] = {}
    for call, path in timeline.edits:
        edits.setdefault(call.key, []).append(path)
    for index, event in enumerate(timeline.events):
        if event.key in edits:
            edited |= dict.fromkeys(edits[event.key])
        if event.tool != "shell" or not _NAMES_A_VERB.search(event.text):
            continue
        printed = " ".join(dict.fromkeys(_SHA.findall(event.shas)))
        for sha, subject in _made_in(timeline, event):
            until = timeline.end_of(index)
            yield CommitCall(event.key, event.at, until, sha, subject, printed, list(edited))
            edited = {}


def _made_in(timeline: Timeline, call: Event) -> list[tuple[str, str]]:
    """Each commit's SHA and subject. Either may be unknown."""
    makers = [command for command in timeline.commands(call) if _verb_of(command)]
    if reports := _REPORT.findall(call.shas) if makers else []:
        return [(sha, subject_of(subject)) for sha, subject in reports]
    if not timeline.succeeded(call):
        return []
    subjects = [
        _subject(command, call.text)
        for command in makers
        if _verb_of(command) == "commit" or _made_a_merge(command, call)
    ]
    return [
        (_sha_beside(subject, call, len(timeline.commands(call))), subject) for subject in subjects
    ]


def _made_a_merge(command: Command, call: Event) -> bool:
    """A fast-forward prints the SHAs that it moves between, and makes no commit."""
    makes_none = {"--abort", "--squash", "--no-commit", "--ff-only"} & set(command.argv)
    return _verb_of(command) == "merge" and not (makes_none or "Updating " in call.shas)


def _verb_of(command: Command) -> str | None:
    argv = command.argv
    at = next((n for n, word in enumerate(argv[:2]) if word == "git"), None)
    if (
        at is None
        or argv[0] in ("echo", "man")
        or not {"--dry-run", "--help", "-h"}.isdisjoint(argv)
    ):
        return None
    rest = argv[at + 1 :]
    while rest[:1] and rest[0].startswith("-"):
        rest = rest[2 if rest[0] in ("-C", "-c") else 1 :]
    return rest[0] if rest and rest[0] in _VERBS else None


def _subject(command: Command, line: str) -> str:
    for word, following in zip(command.argv, [*command.argv[1:], ""], strict=True):
        if word.startswith("--message="):
            return subject_of(word.partition("=")[2])
        if _MESSAGE_OPTION.fullmatch(word) and "$" not in following[:2]:
            return subject_of(following)
    here = _HEREDOC.search(line, max(0, line.find(" commit")))
    return subject_of(here[1]) if here else ""


def _sha_beside(subject: str, call: Event, commands: int) -> str:
    """Without git's own report: a log line that has the subject, or a wrapper's only SHA."""
    lines = call.shas.splitlines()
    named = [line for line in lines if subject and subject[:60] in line]
    is_alone = (
        len(lines) == 1 and commands <= 3 and not re.search(r"\b(?:push|log)\b", call.text[-60:])
    )
    found = _SHA.findall("\n".join(named[:1] or (lines if is_alone else ())))
    return found[0] if len(found) == 1 else ""
