"""The result of one of doctor's tests."""

from msgspec import Struct


class Probe(Struct, frozen=True):
    """One with a `fix` is not ok. It `is_broken` when ax cannot work, not merely not set up."""

    name: str
    detail: str
    fix: str = ""
    is_broken: bool = False

    @property
    def ok(self) -> bool:
        return not self.fix
