"""Who may reach the served app. It can write hooks, so being on this machine is not enough."""

import secrets
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

HOST = "127.0.0.1"
DOOR_SCRIPT = "/admitted.js"
_COOKIE = "ax"


class Login:
    """A link works once, and gives that browser a cookie.

    Browsers send a cookie to every port of a host, so it is tied to a `prefix` that no other server knows.
    """

    def __init__(self, port: int, announce: Callable[[str], None]) -> None:
        self.address = f"{HOST}:{port}"
        self.prefix = f"/{secrets.token_urlsafe(12)}"
        self._announce, self._token = announce, ""
        self._passes: list[str] = []

    def issue_link(self) -> None:
        self._token = secrets.token_urlsafe(24)
        self._announce(f"http://{self.address}/?token={self._token}")

    async def admit(self, request: web.Request) -> web.Response:
        if not _is_among(request.query.get("token", ""), [self._token]):
            raise _door()
        self._passes.append(secrets.token_urlsafe(24))
        self.issue_link()
        response = web.Response(status=303, headers={"Location": f"{self.prefix}/"})
        response.set_cookie(
            _COOKIE, self._passes[-1], path=self.prefix, httponly=True, samesite="Strict"
        )
        return response

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Host") != self.address:
            raise web.HTTPForbidden(text=f"ax answers only at http://{self.address}.")
        # A page need not send its origin when it is only opened, but a socket always does.
        origin, is_socket = request.headers.get("Origin"), request.path.endswith("/ws")
        if origin != f"http://{self.address}" and (origin or is_socket):
            raise web.HTTPForbidden(text="ax does not answer another site's page.")
        if request.path not in ("/", DOOR_SCRIPT) and not _is_among(
            request.cookies.get(_COOKIE, ""), self._passes
        ):
            raise _door()
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        policy = (
            f"default-src 'self'; connect-src ws://{self.address}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data:; frame-ancestors 'none'"
        )
        response.headers.update(
            {
                "Content-Security-Policy": policy,
                "Referrer-Policy": "same-origin",
                "Cache-Control": "no-store",
            }
        )


def _door() -> web.HTTPForbidden:
    """A page that says how to get in, and sends on a browser that already has."""
    page = Path(__file__).with_name("door.html").read_text(encoding="utf-8")
    return web.HTTPForbidden(text=page, content_type="text/html")


def _is_among(given: str, secrets_held: list[str]) -> bool:
    typed = given.encode(errors="replace")
    return any(each and secrets.compare_digest(typed, each.encode()) for each in secrets_held)
