"""Invented transcripts and hook payloads of Copilot CLI."""

from datetime import timedelta
from pathlib import Path

from tests.support.transcripts import START, Transcript, new_id

MODEL = "claude-sonnet-4.5"


def tokens(fresh, output, read=0, written=0):
    return {
        "inputTokens": fresh + read + written,
        "outputTokens": output,
        "cacheReadTokens": read,
        "cacheWriteTokens": written,
    }


class Copilot(Transcript):
    """An `old` one is a flat file, with neither usage records nor exit codes as data."""

    def __init__(self, cwd, at=START, old=False):
        self.id, self.cwd, self.at, self.old, self.envelope = new_id(), str(cwd), at, old, {}
        name = f"{self.id}.jsonl" if old else f"{self.id}/events.jsonl"
        self.path = Path.home() / ".copilot/session-state" / name
        context = {} if old else {"context": {"cwd": self.cwd, "branch": "main"}}
        self.row("session.start", sessionId=self.id, startTime=self.tick(), **context)
        if old:
            message = f"Folder {cwd} has been added to trusted folders."
            self.row("session.info", infoType="folder_trust", message=message)

    def row(self, row_type, **data):
        row = {"type": row_type, "data": data, "id": new_id(), "timestamp": self.tick()}
        return self.write(row | self.envelope)

    def prompt(self, text, **data):
        sent = f"<current_datetime>now</current_datetime>\n\n{text}"
        return self.row("user.message", content=text, transformedContent=sent, **data)

    def say(self, text, **data):
        if self.old:
            return self.row("assistant.message", content=text, outputTokens=10, **data)
        self.row("session.usage_record", usage={"model": MODEL, **tokens(7, 10, 100, 3)})
        return self.row("assistant.message", content=text, model=MODEL, **data)

    def call(self, name, arguments, **more):
        self.call_id = new_id()
        request = {"toolCallId": self.call_id, "name": name, "arguments": arguments, **more}
        return self.say("", toolRequests=[request])

    def result(self, text, **data):
        outcome = {"success": True, "result": {"content": text}}
        return self.row("tool.execution_complete", toolCallId=self.call_id, **outcome, **data)

    def fail(self, message, code="failure"):
        outcome = {"success": False, "error": {"message": message, "code": code}}
        return self.row("tool.execution_complete", toolCallId=self.call_id, **outcome)

    def run(self, command, output="", code=0):
        self.call("bash", {"command": command, "description": "Run it"})
        if self.old:
            return self.result(f"{output}\n<exited with exit code {code}>")
        text = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.result(text, shellExecution={"exitCode": code})

    def answer(self, **result):
        return self.row("permission.completed", toolCallId=self.call_id, result=result)

    def delegate(self, task, command):
        """Returns the sub-agent's id."""
        self.call("task", {"description": "Look", "prompt": task})
        own, call_id = new_id(), self.call_id
        self.envelope = {"agentId": own}
        self.row("subagent.started", toolCallId=call_id, agentName="explore")
        self.prompt(task, source=f"agent-{self.id}").run(command)
        self.envelope, self.call_id = {}, call_id
        self.result("Done.")
        return own

    def fork(self):
        copy = Copilot(self.cwd, self.at + timedelta(hours=1))
        for row in self.rows()[1:]:
            copy.write(row)
        self.row("session.info", infoType="fork", message=f"Forked this session into ({copy.id}).")
        message = f'Forked from "Shop" ({self.id}) as "Shop (fork)" ({copy.id}).'
        return copy.row("session.info", infoType="fork", message=message)

    def payload(self, **fields):
        self.tick()
        at = int(self.at.timestamp() * 1000)
        return {"sessionId": self.id, "timestamp": at, "cwd": self.cwd, **fields}
