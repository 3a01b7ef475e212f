"""Give a skill a role of the user's own choosing."""

from ax_tui.core.roles import Role
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.skills import Skill, find_skill, list_skills
from ax_tui.store.ledger import skill_roles


def set_role(name: str, role: Role | None, scope: Scope) -> Skill:
    """None goes back to what the skill says, or what ax infers."""
    name = find_skill(name, scope).name
    skill_roles.choose(name, role)
    if (bare := name.rpartition(":")[2]) not in {skill.name for skill in list_skills(Scope())} | {
        name
    }:
        skill_roles.choose(
            bare, None
        )  # Or a role that was chosen without the prefix would come back.
    return find_skill(name, scope)
