"""Know a repository that was forgotten from the next one that is put in its folder."""

from ax_tui.core.places import birth_of
from ax_tui.history.repositories.checkouts import Checkout
from ax_tui.store.ledger import clones
from ax_tui.store.ledger.models import Clone
from ax_tui.store.ledger.tombstones import Covers


def aliases_to_forget(repository: str) -> list[str]:
    """`git:FOLDER@BIRTH` for each clone, `path:` for each checkout, and `remote:` for its origin.

    An origin that it no longer has may be a template's, so that is `earlier:` and excludes nothing alone.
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
        self.covers = covers
        self._aliases, self._clones = set(covers.aliases), set(covers.repositories)
        self.folders = [alias[5:] for alias in covers.aliases if alias.startswith("path:")]
        self._has_an_origin = any(alias.startswith("remote:") for alias in self._aliases)
        self._seen = [alias[4:] for alias in self._aliases if alias.startswith("git:")]

    def has_origin(self, origin: str) -> bool:
        return origin in self._aliases

    def may_have_origin(self, origin: str) -> bool:
        is_known = self.has_origin(origin) or f"earlier:{origin}" in self._aliases
        return is_known or not (origin and self._has_an_origin)

    def has_checkout(self, checkout: Checkout) -> bool:
        if (
            self.has_origin(checkout.origin)
            or f"{checkout.common_folder}@{checkout.born}" in self._seen
        ):
            return True
        # Where its birth is not known, only another origin shows another project.
        is_in_its_place = checkout.common_folder in self._seen or (
            not self._seen and f"path:{checkout.root}" in self._aliases
        )
        return (is_in_its_place or self._has_moved_to(checkout)) and self.may_have_origin(
            checkout.origin
        )

    def _has_moved_to(self, checkout: Checkout) -> bool:
        """A copy has the same birth, but ax knows it by itself, or the original is still in its place."""
        earlier = (each.rpartition("@") for each in self._seen)
        return not clones.in_git_folder(checkout.common_folder) and any(
            born == str(checkout.born) != str(birth_of(folder)) for folder, _, born in earlier
        )

    def successor_at(self, folder: str) -> Clone | None:
        """Another project that has been seen there since, though that too may now be gone."""
        return next(
            (
                clone
                for clone in clones.at(folder)
                if clone.git_folder and clone.id not in self._clones
            ),
            None,
        )
