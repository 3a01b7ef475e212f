"""Stand-ins for a model: a chat completions server, and the clients' programs."""

import contextlib
import json
import math
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice
from typing import Literal

from msgspec import Struct


class ChatServer(ThreadingHTTPServer):
    """`reply` is the text to answer with, a function of the prompt, an HTTP status, a status
    with its body, or a whole choice. `pages` holds what the other paths answer.

    With `cut_at`, it reads only that many tokens of a prompt and says nothing, as Ollama does.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.reply, self.requests = f"http://127.0.0.1:{self.server_port}/v1", "", []
        self.pages, self.cut_at = {"/v1/models": {"data": [{"id": "tiny"}]}}, math.inf
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [each["messages"][-1]["content"] for each in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(404 if page is None else 200, page)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self.do_GET()
            return
        self.server.requests.append(body)
        reply, prompt = self.server.reply, body["messages"][-1]["content"]
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, int):
            self._send(reply, {"error": "overloaded"})
        elif isinstance(reply, tuple):
            self._send(*reply)
        else:
            choice = reply if isinstance(reply, dict) else {"message": {"content": reply}}
            read = min(max(700, len(prompt) // 3), self.server.cut_at)
            usage = {"prompt_tokens": read, "completion_tokens": 30}
            self._send(200, {"choices": [choice], "usage": usage})

    def _send(self, status, body):
        self.send_response(status)
        with contextlib.suppress(ConnectionError):  # ax may have hung up.
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())


def fake_claude(world, body):
    return fake_client(world, "claude", body)


def fake_client(world, client, body):
    """Put a program on the PATH that logs how it was called and then runs `body`."""
    program, log = world.root / "bin" / client, world.root / f"{client}-calls.jsonl"
    program.parent.mkdir(exist_ok=True)
    record = "{'argv': sys.argv, 'env': dict(os.environ), 'stdin': sys.stdin.read()}"
    program.write_text(
        f"#!{sys.executable}\nimport json, os, subprocess, sys, time\n"
        f"print(json.dumps({record}), file=open({str(log)!r}, 'a'), flush=True)\n{body}\n"
    )
    program.chmod(0o755)
    os.environ["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    return lambda: (
        [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    )


class Point(Struct):
    """Its fields are named like a schema's own keywords."""

    title: str
    default: Literal["keep", "drop"] = "keep"
    turns: list[int] = []
    note: str | None = None


class Report(Struct):
    points: list[Point] = []


REPORT = {"points": [{"title": "Use {make}", "default": "drop", "turns": [3], "note": None}]}
DECODED = Report([Point("Use {make}", "drop", [3])])


def prose(characters):
    lines = (f"Step {number}: the tests failed, then “make” passed.\n" for number in count())
    return "".join(islice(lines, characters // 40 + 1))[:characters]
