"""The stage. Each step can be repeated after a crash, and the version is noted last."""

import re
from pathlib import Path

from ax_tui.core import faults, paths, redaction
from ax_tui.core.locks import lock
from ax_tui.fixes.delivery.hook_files import compile_hook_files
from ax_tui.lessons.friction import phrases
from ax_tui.loop.analysing import analyse_sessions
from ax_tui.loop.forgetting.from_graph import derive_again
from ax_tui.loop.forgetting.wiping import wipe_what_was_deleted
from ax_tui.loop.redacting.masking import Masker
from ax_tui.store import ledger_backup
from ax_tui.store.database import graph, ledger
from ax_tui.store.diary import writing
from ax_tui.store.edits import journal
from ax_tui.store.graph import commits, queues, sessions, source_files, turns
from ax_tui.store.ledger import entries, experiments, statements
from ax_tui.store.ledger.models import has_been_used
from ax_tui.store.stored_words import Columns, values_in

_VERSION = "redaction version"
_TO_WIPE = f"{redaction.VERSION}, not wiped"
_GRAPH: Columns = {
    "event": "text output shas $arguments",
    "session": "title opening",
    "git_commit": "subject body",
    "document_text": "text",
}
_LEDGER: Columns = {
    "lesson": "$draft",
    "statement": "quote $draft",
    "experiment": "$draft",
    "proposal": "$follow_up",
    "breach": "rewording",
    "evidence": "quote",
    "decision": "reason",
    "model_call": "problem",
}
_ENTRIES: Columns = {"entry": "$body $tags"}
_READABLE = re.compile(rb"[\t\n -~]{12,}")


def redact_what_is_stored() -> None:
    state = queues.mark(_VERSION)
    if state == str(redaction.VERSION):
        return
    is_used = sessions.has_any() or has_been_used()
    if is_used and state != _TO_WIPE:
        _redact()
    if is_used:
        statements.clear_masked_causes()
        list(analyse_sessions())
        compile_hook_files()
    if not (is_used and wipe_what_was_deleted()):
        queues.set_mark(_VERSION, str(redaction.VERSION))


def _redact() -> None:
    """The graph goes last, since it shows best which of the ledger's words are secrets."""
    masker = Masker()
    for database, columns in ((graph, _GRAPH), (ledger, _LEDGER | _ENTRIES)):
        for *_, value in values_in(database, columns):
            masker.learn(value)
    logs = paths.data_folder().glob(f"{faults.NAME}*")
    for file in (*logs, *ledger_backup.damaged_folder().rglob("*")):
        _blank_in_place(file, masker)
    with lock("edits"), ledger.writing():
        masker.mask_columns(ledger, _LEDGER)
        _redact_journal(masker)
        own = entries.except_forms("tombstone")
        writing.redact(
            [(entry, masker.masked(entry.tags), masker.masked(entry.body)) for entry in own]
        )
    with graph.writing():
        _redact_graph(masker)
        queues.set_mark(_VERSION, _TO_WIPE)


def _redact_graph(masker: Masker) -> None:
    changed = masker.mask_columns(graph, _GRAPH)
    derive_again(list({*turns.sessions_with_rows(changed["event"]), *changed["session"]}))
    for cause in statements.masked_causes():
        phrases.keep_only(cause, [])
    queues.add("commits", commits.repositories_with_rows(changed["git_commit"]))
    states = values_in(graph, {"reader_state": "$state"})
    stale = [row for _, _, row, state in states if masker.masked(state) != state]
    source_files.drop_states(stale)


def _redact_journal(masker: Masker) -> None:
    """What an edit took out of a file stays for as long as undo may have to put it back."""
    in_force = {experiment.journal for experiment in experiments.in_force()}
    for entry in [each for each in journal.listed() if each.finished]:
        splices = journal.splices_of(entry)
        for splice in splices:
            splice.inserted = _blanked(splice.inserted, masker, b"\0")
            if entry.id not in in_force:
                splice.removed = _blanked(splice.removed, masker, b"\0")
        journal.set_splices(entry.id, splices)


def _blanked(content: bytes, masker: Masker, filler: bytes) -> bytes:
    """Of the same length, so that offsets hold."""
    text, blanked = content.decode(errors="replace"), content
    for start, end in masker.spans(text):
        secret = text[start:end].encode()
        blanked = blanked.replace(secret, filler * len(secret))
    return blanked


def _blank_in_place(file: Path, masker: Masker) -> None:
    """For a log, or a database that is too damaged to open."""
    if file.is_file():
        content = file.read_bytes()
        blanked = _READABLE.sub(lambda run: _blanked(run[0], masker, b"*"), content)
        if blanked != content:
            paths.write_private(file, blanked, durably=True)
