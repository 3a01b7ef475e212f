"""Invented transcripts, written a turn at a time as the clients write them."""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

START = datetime(2026, 5, 4, 9, tzinfo=UTC)
_serial = count(1)


def day(number):
    return START + timedelta(days=number)


def restart_ids():
    global _serial
    _serial = count(1)


def new_id():
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(next(_serial))))


class Transcript:
    def write(self, row):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
        os.utime(self.path, (self.at.timestamp(),) * 2)
        return self

    def tick(self):
        self.at += timedelta(seconds=3)
        return self.at.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def payload(self, **fields):
        return {"session_id": self.id, "transcript_path": str(self.path), "cwd": self.cwd, **fields}

    def rows(self):
        return [json.loads(line) for line in self.path.read_text().splitlines()]


class Claude(Transcript):
    def __init__(self, cwd, at=START, branch="main", **every_row):
        self.id, self.cwd, self.at = new_id(), str(cwd), at
        self.envelope = {"sessionId": self.id, "cwd": self.cwd, "gitBranch": branch, **every_row}
        self.path = Path.home() / ".claude/projects/project" / f"{self.id}.jsonl"
        self.last = None

    def row(self, kind, **fields):
        own = new_id()
        row = {"type": kind, "uuid": own, "parentUuid": self.last, "timestamp": self.tick()}
        self.last = own
        return self.write(row | self.envelope | fields)

    def prompt(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def reply(self, block, message_id=None, output_tokens=10):
        usage = {"input_tokens": 7, "output_tokens": output_tokens}
        message = {"id": message_id or new_id(), "content": [block], "usage": usage}
        return self.row("assistant", message=message)

    def say(self, text):
        return self.reply({"type": "text", "text": text})

    def tool(self, name, arguments, output="", failed=False, **fields):
        call = f"toolu_{new_id()}"
        self.reply({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.prompt([result], **fields)

    def run(self, command, output="", code=0, **arguments):
        text = f"Exit code {code}\n{output}" if code else output
        return self.tool("Bash", {"command": command, **arguments}, text, failed=bool(code))

    def edit(self, name):
        return self.tool("Edit", {"file_path": f"{self.cwd}/{name}"}, "Updated.")

    def subagent(self):
        child = Claude(self.cwd, self.at, isSidechain=True)
        child.id = "a" + child.id.replace("-", "")[:16]
        child.envelope |= {"sessionId": self.id, "agentId": child.id}
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.id}.jsonl"
        return child

    def fork(self, names_origin=True):
        copy = Claude(self.cwd, self.at + timedelta(hours=1))
        copy.write({"type": "queue-operation", "operation": "dequeue", "timestamp": copy.tick()})
        for row in self.rows():
            origin = names_origin and row["type"] == "assistant"
            copy.write(
                row | {"sessionId": copy.id} | ({"requestSessionId": self.id} if origin else {})
            )
        return copy


class Codex(Transcript):
    """The rollout format that has no completed items."""

    def __init__(self, cwd, at=START, **meta):
        self.id, self.cwd, self.at = self._time_id(at), str(cwd), at
        self.path = (
            Path.home() / f".codex/sessions/2026/rollout-{at:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"
        )
        self.row("session_meta", id=self.id, cwd=self.cwd, **({"source": "cli"} | meta))

    @staticmethod
    def _time_id(at):
        stamp = f"{int(at.timestamp() * 1000):012x}"
        return f"{stamp[:8]}-{stamp[8:]}{new_id()[13:]}"

    def row(self, kind, **payload):
        return self.write({"timestamp": self.tick(), "type": kind, "payload": payload})

    def next_part(self, at, cwd=None):
        """A later file of the same thread."""
        part = Codex(cwd or self.cwd, at)
        part.path.unlink()
        part.path = part.path.with_name(f"rollout-{at:%Y-%m-%dT%H-%M-%S}-{self.id}_{part.id}.jsonl")
        part.id = self.id
        return part.row("session_meta", id=self.id, cwd=part.cwd, source="cli")

    def prompt(self, text):
        self.row("event_msg", type="task_started", turn_id=self._time_id(self.at))
        return self.row("event_msg", type="user_message", message=text)

    def say(self, text):
        return self.row("event_msg", type="agent_message", message=text)

    def call(self, name, arguments, output):
        call = f"call_{new_id()}"
        if isinstance(arguments, str):
            self.row(
                "response_item", type="custom_tool_call", name=name, input=arguments, call_id=call
            )
        else:
            self.row(
                "response_item",
                type="function_call",
                name=name,
                arguments=json.dumps(arguments),
                call_id=call,
            )
        return self.row("response_item", type="function_call_output", call_id=call, output=output)

    def run(self, command, output="", code=0, **arguments):
        result = process_output(f"exited with code {code}", output)
        return self.call("exec_command", {"cmd": command, **arguments}, result)

    def script(self, source, *printed, state="completed"):
        parts = [f"Script {state}\nWall time 0.1 seconds\nOutput:\n", *printed]
        return self.call("exec", source, [{"type": "input_text", "text": each} for each in parts])

    def tokens(self, total):
        usage = {
            "input_tokens": total * 10,
            "cached_input_tokens": total * 4,
            "output_tokens": total,
        }
        return self.row("event_msg", type="token_count", info={"total_token_usage": usage})


def imported(source, at, in_ledger=True):
    """Codex's copy of a Claude Code session."""
    copy, turns = Codex(source.cwd, at), count(1)
    for row in source.rows():
        content = row["message"]["content"]
        if isinstance(content, str):
            copy.row(
                "event_msg", type="task_started", turn_id=f"external-import-turn-{next(turns)}"
            )
            copy.row("event_msg", type="user_message", message=content)
        elif content[0]["type"] == "tool_use":
            note = "external_agent_tool_call"
            copy.say(f"[{note}: Bash]\ncommand: {content[0]['input']['command']}\n[/{note}]")
        elif content[0]["type"] == "text":
            copy.say(content[0]["text"])
    if in_ledger:
        ledger = Path.home() / ".codex/external_agent_session_imports.json"
        records = json.loads(ledger.read_text())["records"] if ledger.exists() else []
        records.append({"source_path": str(source.path), "imported_thread_id": copy.id})
        ledger.write_text(json.dumps({"records": records}))
    return copy.say("<EXTERNAL SESSION IMPORTED>").tokens(0)


def process_output(state, output=""):
    return f"Chunk ID: 1a2b\nWall time: 0.1 seconds\nProcess {state}\nOutput:\n{output}"


def suite_run(cwd, at=START, mistake=True):
    """A session that runs the tests, perhaps the wrong way first."""
    session = Claude(cwd, at).prompt(f"Ticket {new_id()[:8]}")
    if mistake:
        session.run("pytest tests/test_cart.py", "zsh: command not found: pytest", 127)
    return session.run("uv run pytest tests/test_cart.py", "3 passed").say("The tests pass.")
