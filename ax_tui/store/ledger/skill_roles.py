"""The roles that the user has chosen for skills."""

from ax_tui.core.roles import Role
from ax_tui.store.ledger.models import SkillRole


def chosen() -> dict[str, Role]:
    return {each.name: each.role for each in SkillRole.select()}


def choose(name: str, role: Role | None) -> None:
    if role:
        SkillRole.insert(name=name, role=role).on_conflict_replace().execute()
    else:
        SkillRole.delete().where(SkillRole.name == name).execute()
