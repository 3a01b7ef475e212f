"""Serve the app through textual-serve, behind the login and with a page that loads nothing remote."""

import asyncio
import os
import shlex
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from textual_serve.server import Server

from ax_tui.core.errors import AxError
from ax_tui.ui.web.login import DOOR_SCRIPT, HOST, Login


class _AppServer(Server):
    async def on_startup(self, app: web.Application) -> None:
        """Its banner names an address that works only after a link has been opened."""

    async def routes(self) -> web.Application:
        app = await self._make_app()
        app.router.add_get("/focus.js", _script)
        return app


async def _script(request: web.Request) -> web.FileResponse:
    return web.FileResponse(Path(__file__).with_name(request.path.rpartition("/")[2]))


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` gets each link as it becomes the one to use."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise AxError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from error
    with listener:
        asyncio.run(_run(listener, Login(listener.getsockname()[1], announce)))


async def _run(listener: socket.socket, login: Login) -> None:
    command = "exec " + shlex.join([sys.executable, "-P", "-m", "ax_tui", "tui"])
    server = _AppServer(
        command,
        title="ax",
        public_url=f"http://{login.address}",
        templates_path=Path(__file__).parent,
    )
    site = web.Application(middlewares=[login.check])
    site.router.add_get("/", login.admit, allow_head=False)
    site.router.add_get(DOOR_SCRIPT, _script)
    site.on_response_prepare.append(login.add_headers)
    site.add_subapp(login.prefix, await server.routes())
    runner, stop = web.AppRunner(site, access_log=None, shutdown_timeout=0.5), asyncio.Event()
    for signals in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signals, stop.set)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        login.issue_link()
        await stop.wait()
    finally:
        await runner.cleanup()
