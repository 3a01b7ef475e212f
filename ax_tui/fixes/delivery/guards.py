"""An accepted check, with all that the hook needs to judge a call by it."""

from typing import Any

from ax_tui.core.checks.duties import orders_of
from ax_tui.core.places import Place
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.check_prefilter import needles_of
from ax_tui.fixes.proposals.stand_ins import stand_ins
from ax_tui.history.session.scripts import Scripts
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.ledger import repositories
from ax_tui.store.ledger.models import Experiment


def guard_of(experiment: Experiment, scope: list[str] | None) -> dict[str, Any]:
    check = experiment.draft.check or {}
    return {
        "id": str(experiment.id),
        "check": check,
        "needles": [[]] if orders_of(check) else needles_of(check["when"]),
        "scope": scope,
        "client": only_client(experiment.lesson, experiment.draft),
        "reason": artifacts.guard_reason(experiment.draft, experiment.lesson),
        "rests_on_an_error": experiment.draft.rests_on_an_error,
        "stand_ins": _by_clone(check, experiment.repositories) if orders_of(check) else {},
    }


def _by_clone(check: dict[str, Any], ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    checkouts = {path for id, path in repositories.main_checkouts().items() if id in ids or not ids}
    return {
        Place(path).common_folder or path: stand_ins(check, Scripts(path))
        for path in sorted(filter(None, checkouts))
    }
