"""`ax_retro` and `ax_flag`. Unlike a command, they can write from inside Codex's sandbox."""

from collections.abc import Iterable
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

from ax_tui.actions import flag, retro
from ax_tui.core.clients import CLIENTS
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Phase, Retro
from ax_tui.history.queries.retros import retro_of
from ax_tui.ui.display import shapes
from ax_tui.ui.mcp.calls import Calls, Json
from ax_tui.ui.mcp.inputs import ADDS, Caller, Repo, folder_for

_REPORT = (
    "Prose, or lines labelled `What happened:`, `Root cause:`, `Context gap:`, `Fix:` (one instruction that a "
    "later session can follow, in the user's words if they gave one), `Watch for:`, `Scope:` and `Tags:`."
)


def add_to(server: MCPServer, calls: Calls) -> None:
    @server.tool(annotations=ADDS)
    async def ax_retro(
        context: Context[Any, Any],
        tried: list[str] | None = None,
        worked: list[str] | None = None,
        failed: list[str] | None = None,
        next: Annotated[
            list[str] | None, Field(description="What to do differently next time.")
        ] = None,
        phase: Phase | None = None,
        session: Caller = "",
    ) -> Json:
        """Save this session's retro: what was tried, what worked, what failed, and what to do next."""

        def work(_: object) -> Json:
            said = retro.checked(Retro(tried or [], worked or [], failed or [], next or []))
            if not (own := session or _caller(context)):
                raise AxError("ax cannot tell which session is calling. Give its id as `session`.")
            return shapes.retro(retro_of(retro.save(own, said, "agent", phase or "")))

        return await calls.run(work)

    @server.tool(annotations=ADDS)
    async def ax_flag(
        context: Context[Any, Any],
        text: Annotated[str, Field(description=_REPORT, pattern=r"\S")],
        repo: Repo = "",
        session: Caller = "",
    ) -> Json:
        """Report a mistake or a correction, so that it is not repeated. Its fix is proposed to the user."""

        def work(_: object) -> Json:
            own = session or _caller(context)
            return shapes.flagged(flag.flag(text, folder_for(repo), own, "agent"))

        return await calls.run(work)


def _caller(context: Context[Any, Any]) -> str | None:
    """A client names its session, or else the call itself."""
    meta: dict[str, Any] = dict(context.request_context.meta or {})

    def first(keys: Iterable[str]) -> str:
        return next((str(meta[key]) for key in keys if key and key in meta), "")

    return retro.session_behind(
        first(record.mcp_session_key for record in CLIENTS.values()),
        first(record.mcp_call_key for record in CLIENTS.values()),
    )
