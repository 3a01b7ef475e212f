"""Write invented sessions as each client would."""

import json
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

Row = dict[str, Any]


class Session:
    """A Claude Code session. Its file is written by `save`."""

    def __init__(self, home: Path, cwd: Path, at: float, chance: random.Random) -> None:
        self.home, self.cwd, self.at, self._chance = home, cwd, at, chance
        self.id = self._new_id()
        self.path = home / ".claude/projects" / cwd.name / f"{self.id}.jsonl"
        self._rows: list[Row] = []
        self._envelope: Row = {"sessionId": self.id, "cwd": str(cwd), "gitBranch": "main"}

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self._chance.getrandbits(128), version=4))

    def _stamp(self) -> str:
        self.at += self._chance.randint(4, 40)
        return datetime.fromtimestamp(self.at, UTC).isoformat(timespec="milliseconds")

    def _add(self, kind: str, message: Row) -> Self:
        row = {"type": kind, "uuid": self._new_id(), "timestamp": self._stamp(), "message": message}
        self._rows.append(row | self._envelope)
        return self

    def _reply(self, block: Row) -> Self:
        usage = {
            "input_tokens": self._chance.randint(5, 90),
            "output_tokens": self._chance.randint(60, 700),
            "cache_read_input_tokens": 14_000 + 900 * len(self._rows),
        }
        return self._add(
            "assistant",
            {
                "id": self._new_id(),
                "model": "claude-sonnet-4-6",
                "content": [block],
                "usage": usage,
            },
        )

    def prompt(self, text: str) -> Self:
        return self._add("user", {"role": "user", "content": text})

    def say(self, text: str) -> Self:
        return self._reply({"type": "text", "text": text})

    def tool(self, name: str, arguments: Row, output: str, failed: bool = False) -> Self:
        call = f"toolu_{self._new_id()}"
        self._reply({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self._add("user", {"role": "user", "content": [result]})

    def run(self, command: str, output: str = "", code: int = 0) -> Self:
        return self.tool(
            "Bash",
            {"command": command},
            f"Exit code {code}\n{output}" if code else output,
            bool(code),
        )

    def edit(self, name: str) -> Self:
        return self.tool("Edit", {"file_path": f"{self.cwd}/{name}"}, "The file has been updated.")

    def delegate(self, task: str, command: str, answer: str) -> Self:
        child = Session(self.home, self.cwd, self.at + 45, self._chance)
        child.id = "a" + child.id.replace("-", "")[:16]
        child._envelope = self._envelope | {"isSidechain": True, "agentId": child.id}
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.id}.jsonl"
        child.prompt(task).run(command, answer).say(answer).save()
        self.tool("Agent", {"description": task}, answer)
        self.at = max(self.at, child.at)
        return self

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(json.dumps(row) + "\n" for row in self._rows))


class CodexSession(Session):
    def __init__(self, home: Path, cwd: Path, at: float, chance: random.Random) -> None:
        super().__init__(home, cwd, at, chance)
        self.path = (
            home
            / f".codex/sessions/rollout-{datetime.fromtimestamp(at):%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"
        )
        self._row("session_meta", id=self.id, cwd=str(cwd), source="cli", git={"branch": "main"})
        self._row("turn_context", model="gpt-5.3-codex", cwd=str(cwd))

    def _row(self, kind: str, **payload: object) -> Self:
        self._rows.append({"timestamp": self._stamp(), "type": kind, "payload": payload})
        return self

    def prompt(self, text: str) -> Self:
        return self._row("event_msg", type="user_message", message=text)

    def _count_tokens(self) -> None:
        rows = len(self._rows)
        usage = {
            "input_tokens": rows * 9_000,
            "cached_input_tokens": rows * 8_000,
            "output_tokens": rows * 170,
        }
        self._row("event_msg", type="token_count", info={"total_token_usage": usage})

    def say(self, text: str) -> Self:
        self._row("event_msg", type="agent_message", message=text)._count_tokens()
        return self

    def tool(self, name: str, arguments: Row, output: str, failed: bool = False) -> Self:
        call = f"call_{self._new_id()}"
        self._row(
            "response_item",
            type="function_call",
            name=name,
            arguments=json.dumps(arguments),
            call_id=call,
        )
        self._count_tokens()
        return self._row("response_item", type="function_call_output", call_id=call, output=output)

    def run(self, command: str, output: str = "", code: int = 0) -> Self:
        result = (
            f"Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        )
        return self.tool("exec_command", {"cmd": command}, result)

    def edit(self, name: str) -> Self:
        patch = f"*** Begin Patch\n*** Update File: {name}\n*** End Patch"
        return self.tool("apply_patch", {"input": patch}, "Success. Updated the following files.")

    def delegate(self, task: str, command: str, answer: str) -> Self:
        return self.run(command, answer)
