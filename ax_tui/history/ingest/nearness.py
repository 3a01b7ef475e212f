"""Guess which transcripts are of the repository that the user is in, so that they can be read first."""

import os
import re

from ax_tui.clients.transcripts.files import Transcript, open_transcript
from ax_tui.history.ingest.plan import Job
from ax_tui.history.repositories.checkouts import checkout_at

_OPENING_BYTES = 4096


def nearest_first(jobs: list[Job]) -> list[Job]:
    """Otherwise their order stays. A wrong guess costs only time."""
    try:
        checkout = checkout_at(os.getcwd())
    except OSError:  # The folder has been deleted.
        return jobs
    if not checkout:
        return jobs
    roots = {checkout.root, checkout.main}
    slugs = [_slug(root) for root in roots]
    spellings = [os.fsencode(root) + end for root in roots for end in (b'"', b"/")]

    def is_near(transcript: Transcript) -> bool:
        """Clients either name a folder after the project, or begin a transcript with its path."""
        place = _slug(os.path.dirname(transcript.path))
        return any(slug in place for slug in slugs) or any(
            map(_opening(transcript).__contains__, spellings)
        )

    return sorted(jobs, key=lambda job: not is_near(job.transcript))


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", f"{path}/")


def _opening(transcript: Transcript) -> bytes:
    try:
        with open_transcript(transcript.path, _OPENING_BYTES) as stream:
            return stream.read(_OPENING_BYTES)
    except OSError:
        return b""
