"""Compile accepted lessons into the small files that hooks read."""

from pathlib import Path
from typing import Any

import msgspec

from ax_tui.core import clock, config, paths
from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.clients import HOOKS
from ax_tui.core.locks import lock
from ax_tui.core.publishing import shareable
from ax_tui.fixes.delivery.guards import guard_of
from ax_tui.fixes.experiments.artifact import own_lines_of, skill_name
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.check_prefilter import needles_of
from ax_tui.lessons.learning.audience import only_client
from ax_tui.lessons.learning.known_errors import errors_known_to
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import experiments, lessons, locked_verdicts, repositories
from ax_tui.store.ledger.models import Experiment

HALF_LIFE_DAYS = 90
_BY_VERDICT = ("adopted", "partial", None, "ignored", "no_longer_needed", "regressed")


def guards_file() -> Path:
    return paths.data_folder() / "guards.json"


def hints_file() -> Path:
    return paths.data_folder() / "hints.json"


def compile_hook_files() -> None:
    """Write the files that hooks read.

    With no guard, or no hint, there is no file, and the launcher starts no Python for its events.
    """
    with lock("rules"):
        running = _best_first()
        guards = [guard_of(each, _scope(each)) for each in running if _is_a_guard(each)]
        _keep(paths.data_folder() / "primer.json", _primer(running))
        _keep(guards_file(), {"guards": guards} if guards else None)
        hints = [hint for experiment in running if (hint := _hint(experiment))]
        _keep(hints_file(), {"hints": hints, "denial_mark": GUARD_MARK} if hints else None)


def primer() -> dict[str, Any]:
    return _primer(_best_first())


def _best_first() -> list[Experiment]:
    """By locked verdict, then by confidence, then by recurrence weighed with recency.

    Trials lead, since one that did not fit the budget would have no treated arm.
    """
    running = experiments.running()
    by_id = {lesson.id: lesson for lesson in lessons.with_ids(each.lesson for each in running)}

    locked = locked_verdicts.standing()

    def rank(experiment: Experiment) -> tuple[bool, int, int, float, int]:
        lesson = by_id[experiment.lesson]
        idle_days = max(0.0, clock.now() - lesson.last_at) / clock.DAY
        return (
            experiment.trial_seed is None,
            _BY_VERDICT.index(locked.get(experiment.id)),
            -min(lesson.witnesses, 3),
            -lesson.witnesses * 0.5 ** (idle_days / HALF_LIFE_DAYS),
            experiment.id,
        )

    return sorted(running, key=rank)


def _primer(running: list[Experiment]) -> dict[str, Any]:
    settings = config.load_or_default()
    lessons = [
        {
            "experiment": experiment.id,
            "id": experiment.lesson,
            "text": " ".join(shareable(experiment.draft.text).split()),
            "scope": _scope(experiment),
            "client": only_client(experiment.lesson, experiment.draft),
            "mark": artifacts.guidance_mark(experiment.lesson),
            "said": [
                " ".join(shareable(fix.new).split())
                for fix in experiment.draft.fixes
                if fix.new.strip()
            ][:1],
            "lines": own_lines_of(experiment),
            "phases": experiment.draft.phases,
            "skill": skill_name(experiment),
            "guard": _is_a_guard(experiment),
            "hint_only": experiment.form == "hint",
            "trial": experiment.trial_seed,
        }
        for experiment in running
    ]
    return {
        "budget": settings.prime.budget,
        "inline": settings.retros.mode == "inline",
        **{
            f"{client}_version": sessions.latest_version(client) if lessons else ""
            for client in HOOKS
        },
        "lessons": lessons,
    }


def _hint(experiment: Experiment) -> dict[str, Any] | None:
    if not (errors := errors_known_to(experiment.lesson, experiment.draft)):
        return None
    return {
        "experiment": experiment.id,
        "id": experiment.lesson,
        "errors": [
            {"call": error.call, "signature": error.signature, "needles": needles_of(error.call[0])}
            for error in errors
        ],
        "scope": _scope(experiment),
        "client": only_client(experiment.lesson, experiment.draft),
        "is_trial": experiment.trial_seed is not None,
        "text": artifacts.hint_line(experiment.draft, experiment.lesson),
    }


def _scope(experiment: Experiment) -> list[str] | None:
    ids = repositories.current(experiment.repositories)
    return [alias for each in ids for alias in repositories.aliases_of(each)] if ids else None


def _is_a_guard(experiment: Experiment) -> bool:
    return experiment.form == "hook" and experiment.trial_seed is None


def _keep(path: Path, content: object) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif (data := msgspec.json.encode(content)) != (path.read_bytes() if path.exists() else None):
        paths.write_private(path, data)
