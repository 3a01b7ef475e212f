"""`ax_recall`, `ax_sessions` and `ax_context`."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from msgspec.structs import replace
from pydantic import Field

from ax_tui.core import times
from ax_tui.core.errors import AxError
from ax_tui.history.queries import nearby, periods
from ax_tui.history.queries.recall import SOURCES, Source, recall
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import find_session
from ax_tui.history.queries.story import story_of
from ax_tui.knowledge.project.context import context_of
from ax_tui.ui.display import shapes
from ax_tui.ui.display.story_shapes import story_shape
from ax_tui.ui.mcp.calls import Calls, Json
from ax_tui.ui.mcp.inputs import READS, Limit, Repo, scope_for

TURNS_A_PAGE = 120
TURNS_AROUND = 2


def add_to(server: MCPServer, calls: Calls) -> None:
    @server.tool(annotations=READS)
    async def ax_recall(
        query: Annotated[str, Field(description='Key words. "Quoted words" are a phrase.')],
        sources: list[Source] | None = None,
        since: Annotated[str, Field(description="Such as 7d or 2026-03-01.")] = "",
        everywhere: Annotated[bool, Field(description="Search every repository.")] = False,
        repo: Repo = "",
        limit: Limit = 8,
    ) -> Json:
        """Search earlier sessions, commits, skills, retros and lessons, best first."""

        def work(_: object) -> Json:
            scope = Scope() if everywhere else scope_for(repo)
            scope = replace(scope, since=times.parse_span(since)[0] if since else 0)
            hits, is_partial = recall(query, scope, sources or SOURCES, limit)
            return {"hits": list(map(shapes.hit, hits)), "partial": is_partial}

        return await calls.run(work)

    @server.tool(annotations=READS)
    async def ax_sessions(
        session: Annotated[
            str, Field(description="Show this session's steps, files and retro.")
        ] = "",
        turn: Annotated[
            int, Field(ge=0, le=10**9, description="With `session`: this turn in full.")
        ] = 0,
        page: Annotated[int, Field(ge=1, le=10**9)] = 1,
        commit: Annotated[str, Field(description="List the sessions behind this commit.")] = "",
        around: Annotated[str, Field(description="List the sessions around this date.")] = "",
        repo: Repo = "",
        limit: Limit = 10,
    ) -> Json:
        """List this repository's latest sessions, or those behind a commit or a date, or read one."""

        def work(_: object) -> Json:
            if session:
                return _story(session, turn, page)
            scope = scope_for(repo)
            if commit:
                near = nearby.sessions_near(nearby.find_commit(commit, scope))
                return {"sessions": list(map(shapes.near, near[:limit]))}
            found = (
                periods.sessions_around(scope, *times.parse_span(around), 3)[:limit]
                if around
                else periods.sessions_in(scope, limit)
            )
            return {"sessions": list(map(shapes.session, found))}

        return await calls.run(work)

    @server.tool(annotations=READS)
    async def ax_context(repo: Repo = "") -> Json:
        """The stack, the state of git, the commands that work here, lessons and recent friction."""

        def work(_: object) -> Json:
            if (scope := scope_for(repo)).repository is None:
                raise AxError("The server did not start in a git checkout. Name one with `repo`.")
            return shapes.context(context_of(scope))

        return await calls.run(work)


def _story(session: str, turn: int, page: int) -> Json:
    only = range(max(1, turn - TURNS_AROUND), turn + TURNS_AROUND + 1) if turn else None
    story = story_of(find_session(session), page, TURNS_A_PAGE, (), only)
    shape = story_shape(story, False, bool(turn), bool(turn))
    del shape["steps" if turn else "turns"]
    return shape
