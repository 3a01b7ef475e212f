"""Serve streamable HTTP to this machine alone, with a token, until it has been idle."""

import asyncio
import contextlib
import re
import secrets
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ax_tui.core import paths, utf8
from ax_tui.core.errors import AxError
from ax_tui.ui.mcp.calls import Calls
from ax_tui.ui.mcp.server import new_server

HOST = "127.0.0.1"


def token_file() -> Path:
    return paths.data_folder() / "mcp.token"


def _token() -> str:
    """It lasts, so that a client is set up once. Deleting the file gives a new one."""
    paths.make_private(paths.data_folder())
    if not token_file().exists():
        paths.write_private(token_file(), secrets.token_urlsafe(32).encode())
    token = utf8.decode(token_file().read_bytes(), paths.tilde(token_file())).strip()
    if not re.fullmatch(r"[!-~]{20,}", token):
        raise AxError(
            f"{paths.tilde(token_file())} needs a token of 20 characters or more. Delete it to get one."
        )
    return token


class TokenCheck:
    """Only a request with the token counts as use. A stream that a client merely holds open does not."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._wanted = app, f"Bearer {token}".encode()
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self._busy, self._used_at = 0, time.time()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._busy else time.time() - self._used_at

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (response := self._own_answer(scope)):
            await response(scope, receive, send)
        elif scope.get("method") == "POST":
            self._busy += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._busy, self._used_at = self._busy - 1, time.time()
        else:
            await self._app(scope, receive, send)

    def _own_answer(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        origins = {None, *(f"http://{host}" for host in self._hosts)}
        if headers.get("host") not in self._hosts or headers.get("origin") not in origins:
            return JSONResponse(
                {"error": "ax answers only at its own address, and no other site's page."}, 403
            )
        if scope["path"] == "/healthz":
            return JSONResponse({"ok": True})
        if not secrets.compare_digest(headers.get("authorization", "").encode(), self._wanted):
            problem = {"error": "Send `Authorization: Bearer TOKEN`, with the token in mcp.token."}
            return JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})
        return None


def serve_http(port: int, idle_seconds: float, announce: Callable[[str], None]) -> None:
    token, calls = _token(), Calls()
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise AxError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from None
    port = listener.getsockname()[1]
    protected = TokenCheck(new_server(calls).streamable_http_app(host=HOST), port, token)
    server = uvicorn.Server(
        uvicorn.Config(protected, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    )

    async def serve() -> None:
        serving = asyncio.ensure_future(server.serve([listener]))
        while not (await asyncio.wait([serving], timeout=0.2))[0]:
            server.should_exit |= protected.idle_seconds > idle_seconds
        await serving

    announce(f"http://{HOST}:{port}/mcp")
    # uvicorn raises the signal again once it has shut down, which would end the process mid-write.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(serve())
    finally:
        calls.finish()
