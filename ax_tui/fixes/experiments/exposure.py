"""Which sessions a fix really reached. One that never saw it says nothing about it."""

import os

from ax_tui.core.clients import CLIENTS
from ax_tui.core.verdicts import Absence
from ax_tui.fixes.experiments.loaded_guidance import WrittenGuidance
from ax_tui.hook.loading import same_folder_in
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.graph import occasions
from ax_tui.store.graph.occasions import Member, Since
from ax_tui.store.ledger import clones, hook_reports, repositories
from ax_tui.store.ledger.models import Experiment


class Exposure:
    """Covers the families in scope that began after the fix was accepted."""

    def __init__(self, experiment: Experiment, absences: list[Absence]) -> None:
        self._experiment, self._absences = experiment, absences
        self._checkouts = {experiment.checkout, *clones.earlier_paths_of(experiment.checkout or "")}
        members = occasions.members_of_new_families(
            Since(repositories.current(experiment.repositories), experiment.accepted_at),
            only_client(experiment.lesson, experiment.draft) or "",
        )
        self._guidance = WrittenGuidance(experiment)
        self.members = {member.id: member for member in members}
        self.founders = {member.family: member for member in self.members.values()}
        self._ways = hook_reports.deliveries_of(experiment.id)
        self._hinted = hook_reports.hints_of(experiment.id)
        self._greeted = set(hook_reports.started_after(experiment.accepted_at))

    def counts(self, session: str) -> bool:
        """Whether it had the fix or, in a trial, was assigned to go without."""
        member = self.members[session]
        founder = self.founders[member.family]
        if self._experiment.trial_seed:
            return self._ways.get(founder.id) in ("hook", "armed", "withheld")
        if self._experiment.form == "hint":
            return session in self._hinted
        if session in self._ways:
            return True
        if member.is_subagent and session in self._greeted:
            return False
        if founder.id in self._greeted or founder.id in self._ways:
            return founder.id in self._ways  # A fork inherits the lesson with the history.
        return session not in self._greeted and self._had_the_file(member)

    def is_withheld(self, family: str) -> bool:
        return self._ways.get(self.founders[family].id) == "withheld"

    def _had_the_file(self, member: Member) -> bool:
        experiment, at = self._experiment, member.started_at
        return (
            experiment.form not in ("hook", "hint")
            and member.client in experiment.clients
            and (experiment.checkout is None or member.checkout in self._checkouts)
            and not (
                experiment.form == "guidance"
                and member.role in CLIENTS[member.client].guidance.agents_without
            )
            and not any(absence.covers(at) for absence in self._absences)
            and (experiment.form != "guidance" or self._loaded_it(self.founders[member.family]))
        )

    def _loaded_it(self, founder: Member) -> bool:
        checkout = self._experiment.checkout
        folder = checkout and same_folder_in(checkout, founder.cwd, founder.checkout)
        return self._guidance.is_loaded(
            founder.client, folder, founder.version, os.fsdecode(founder.transcript or b"")
        )
