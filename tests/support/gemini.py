"""An invented Gemini CLI session, written a turn at a time as the client writes it."""

import json
from hashlib import sha256
from pathlib import Path

from tests.support.transcripts import START, Transcript, new_id

TOKENS = {"input": 110, "cached": 100, "output": 20, "thoughts": 5, "tool": 0}


def shell_result(output, code=0):
    ending = f"Exit Code: {code}\n" if code else ""
    text = f"Output: {output or '(empty)'}\n{ending}Process Group PGID: 77"
    return f"<untrusted_context>\n{text}\n</untrusted_context>"


def tool_call(name, args, status="success", **response):
    own = f"{name}_{new_id()}"
    result = [{"functionResponse": {"id": own, "name": name, "response": response}}]
    return {"id": own, "name": name, "args": args, "status": status, "result": result}


def stopped(command, reason):
    error = f"[Operation Cancelled] Reason: {reason}"
    return tool_call("run_shell_command", {"command": command}, "cancelled", error=error)


class Gemini(Transcript):
    def __init__(self, cwd, at=START, parent=None, is_marked=True):
        self.id, self.cwd, self.at = new_id(), str(cwd), at
        digest = sha256(self.cwd.encode()).hexdigest()
        project = Path.home() / ".gemini/tmp" / (Path(cwd).name if is_marked else digest)
        name = f"{parent.id}/{self.id}" if parent else f"session-{self.id[:8]}"
        self.path = project / f"chats/{name}.jsonl"
        kind = "subagent" if parent else "main"
        self.write(
            {"sessionId": self.id, "projectHash": digest, "startTime": self.tick(), "kind": kind}
        )
        if is_marked:
            (project / ".project_root").write_text(self.cwd)

    def message(self, kind, content, **fields):
        self.last = {"id": new_id(), "timestamp": self.tick(), "type": kind, "content": content}
        self.last |= fields
        return self.write(self.last).write({"$set": {"lastUpdated": self.last["timestamp"]}})

    def prompt(self, *texts, **fields):
        return self.message("user", [{"text": text} for text in texts], **fields)

    def say(self, text):
        return self.message("gemini", text, tokens=TOKENS, model="gemini-2.5-pro")

    def tools(self, *made):
        reply = self.say("").last
        waiting = [each | {"status": "scheduled", "result": None} for each in made]
        self.write(reply | {"toolCalls": waiting}).write(reply | {"toolCalls": list(made)})
        self.reply = reply | {"toolCalls": list(made)}
        return self.message("user", [part for each in made for part in each["result"]])

    def run(self, command, output="", code=0, **args):
        args, result = {"command": command, **args}, shell_result(output, code)
        return self.tools(tool_call("run_shell_command", args, output=result))

    def as_one_object(self):
        """Write it as older versions did, beside the lines, and return that file."""
        header, *rows = self.rows()
        messages = {row["id"]: row for row in rows if "id" in row}
        file = self.path.with_suffix(".json")
        file.write_text(json.dumps(header | {"messages": list(messages.values())}, indent=2))
        return file
