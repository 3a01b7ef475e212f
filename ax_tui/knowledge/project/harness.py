"""An audit of the rules, skills and hooks that the user already has."""

from collections.abc import Iterator
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core.clients import CLIENTS
from ax_tui.core.text import count
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.skills import Skill, list_skills
from ax_tui.knowledge.evidence import cite
from ax_tui.knowledge.project.audit import NO_SESSIONS, Audited, History, Status
from ax_tui.knowledge.project.hook_audit import audit_hooks
from ax_tui.knowledge.project.rule_audit import audit_rules


class Harness(Struct, frozen=True):
    """`items` lead with what is broken. `never_loaded` says why, for each such guidance file."""

    scope: Scope
    sessions: int
    items: list[Audited]
    never_loaded: dict[str, str]

    @property
    def tokens(self) -> int:
        return sum(audited.tokens for audited in self.items)

    @property
    def by_status(self) -> dict[Status, list[Audited]]:
        return {
            status: [audited for audited in self.items if audited.status == status]
            for status in get_args(Status)
        }


def audit(scope: Scope) -> Harness:
    history = History(scope)
    items = [*audit_rules(history), *_audit_skills(scope), *audit_hooks(history)]
    if not history.sessions:
        items = [
            replace(each, status="not_checkable", detail=NO_SESSIONS)
            if each.status == "never_relevant" and each.kind != "rule"
            else each
            for each in items
        ]
    items.sort(
        key=lambda audited: (
            get_args(Status).index(audited.status),
            -audited.broken_in,
            -audited.sessions,
            -audited.tokens,
        )
    )
    files = {each.path for each in items if each.kind == "rule"}
    unread = {
        each.path: each.detail
        for each in items
        if each.path in files and each.detail == history.why_never_loaded(each.path)
    }
    return Harness(scope, history.sessions, items, unread)


def _audit_skills(scope: Scope) -> Iterator[Audited]:
    for skill in list_skills(scope):
        if skill.files and (scope.checkout or skill.files[0].scope != "project"):
            yield _judged(skill)


def _judged(skill: Skill) -> Audited:
    path = str(skill.files[0].path)
    blank = Audited(
        "skill", path, None, skill.name, skill.context_tokens, "never_relevant", "Never used here."
    )
    for file in skill.files:
        if (
            CLIENTS[file.client].skills.need_description
            and file.path.name == "SKILL.md"
            and "description" not in file.fields
        ):
            detail = f"{CLIENTS[file.client].title} does not load a skill whose front matter has no `description`."
            return replace(blank, path=str(file.path), status="broken", detail=detail)
    if not skill.uses:
        return blank
    return replace(
        blank,
        status="followed",
        detail=f"Used in {count(skill.sessions, 'session')}.",
        sessions=skill.sessions,
        evidence=list(filter(None, [cite(skill.last_event or 0)])),
    )
