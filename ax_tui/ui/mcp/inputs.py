"""The inputs and annotations that the tools share."""

from pathlib import Path
from typing import Annotated

from mcp.types import ToolAnnotations
from pydantic import Field

from ax_tui.core.errors import AxError
from ax_tui.history.queries.scope import Scope, scope_at, scope_named

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# So that a client asks first.
SPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)

Repo = Annotated[
    str,
    Field(description="A repository's folder or name. The default is where the server started."),
]
Limit = Annotated[int, Field(ge=1, le=50)]
Caller = Annotated[
    str, Field(description="A session's id. The default is the session that makes this call.")
]


def scope_for(repo: str) -> Scope:
    return scope_named(repo) if repo else scope_at(str(Path.cwd()))


def folder_for(repo: str) -> Path:
    if not repo:
        return Path.cwd()
    if (checkout := scope_named(repo).checkout) is None:
        raise AxError(f"{repo!r} has no checkout on this machine. Name its folder.")
    return Path(checkout)
