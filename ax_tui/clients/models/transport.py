"""HTTP to the one host and port that the user named: no proxy, and no redirect."""

import contextlib
import http.client
import json
import os
import socket
import threading
import time
from urllib.parse import urlsplit

from ax_tui.clients.models.backend import Cancelled
from ax_tui.clients.models.subprocesses import MAX_OUTPUT_BYTES, failure

KEY_VARIABLE = "AX_MODEL_API_KEY"


class Link:
    """Requests to one server that share a time limit and a way to cancel them."""

    def __init__(self, url: str, timeout: float, cancel: threading.Event | None = None) -> None:
        self.url, self._timeout, self._cancel = url, timeout, cancel or threading.Event()
        self._deadline = time.monotonic() + timeout
        # Where the OpenAI-compatible paths begin, and where the server's own do.
        self.api = urlsplit(url).path.rstrip("/") or "/v1"
        self.root = self.api.removesuffix("/v1")

    def within(self, seconds: float) -> "Link":
        """The same link, with at most this much of its time."""
        return Link(self.url, min(seconds, self._deadline - time.monotonic()), self._cancel)

    def send(self, path: str, body: object = None) -> tuple[int, bytes]:
        """The status and content of a GET, or of a POST if there is a body. Raises ModelError."""
        problem: object = None
        try:
            reply = self._exchange(path, body)
        except (OSError, ValueError, http.client.HTTPException) as error:
            problem = error
        # Hanging up can look like the end of an answer, so these two come first.
        if self._cancel.is_set():
            raise Cancelled(f"The call to {self.url} was cancelled.")
        if time.monotonic() >= self._deadline:
            raise failure(self.url, f"no answer within {self._timeout:.0f} seconds")
        if problem:
            raise failure(self.url, problem)
        return reply

    def _exchange(self, path: str, body: object) -> tuple[int, bytes]:
        url, key = urlsplit(self.url), os.environ.get(KEY_VARIABLE)
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {key}"} if key else {}
        )
        connect = (
            http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        )
        left = self._deadline - time.monotonic()
        with contextlib.closing(connect(url.netloc, timeout=left)) as connection:
            connection.connect()
            # A socket's timeout is for each read, so an answer that trickles would outlast it.
            done = threading.Event()
            watch = connection.sock, done
            threading.Thread(target=self._hang_up_in_time, args=watch, daemon=True).start()
            try:
                content = None if body is None else json.dumps(body).encode()
                connection.request("POST" if content else "GET", path, content, headers)
                with connection.getresponse() as response:
                    return response.status, response.read(MAX_OUTPUT_BYTES)
            finally:
                done.set()

    def _hang_up_in_time(self, connection: socket.socket, done: threading.Event) -> None:
        while not done.wait(0.05):
            if self._cancel.is_set() or time.monotonic() > self._deadline:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
