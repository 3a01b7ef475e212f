"""Invented Pi sessions."""

import json
from datetime import timedelta
from pathlib import Path

from tests.support.transcripts import START, Transcript, new_id

TOKENS = {"input": 7, "output": 10, "cacheRead": 100, "cacheWrite": 20}


class Pi(Transcript):
    def __init__(self, cwd, at=START, version=3, folder=None, **header):
        self.id, self.cwd, self.at, self.version = new_id(), str(cwd), at, version
        folder = folder or Path.home() / ".pi/agent/sessions/--project--"
        self.path = folder / f"{at:%Y-%m-%dT%H-%M-%S}-000Z_{self.id}.jsonl"
        header |= {"version": version} if version > 1 else {}
        self.row("session", id=self.id, cwd=self.cwd, **header)

    def row(self, kind, **fields):
        own = {"id": new_id()[:8]} if self.version > 1 else {}
        return self.write({"type": kind, "timestamp": self.tick(), **own, **fields})

    def message(self, role, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        timed = {"durationMs": 5} if self.version > 1 else {}
        return self.row("message", message={"role": role, "content": blocks, **timed, **fields})

    def prompt(self, text):
        return self.message("user", text)

    def say(self, content, **fields):
        usual = {"model": "claude-sonnet-4-5", "usage": TOKENS, "stopReason": "stop"}
        return self.message("assistant", content, **(usual | fields))

    def ask(self, name, arguments, **fields):
        # As some gateways do, every call has the same id.
        call = {"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}
        return self.say([call], **fields)

    def tool(self, name, arguments, output="", failed=False, **fields):
        self.ask(name, arguments)
        return self.message("toolResult", output, toolCallId="call_0", isError=failed, **fields)

    def run(self, command, output="", code=0):
        text = f"{output}\n\nCommand exited with code {code}".lstrip() if code else output
        return self.tool("bash", {"command": command}, text, failed=bool(code))

    def fork(self):
        source = {"parentSession" if self.version > 1 else "branchedFrom": str(self.path)}
        copy = Pi(self.cwd, self.at + timedelta(hours=1), self.version, **source)
        for row in self.rows()[1:]:
            copy.write(row)
        return copy

    def migrate(self):
        """What Pi does to a file of version 1 when it opens it."""
        (header, *rows), self.version = self.rows(), 3
        rows = [header | {"version": 3}, *(row | {"id": new_id()[:8]} for row in rows)]
        self.path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self
