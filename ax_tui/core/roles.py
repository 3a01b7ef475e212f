"""The part that a skill, or a step of a session, plays in a piece of work."""

import re
from typing import Literal, get_args

Role = Literal["framing", "execution", "verification", "delivery", "reflection", "reference"]
ROLES: tuple[Role, ...] = get_args(Role)

_HINTS: dict[Role, str] = {
    "reflection": r"retro\w*|post-?mortem|lessons?|reflect\w*|after.action|hand-?off|workflow.extract|extract.workflow",
    "verification": r"test\w*|verif\w+|review\w*|lint\w*|check\w*|audit\w*|validat\w+|qa|e2e|benchmark\w*",
    "delivery": r"commit\w*|push|prs?|pull.requests?|releas\w+|deploy\w*|publish\w*|ship|merg\w+|changelog",
    "framing": r"plan\w*|brainstorm\w*|design\w*|specs?|research\w*|explor\w+|investigat\w+|requirements?|context",
    "execution": r"impl\w*|build\w*|fix\w*|debug\w*|refactor\w*|migrat\w+|generat\w+|scaffold\w*|simplif\w+|execut\w+",
    "reference": r"reference|guides?|guidelines|conventions|patterns|best.practices|docs|documentation|api",
}


def inferred_role(name: str, description: str) -> Role:
    """The name decides if it can. Otherwise the description does, by its first telling word."""
    for text in (name.rpartition(":")[2].replace("_", "-"), description[:300]):
        found = [
            (hint.start(), role)
            for role, words in _HINTS.items()
            if (hint := re.search(rf"\b(?:{words})\b", text, re.IGNORECASE))
        ]
        if found:
            return min(found)[1]
    return "execution"
