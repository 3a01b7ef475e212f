"""Stand-ins for a model: a chat completions server, and a `claude` program."""

import contextlib
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """`reply` is the text to answer with, a function of the prompt, or an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.reply, self.requests = f"http://127.0.0.1:{self.server_port}/v1", "", []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [each["messages"][-1]["content"] for each in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self._send(200, {})

    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        reply = self.server.reply
        reply = reply(self.server.prompts[-1]) if callable(reply) else reply
        if isinstance(reply, int):
            self._send(reply, {"error": "overloaded"})
        else:
            usage = {"prompt_tokens": 700, "completion_tokens": 30}
            self._send(200, {"choices": [{"message": {"content": reply}}], "usage": usage})

    def _send(self, status, body):
        self.send_response(status)
        with contextlib.suppress(ConnectionError):  # ax may have hung up.
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())


def fake_claude(world, body):
    """Put a `claude` on the PATH that logs how it was called and then runs `body`."""
    program, log = world.root / "bin/claude", world.root / "calls.jsonl"
    program.parent.mkdir()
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
