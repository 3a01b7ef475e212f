"""Any OpenAI-compatible server as a back end, such as Ollama or llama.cpp."""

import contextlib
import http.client
import json
import os
import socket
import threading
import time
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from ax_tui.llm.backend import Completion, ModelError, Request
from ax_tui.llm.children import MAX_OUTPUT_BYTES, failure

KEY_VARIABLE = "AX_MODEL_API_KEY"
MAX_ANSWER_TOKENS = 1_200


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int = 0


class _Answer(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Server(Struct, frozen=True):
    url: str
    model: str = ""
    overhead_tokens: int = 100

    @property
    def name(self) -> str:
        return self.url + (f"#{self.model}" if self.model else "")

    def fault(self) -> str | None:
        try:
            self._send("GET", "/models", None, 3, threading.Event())
        except ModelError as error:
            return str(error)
        return None

    def complete(self, request: Request) -> Completion:
        shape = {"name": "answer", "strict": True, "schema": request.schema}
        body = {
            "model": self.model or "default",
            "messages": [{"role": "user", "content": request.prompt}],
            "response_format": {"type": "json_schema", "json_schema": shape},
            "max_tokens": MAX_ANSWER_TOKENS,
        }
        data = self._send(
            "POST", "/chat/completions", json.dumps(body).encode(), request.timeout, request.cancel
        )
        try:
            answer = msgspec.json.decode(data, type=_Answer)
            text, usage = answer.choices[0].message.content or "", answer.usage or _Usage()
        except (ValueError, IndexError):
            raise ModelError(f"{self.url} did not answer as a chat completions server.") from None
        return Completion(text, usage.prompt_tokens, usage.completion_tokens)

    def _send(
        self, method: str, path: str, body: bytes | None, timeout: float, cancel: threading.Event
    ) -> bytes:
        """Only the named server is spoken to: no proxy, and no redirect."""
        url, key = urlsplit(self.url), os.environ.get(KEY_VARIABLE)
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {key}"} if key else {}
        )
        connect = (
            http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        )
        started = time.monotonic()
        try:
            with contextlib.closing(connect(url.netloc, timeout=timeout)) as connection:
                connection.connect()
                # A socket's timeout is for each read, so an answer that trickles would outlast it.
                done = threading.Event()
                watch = connection.sock, started + timeout, cancel, done
                threading.Thread(target=_hang_up_in_time, args=watch, daemon=True).start()
                try:
                    connection.request(
                        method, (url.path.rstrip("/") or "/v1") + path, body, headers
                    )
                    with connection.getresponse() as response:
                        data = response.read(MAX_OUTPUT_BYTES)
                finally:
                    done.set()
        except (OSError, ValueError, http.client.HTTPException) as error:
            if cancel.is_set():
                raise ModelError(f"The call to {self.url} was cancelled.") from error
            is_late = time.monotonic() - started >= timeout
            raise failure(
                self.url, f"no answer within {timeout:.0f} seconds" if is_late else error
            ) from error
        if response.status != 200:
            raise failure(self.url, f"HTTP {response.status} {data[:300].decode(errors='replace')}")
        return data


def _hang_up_in_time(
    connection: socket.socket, deadline: float, cancel: threading.Event, done: threading.Event
) -> None:
    while not done.wait(0.05):
        if cancel.is_set() or time.monotonic() > deadline:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
