"""Give a skill a role of the user's own choosing."""

from ax_tui.core.roles import Role
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.skills import Skill, find_skill
from ax_tui.store.database import ledger


def set_role(name: str, role: Role | None, scope: Scope) -> Skill:
    """None goes back to what the skill says, or what ax infers."""
    name = find_skill(name, scope).name
    if role:
        ledger.rows("INSERT OR REPLACE INTO skill_role VALUES (?, ?)", name, role)
    else:
        ledger.rows("DELETE FROM skill_role WHERE name = ?", name)
    return find_skill(name, scope)
