"""Judge each rule in the guidance files by what sessions did after it was written."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ax_tui.clients.setup.guidance import guidance_files
from ax_tui.core import git
from ax_tui.core.checks import matcher
from ax_tui.core.clients import CLIENTS
from ax_tui.core.documents import text_of
from ax_tui.core.events import Event
from ax_tui.core.file_kinds import is_prose
from ax_tui.core.markdown import front_matter
from ax_tui.core.paths import clients_in_view
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import code, count
from ax_tui.fixes.proposals.check_runner import CheckMatch, ScopedCheck
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN, Timeline
from ax_tui.history.session.verifications import changes_branch, passed
from ax_tui.knowledge.evidence import cite
from ax_tui.knowledge.project.audit import MAX_EVIDENCE, NO_SESSIONS, Audited, History
from ax_tui.knowledge.project.entry_points import Step
from ax_tui.knowledge.project.missing import Missing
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
            history.lines_loaded(client, checkout, "").get(str(file), 0)
            for client in clients_in_view()
        )
        rules, unread = list(rules_in(text)), history.why_never_loaded(str(file))
        is_the_projects = checkout and file.is_relative_to(checkout)
        missing = (
            Missing(history.entry_points, rules)
            if history.entry_points and is_the_projects
            else None
        )
        for rule in rules:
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
            elif is_always_loaded and unread:
                yield replace(blank, tokens=0, status="never_relevant", detail=unread)
            elif gone := missing and missing.named_by(rule):
                yield replace(
                    blank,
                    status="stale",
                    detail=f"It names {code(gone)}, which the project does not have.",
                )
            elif not is_always_loaded:
                yield replace(
                    blank,
                    detail="It is loaded only for some paths, and transcripts do not show when.",
                )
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
            blank, detail="ax can read no duty or ban in it that a transcript would show."
        )
    witnesses = list(history.given(blank.path, blank.line or 0, blank.since))
    if not witnesses:
        return replace(
            blank, detail="No session has had it yet." if history.sessions else NO_SESSIONS
        )
    is_only_mentioned = all(check.kind == "mention" for check in checks)
    # Beside a ban, a command names the right way. Beside a duty, it shows nothing.
    if any("without" in check.check["mistake"] for check in checks):
        checks = [check for check in checks if check.kind != "mention"]
    met: dict[str, int] = {}
    broken: dict[str, int] = {}
    unsure: set[str] = set()
    for check in checks:
        scoped = ScopedCheck(check.check, "", ())
        for witness in witnesses:
            for match in _matches(check, scoped, witness.timeline, history):
                is_broken = match.result == "mistake" and check.kind != "mention"
                if is_broken and _may_be_anothers_job(check, witness.timeline):
                    unsure.add(witness.family)
                elif is_broken:
                    broken.setdefault(witness.family, match.event)
                elif check.can_be_kept:
                    met.setdefault(witness.family, match.event)
    met = {family: event for family, event in met.items() if family not in unsure} | broken
    if is_only_mentioned:
        ran = f"It ran in {count(len(met), 'session')}" if met else "No session ran it"
        return replace(
            blank, detail=f"It names a command, but ax cannot tell when that is due. {ran}."
        )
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
        return replace(
            found, status="followed", detail=f"Followed in {count(len(met), 'session')}."
        )
    if unsure:
        return replace(
            found, detail="It applied only where another agent may have run the command."
        )
    had_it = count(len({witness.family for witness in witnesses}), "session")
    return replace(
        found, status="never_relevant", detail=f"It did not come up in the {had_it} that had it."
    )


def _may_be_anothers_job(check: RuleCheck, timeline: Timeline) -> bool:
    """Another agent of the family may have run what is owed."""
    return "without" in check.check["mistake"] and (
        bool(timeline.role) or any(call.tool == "agent" for call in timeline.calls)
    )


def _matches(
    check: RuleCheck, scoped: ScopedCheck, timeline: Timeline, history: History
) -> list[CheckMatch]:
    if check.kind == "branch" and changes_branch(timeline):
        return []
    if "without" in check.check["mistake"]:
        return _in_order(check, timeline, history)
    return scoped.matches_in(timeline)


def _in_order(check: RuleCheck, timeline: Timeline, history: History) -> list[CheckMatch]:
    """Only an edit to the project's own code makes the command due."""
    edits = {call.key for call, path in timeline.edits if not is_prose(path)}
    watch, found, has_edited = matcher.Watch(check.check), [], False
    for event in timeline.steps if edits else ():
        has_edited |= event.key in edits
        if has_edited and (event.tool == "shell" or event.key in edits):
            # One at a time, as a check that follows the commit on its line comes too late.
            for commands in list(_run_by(timeline, event, history)) or [[]]:
                step = matcher.Step(
                    event.tool, paths=event.paths, outcome=event.outcome, commands=commands
                )
                applies, mistake = watch.see(step)
                if applies:
                    found.append(CheckMatch(event.key, event.at, "mistake" if mistake else "right"))
    if check.kind == "ending":
        if watch.owed and timeline.events[-1].kind == "call":  # It is still at work.
            return []
        return [match._replace(result="mistake" if watch.owed else "right") for match in found[-1:]]
    return found


def _run_by(timeline: Timeline, call: Event, history: History) -> Iterator[list[Command]]:
    """Each command of a line that was reached, with what it runs if it is the project's own."""
    for command in timeline.commands(call) if call.outcome not in ("denied", "rejected") else ():
        step = Step(command, timeline.in_project(command.folder or ".", call.cwd) or "")
        steps = history.entry_points.reached(step) if history.entry_points else [step]
        yield [each.command for each in steps]
        if command.then == "&&" and passed(timeline, call, command) is False:
            return


def _limits() -> str:
    return " or ".join(
        f"{record.title}'s `{record.guidance.limit_setting}`"
        for record in CLIENTS.values()
        if record.guidance.limit_setting
    )
