"""The advisor's five tools."""

import asyncio
import threading
import time
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from msgspec.structs import asdict
from pydantic import Field

from ax_tui.core.errors import AxError
from ax_tui.knowledge.advisor import answering, optimizing, traces
from ax_tui.ui.display import shapes
from ax_tui.ui.mcp.calls import Calls, Json
from ax_tui.ui.mcp.inputs import ADDS, READS, SPENDS, Limit, Repo, scope_for


def add_to(server: MCPServer, calls: Calls) -> None:
    last_asked: list[int] = []  # Other agents, with servers of their own, ask too.

    @server.tool(annotations=ADDS)
    async def ax_ask(question: str, code_context: str = "", repo: Repo = "") -> Json:
        """Ask how things are done in this repository. It answers from lessons, history and guidance, with sources."""

        def work(cancel: threading.Event) -> Json:
            answer = answering.ask(question, code_context, scope_for(repo), "agent", cancel=cancel)
            last_asked[:] = [answer.trace.index]
            return shapes.answer(answer)

        return await calls.run(work)

    @server.tool(annotations=ADDS)
    async def ax_feedback(
        score: Annotated[float, Field(ge=0, le=1, description="0 for wrong, 1 for right.")],
        trace_index: Annotated[
            int | None, Field(ge=1, description="The default is the latest.")
        ] = None,
        label: str = "",
        comment: Annotated[str, Field(description="The right answer.")] = "",
    ) -> Json:
        """Score an answer from ax_ask. The next similar question sees the comment."""
        index = trace_index or next(iter(last_asked), None)
        return await calls.run(
            lambda _: shapes.scored(
                traces.give_feedback(index, scope_for(""), score, label, comment, "agent")
            )
        )

    @server.tool(annotations=READS)
    async def ax_traces(limit: Limit = 10) -> Json:
        """List the latest questions to ax_ask, with their answers and scores."""
        return await calls.run(lambda _: {"traces": list(map(shapes.scored, traces.recent(limit)))})

    @server.tool(annotations=READS)
    async def ax_status() -> Json:
        """The advisor's checkpoint, its traces and their average score, and the server's uptime."""
        uptime = round(time.monotonic() - calls.started)
        return await calls.run(lambda _: traces.status()._asdict() | {"uptime_seconds": uptime})

    @server.tool(annotations=SPENDS)
    async def ax_optimize(
        context: Context[Any, Any],
        budget: Annotated[
            int | None, Field(ge=optimizing.MIN_CALLS, description="In model calls.")
        ] = None,
    ) -> Json:
        """Improve the advisor from its scored answers. It spends model calls, and may take minutes."""
        loop = asyncio.get_running_loop()

        def report(done: int, total: int, doing: str) -> None:
            asyncio.run_coroutine_threadsafe(context.report_progress(done, total, doing), loop)

        def work(cancel: threading.Event) -> Json:
            outcome = optimizing.optimize(budget, report=report, cancel=cancel)
            if outcome.interrupted:
                raise AxError(outcome.reason)
            return asdict(outcome)

        return await calls.run(work)
