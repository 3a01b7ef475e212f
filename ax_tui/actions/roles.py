"""Give a skill a role of the user's own choosing."""

from ax_tui.core.roles import Role
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.skills import Skill, find_skill
from ax_tui.store.ledger import skill_roles


def set_role(name: str, role: Role | None, scope: Scope) -> Skill:
    """None goes back to what the skill says, or what ax infers."""
    name = find_skill(name, scope).name
    skill_roles.choose(name, role)
    return find_skill(name, scope)
