"""`ax skills`."""

import click

from ax_tui.core import times
from ax_tui.core.errors import UsageError
from ax_tui.core.roles import ROLES
from ax_tui.core.text import clip, count
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.skills import Skill, find_skill, list_skills
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, limit_of
from ax_tui.ui.cli.scopes import explain_if_empty, with_filters
from ax_tui.ui.cli.tables import print_table


@click.command("skills")
@click.argument("name", required=False)
@click.option("--role", type=click.Choice([*ROLES, "auto"]), help="Give NAME this role.")
@click.option("--unused", is_flag=True, help="Only those never used.")
@limit_of(0)
@json_option
@with_filters
def command(
    name: str | None, role: str | None, unused: bool, limit: int, as_json: bool, scope: Scope
) -> None:
    """Show each skill's use, the failures after it, its cost in context, and its role.

    Example: ax skills review --role verification
    """
    if role and not name:
        raise UsageError("--role needs the NAME of a skill. `ax skills` lists them.")
    if name and role:
        from ax_tui.actions.roles import set_role

        set_role(name, next((each for each in ROLES if each == role), None), scope)
    every = [find_skill(name, scope)] if name else list_skills(scope)
    skills = [skill for skill in every if not (unused and skill.uses)][: limit or None]
    explain_if_empty(skills, scope, "unused skills" if unused else "skills")
    if as_json:
        output.print_json({"skills": list(map(_shape, skills))})
        return
    headings = (
        "Skill",
        "Role",
        "Uses",
        "Sessions",
        "Last used",
        "Failed after",
        "Tokens",
        "Installed",
    )
    print_table(headings, list(map(_row, skills)))
    if idle := [skill for skill in skills if not skill.uses]:
        tokens = sum(skill.context_tokens for skill in idle)
        output.say(
            f"\n{count(len(idle), 'skill')} never used in {scope.label}: about {tokens:,} tokens a session."
        )


def _row(skill: Skill) -> tuple[object, ...]:
    places = dict.fromkeys(f"{each.scope} ({each.client})" for each in skill.files)
    return (
        clip(skill.name, 36),
        skill.role,
        skill.uses,
        skill.sessions,
        times.local_date(skill.last_used_at) if skill.last_used_at else "never",
        f"{skill.failures_after} of {skill.calls_after}" if skill.calls_after else "",
        skill.context_tokens,
        ", ".join(places) or "no file found",
    )


def _shape(skill: Skill) -> dict[str, object]:
    return {
        "name": skill.name,
        "description": skill.description,
        "role": skill.role,
        "role_from": skill.role_from,
        "uses": skill.uses,
        "sessions": skill.sessions,
        "last_used_at": skill.last_used_at and times.iso(skill.last_used_at),
        "calls_after": skill.calls_after,
        "failures_after": skill.failures_after,
        "context_tokens": skill.context_tokens,
        "body_tokens": skill.body_tokens,
        "files": [{"path": str(e.path), "scope": e.scope, "client": e.client} for e in skill.files],
    }
