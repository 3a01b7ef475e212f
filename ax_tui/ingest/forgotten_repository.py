"""Know a repository that was forgotten from the next one that is put in its folder."""

from ax_tui.ingest.checkouts import Checkout
from ax_tui.store import clones
from ax_tui.store.tombstones import Covers


def aliases_to_forget(repository: str) -> list[str]:
    """`git:FOLDER@BIRTH` for each clone, `path:` for each checkout, and `remote:` for its origin.

    An origin that it no longer has may be a template's, so that is `earlier:` and bars nothing alone.
    """
    found = []
    for clone in clones.of_repository(repository):
        found += [f"path:{path}" for path in clones.checkouts_of(clone.id)]
        found += [f"earlier:{origin}" for origin in clone.earlier_origins]
        found += [clone.origin] * clone.origin.startswith("remote:")
        if clone.git_folder:
            found.append(f"git:{clone.git_folder}" + f"@{clone.born}" * bool(clone.born))
    return found


class ForgottenRepository:
    def __init__(self, covers: Covers) -> None:
        self._aliases, self._clones = set(covers.aliases), set(covers.repositories)
        self.folders = [each[5:] for each in covers.aliases if each.startswith("path:")]
        self._has_an_origin = any(each.startswith("remote:") for each in self._aliases)
        seen = [each for each in self._aliases if each.startswith("git:")]
        self._births, self._was_seen = {each.rpartition("@")[2] for each in seen}, bool(seen)

    def has_origin(self, origin: str) -> bool:
        return origin in self._aliases

    def may_have_origin(self, origin: str) -> bool:
        is_known = self.has_origin(origin) or f"earlier:{origin}" in self._aliases
        return is_known or not (origin and self._has_an_origin)

    def has_checkout(self, checkout: Checkout) -> bool:
        if self.has_origin(checkout.origin) or str(checkout.born) in self._births:
            return True
        # Where its birth is not known, only another origin shows another project.
        is_in_its_place = f"git:{checkout.common_folder}" in self._aliases or (
            not self._was_seen and f"path:{checkout.root}" in self._aliases
        )
        return is_in_its_place and self.may_have_origin(checkout.origin)

    def was_succeeded_at(self, folder: str) -> bool:
        """Another project has been seen there since, though that too may now be gone."""
        return any(
            each.git_folder and each.id not in self._clones for each in clones.at(folder)[-1:]
        )
