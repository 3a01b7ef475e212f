"""Judge each rule in the guidance files by what sessions did after it was written."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ax_tui.clients.setup.guidance import guidance_files
from ax_tui.core import git
from ax_tui.core.checks.matcher import Watch
from ax_tui.core.clients import CLIENTS
from ax_tui.core.documents import text_of
from ax_tui.core.file_kinds import is_prose
from ax_tui.core.markdown import front_matter
from ax_tui.core.text import count
from ax_tui.fixes.proposals.check_runner import CheckMatch, ScopedCheck, step_of
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN, Timeline
from ax_tui.history.session.verifications import changes_branch
from ax_tui.knowledge.evidence import cite
from ax_tui.knowledge.project.audit import MAX_EVIDENCE, Audited, History
from ax_tui.lessons.rulebook.checks import RuleCheck, checks_for
from ax_tui.lessons.rulebook.rules import WrittenRule, rules_in
from ax_tui.store.ledger import experiments
from ax_tui.store.ledger.models import Experiment

_MARK = re.compile(r"<!-- ax:(\w+) -->")


def audit_rules(history: History) -> Iterator[Audited]:
    checkout = history.scope.checkout
    for file in guidance_files(checkout):
        text, written_at = text_of(file), _line_times(file)
        # A rules file with `paths` is loaded only for those files, which ax cannot see.
        is_always_loaded = "paths" not in front_matter(text)[0]
        loaded = max(
            history.lines_loaded(client, checkout, "").get(str(file), 0) for client in CLIENTS
        )
        for rule in rules_in(text):
            since = written_at.get(rule.line, file.stat().st_mtime) if written_at else None
            checks = checks_for(rule, history.is_a_program) if is_always_loaded else []
            if own := _experiment_behind(rule):
                since, checks = (
                    own.accepted_at,
                    [RuleCheck(own.draft.check)] if own.draft.check else [],
                )
            tokens = round(len(rule.text) / CHARACTERS_PER_TOKEN) if is_always_loaded else 0
            blank = Audited(
                "rule", str(file), rule.line, rule.text, tokens, "not_checkable", "", since=since
            )
            if is_always_loaded and rule.line > loaded:
                detail = f"No client loads it: it lies past {_limits()}."
                yield replace(blank, tokens=0, status="never_relevant", detail=detail)
            else:
                yield _judged(blank, checks, history)


def _line_times(file: Path) -> dict[int, float]:
    """Empty for a file that git does not track, whose rules' ages are unknown."""
    with contextlib.suppress(git.GitError):
        return git.line_times(str(file.parent), file.name)
    return {}


def _experiment_behind(rule: WrittenRule) -> Experiment | None:
    if mark := _MARK.search(rule.text):
        return experiments.latest_for_lesson(mark[1])
    return None


def _judged(blank: Audited, checks: list[RuleCheck], history: History) -> Audited:
    if not checks:
        return replace(
            blank, detail="It names no command or file that a session must use or avoid."
        )
    met: dict[str, int] = {}
    broken: dict[str, int] = {}
    witnesses = list(history.given(blank.path, blank.line or 0, blank.since))
    for check in checks:
        scoped = ScopedCheck(check.check, "", ())
        for witness in witnesses:
            for match in _matches(check, scoped, witness.timeline):
                met.setdefault(witness.family, match.event)
                if match.result == "mistake" and check.kind != "mention":
                    broken.setdefault(witness.family, match.event)
    events = list((broken or met).values())[:MAX_EVIDENCE]
    quote = "Nothing ran it after this edit" if broken and checks[0].kind == "ending" else ""
    found = replace(
        blank,
        sessions=len(met),
        broken_in=len(broken),
        evidence=list(filter(None, (cite(event, quote) for event in events))),
    )
    if broken:
        age = "" if blank.since else " Some may be older than the rule, which git has no date for."
        detail = f"Broken in {len(broken):,} of the {count(len(met), 'session')} in which it applied.{age}"
        return replace(found, status="broken", detail=detail)
    if met:
        verb = "Used" if all(rule_check.kind == "mention" for rule_check in checks) else "Followed"
        return replace(found, status="followed", detail=f"{verb} in {count(len(met), 'session')}.")
    had_it = count(len({witness.family for witness in witnesses}), "session")
    return replace(
        found, status="never_relevant", detail=f"It came up in none of the {had_it} that had it."
    )


def _matches(check: RuleCheck, scoped: ScopedCheck, timeline: Timeline) -> list[CheckMatch]:
    order = check.check["mistake"].get("without")
    if check.kind == "branch" and changes_branch(timeline):
        return []
    if order is None:
        return scoped.matches_in(timeline)
    if timeline.role or any(call.tool == "agent" for call in timeline.calls):
        # Another agent of the family may have run it, so only keeping the rule can be seen.
        return [match for match in _in_order(check, timeline) if match.result != "mistake"]
    return _in_order(check, timeline)


def _in_order(check: RuleCheck, timeline: Timeline) -> list[CheckMatch]:
    """Only an edit to the project's own code makes the command due."""
    edits = {call.key for call, path in timeline.edits if not is_prose(path)}
    watch, found = Watch(check.check), []
    for event in timeline.steps if edits else ():
        if event.tool == "shell" or event.key in edits:
            applies, mistake = watch.see(step_of(timeline, event))
            if applies:
                found.append(CheckMatch(event.key, event.at, "mistake" if mistake else "right"))
    if check.kind == "ending":
        is_owed = watch.owed and timeline.events[-1].kind != "call"
        return [match._replace(result="mistake" if is_owed else "right") for match in found[-1:]]
    return found


def _limits() -> str:
    return " or ".join(
        f"{record.title}'s `{record.guidance.limit_setting}`"
        for record in CLIENTS.values()
        if record.guidance.limit_setting
    )
