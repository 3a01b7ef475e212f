"""Decide which transcripts need reading, without opening any."""

from msgspec import Struct

from ax_tui.clients.transcripts.files import Transcript
from ax_tui.clients.transcripts.reader import reader_of
from ax_tui.clients.transcripts.stores import every_transcript
from ax_tui.history.ingest import spool
from ax_tui.store.graph import source_files


class Job(Struct, frozen=True):
    """`file` is the id of the transcript's record, perhaps from under an earlier path."""

    transcript: Transcript
    file: int | None
    unread_bytes: int


def has_outdated_files() -> bool:
    """Whether a transcript that is still there was last read by an earlier reader."""
    rows = source_files.reader_versions()
    outdated = {file for file, client, version in rows if version != reader_of(client).VERSION}
    present = every_transcript(spool.profiles(), lambda path, error: None) if outdated else []
    return any(job.file in outdated for job in jobs_for(present, None))


def jobs_for(
    transcripts: list[Transcript], since: float | None, unopened: tuple[str, ...] = ()
) -> list[Job]:
    """What lies below the `unopened` paths was not listed, but is still there."""
    records = source_files.stamps()
    present = {transcript.path for transcript in transcripts}
    present.update(path for path in records if path.startswith(unopened))
    vanished = {
        Transcript.name_of(path): file for path, (file, _) in records.items() if path not in present
    }
    jobs = []
    for transcript in transcripts:
        if since is not None and transcript.modified_ns < since * 1e9:
            continue
        if transcript.path not in records:
            jobs.append(Job(transcript, vanished.pop(transcript.name, None), transcript.size))
            continue
        file, (size, modified_ns, version) = records[transcript.path]
        if version != reader_of(transcript.client).VERSION:
            jobs.append(Job(transcript, file, transcript.size))
        elif (size, modified_ns) != (transcript.size, transcript.modified_ns):
            added = transcript.size - size
            jobs.append(Job(transcript, file, added if added > 0 else transcript.size))
    return jobs
