"""Find the checks that may apply in a session, without trying the others."""

from collections.abc import Iterable
from itertools import accumulate

from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.store.graph import leads


class CheckIndex:
    def __init__(self, checks: Iterable[ScopedCheck]) -> None:
        # By repository and then by lead, where None stands for any.
        self._checks: dict[str | None, dict[str | None, list[ScopedCheck]]] = {}
        for check in checks:
            for repository in check.repositories or [None]:
                by_lead = self._checks.setdefault(repository, {})
                for lead in check.leads:
                    by_lead.setdefault(lead, []).append(check)

    def possible_in(self, session: int, repository: str | None) -> list[ScopedCheck]:
        """All those in scope, for a session whose leads are not known. It only reads."""
        scopes = [self._checks[each] for each in {None, repository} & self._checks.keys()]
        starts = _starts_of(leads.of_session(session)) if scopes else set()
        found = {
            check.key: check
            for by_lead in scopes
            for lead in ([None, *starts] if starts else by_lead)
            for check in by_lead.get(lead, ())
        }
        return list(found.values())


def _starts_of(whole: list[str]) -> set[str]:
    return {start for lead in whole for start in accumulate(lead.split(" "), "{} {}".format)}
