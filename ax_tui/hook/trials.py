"""Which half of a trial a session is in."""

from hashlib import blake2b


def is_withheld(seed: str, root_session: str) -> bool:
    """A coin that always falls the same way for one session, and afresh for each trial."""
    return (
        blake2b(f"{seed}:{root_session}".encode(errors="replace"), digest_size=1).digest()[0] < 128
    )
