"""Decide which repositories share a lesson, and how far that lesson reaches."""

from collections import defaultdict

from ax_tui.core.findings import Draft, Witnessed, changes_by_support, witnesses
from ax_tui.store.ledger import repositories


def by_repository(seen: list[Witnessed]) -> dict[str, list[Witnessed]]:
    grouped = defaultdict(list)
    for witnessed in seen:
        grouped[witnessed.repository].append(witnessed)
    return grouped


def sharing_a_fix(seen: list[Witnessed]) -> list[list[Witnessed]]:
    """Split one cause where repositories cure it differently. The largest group comes first."""
    overall = next((fix for fix, _ in changes_by_support(seen)), "")
    fix_in = {}
    for repository, own in by_repository(seen).items():
        fix, support = next(iter(changes_by_support(own)), ("", 0))
        # A folder known only by its path may be one more worktree, so it needs more to differ.
        stands_apart = support >= 2 or (fix != overall and repositories.is_identified(repository))
        fix_in[repository] = fix if stands_apart else overall
    groups = defaultdict(list)
    for witnessed in seen:
        groups[fix_in[witnessed.repository]].append(witnessed)
    return sorted(groups.values(), key=witnesses, reverse=True)


def scope_of(draft: Draft, seen: list[Witnessed]) -> str | None:
    """The lesson's repository, or None when it belongs to the user."""
    places = {key: own for key, own in by_repository(seen).items() if key}
    if draft.about_machine or not places or sum(map(repositories.is_identified, places)) >= 2:
        return None
    return max(places, key=lambda key: (repositories.is_identified(key), witnesses(places[key])))
