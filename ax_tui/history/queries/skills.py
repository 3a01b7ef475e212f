"""Each skill, with what it costs and what came of using it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from ax_tui.clients.setup.installed_skills import SkillFile, project_skills, skills_for, user_skills
from ax_tui.core.clients import CLIENTS
from ax_tui.core.errors import AxError
from ax_tui.core.roles import ROLES, Role, inferred_role
from ax_tui.core.text import series
from ax_tui.history.queries.scope import Scope
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN
from ax_tui.store.graph import activity
from ax_tui.store.ledger import repositories, skill_roles


class Skill(Struct):
    """With no `files` it was used, but is built into the client or no longer installed."""

    name: str
    files: list[SkillFile] = []
    role: Role = "execution"
    role_from: Literal["user", "front matter", "inferred"] = "inferred"
    uses: int = 0
    sessions: int = 0
    last_used_at: float | None = None
    last_event: int | None = None
    calls_after: int = 0
    failures_after: int = 0

    @property
    def description(self) -> str:
        return self.files[0].description if self.files else ""

    @property
    def context_tokens(self) -> int:
        """In every session: a client lists its name, with its description or its path."""
        listed = (
            f"{skill.name} {getattr(skill, CLIENTS[skill.client].skills.listed_with)}"
            for skill in self.files
            if skill.fields.get("disable-model-invocation", "").lower() != "true"
        )
        return max(map(len, listed), default=0) // CHARACTERS_PER_TOKEN

    @property
    def body_tokens(self) -> int:
        return max((len(skill.text) for skill in self.files), default=0) // CHARACTERS_PER_TOKEN


def list_skills(scope: Scope) -> list[Skill]:
    """The most used first. Uses are counted within the scope."""
    skills = _by_name(_installed(scope))
    families: dict[str, set[str]] = {}
    rows = activity.skill_uses(scope.within)
    for name, family, at, event, calls, failures in rows:
        name = _installed_as(name, skills)
        skill = skills.setdefault(name, Skill(name))
        families.setdefault(name, set()).add(family)
        skill.uses, skill.sessions = skill.uses + 1, len(families[name])
        skill.last_used_at, skill.last_event = at, event
        skill.calls_after += calls
        skill.failures_after += failures
    _give_roles(skills.values())
    return sorted(
        skills.values(), key=lambda skill: (-skill.uses, -skill.context_tokens, skill.name)
    )


def _by_name(files: list[SkillFile]) -> dict[str, Skill]:
    skills: dict[str, Skill] = {}
    for file in files:
        skills.setdefault(file.name, Skill(file.name)).files.append(file)
    return skills


def _installed(scope: Scope) -> list[SkillFile]:
    if scope.repository is not None:
        return skills_for(scope.checkout)
    checkouts = sorted(set(repositories.main_checkouts().values()))
    return [*user_skills(), *(skill for path in checkouts for skill in project_skills(path))]


def _installed_as(name: str, skills: dict[str, Skill]) -> str:
    """A plugin's skill is also called without its plugin, and a command without its folder."""
    alike = _ending_in(name, (skill for skill in skills.values() if skill.files))
    return alike[0] if len(alike) == 1 and name not in skills else name


def _ending_in(name: str, skills: Iterable[Skill]) -> list[str]:
    return [skill.name for skill in skills if skill.name.endswith(f":{name}")]


def _give_roles(skills: Iterable[Skill]) -> None:
    skills, chosen = list(skills), skill_roles.chosen()
    for name in set(chosen) - {skill.name for skill in skills}:  # It was chosen without its prefix.
        chosen = dict.fromkeys(_ending_in(name, skills), chosen[name]) | chosen
    for skill in skills:
        stated = {each.fields.get("role", "").lower() for each in skill.files}
        if skill.name in chosen:
            skill.role, skill.role_from = chosen[skill.name], "user"
        elif own := [role for role in ROLES if role in stated]:
            skill.role, skill.role_from = own[0], "front matter"
        else:
            skill.role = inferred_role(skill.name, skill.description)


def roles_of(names: Iterable[str], checkout: str | None) -> dict[str, Role]:
    wanted = set(names)
    skills = _by_name(skills_for(checkout) if wanted else [])
    found = {name: skills.get(_installed_as(name, skills)) or Skill(name) for name in wanted}
    _give_roles(found.values())
    return {name: skill.role for name, skill in found.items()}


def find_skill(name: str, scope: Scope) -> Skill:
    skills = {skill.name: skill for skill in (*list_skills(Scope()), *list_skills(scope))}
    wanted = name.lstrip("/$")
    found = [wanted] if wanted in skills else _ending_in(wanted, skills.values())
    if len(found) > 1:
        raise AxError(f"{name!r} could be {series(found)}. Give its prefix too.")
    if not found:
        raise AxError(f"No skill is called {name!r}. `ax skills --all` lists them.")
    return skills[found[0]]
