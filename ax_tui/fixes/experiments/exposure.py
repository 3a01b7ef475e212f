"""Which sessions a fix really reached. One that never saw it says nothing about it."""

import os
from collections import Counter

from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.verdicts import Absence, Obstacle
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
        return self._obstacle(self.members[session]) is None

    def obstacle_to_all(self) -> Obstacle | None:
        """What kept the fix from most sessions, if it has reached none."""
        found = Counter(self._obstacle(founder) for founder in self.founders.values())
        return None if None in found or not found else found.most_common(1)[0][0]

    def hookless_clients(self) -> list[str]:
        """Those with sessions that only a hook could have reached."""
        founders = self.founders.values()
        return sorted({each.client for each in founders if self._obstacle(each) == "hookless"})

    def is_withheld(self, family: str) -> bool:
        return self._ways.get(self.founders[family].id) == "withheld"

    def _obstacle(self, member: Member) -> Obstacle | None:
        founder = self.founders[member.family]
        by_hook: Obstacle = "no_room" if founder.id in self._greeted else "no_hook"
        if founder.client not in HOOKS:
            by_hook = "hookless"
        if self._experiment.trial_seed:
            return None if self._ways.get(founder.id) in ("hook", "armed", "withheld") else by_hook
        if self._experiment.form == "hint":
            return None if member.id in self._hinted else by_hook
        if member.id in self._ways:
            return None
        if member.is_subagent and member.id in self._greeted:
            return "no_room"
        if founder.id in self._ways:  # A fork inherits the lesson with the history.
            return None
        if self._experiment.form == "hook":
            return by_hook
        was_greeted = not self._greeted.isdisjoint((founder.id, member.id))
        return self._obstacle_to_the_file(member) or ("not_loaded" if was_greeted else None)

    def _obstacle_to_the_file(self, member: Member) -> Obstacle | None:
        experiment = self._experiment
        founder, is_assumed = self.founders[member.family], CLIENTS[member.client].is_assumed
        # A client that came later may well read the file that was written for another.
        if member.client not in experiment.clients and not self._loaded_it(founder):
            return "other_client" if member.client in HOOKS else "hookless"
        if experiment.checkout is not None and member.checkout not in self._checkouts:
            return "other_checkout"
        if any(absence.covers(member.started_at) for absence in self._absences):
            return "removed"
        if experiment.form == "guidance" and (
            member.role in CLIENTS[member.client].guidance.agents_without
            or not self._loaded_it(founder)
        ):
            return "not_loaded"
        if experiment.form == "skill" and not (is_assumed or self._loaded_it(founder)):
            return "not_loaded"
        return None

    def _loaded_it(self, founder: Member) -> bool:
        checkout = self._experiment.checkout
        folder = checkout and same_folder_in(checkout, founder.cwd, founder.checkout)
        if self._experiment.form == "skill":
            return self._guidance.is_skill_listed(founder.client, folder)
        return self._guidance.is_loaded(
            founder.client, folder, founder.version, os.fsdecode(founder.transcript or b"")
        )
