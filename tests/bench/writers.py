"""Transcripts with rows as bulky as the clients' own, which are saved in one write."""

import os
import re

import msgspec

from tests.support.transcripts import Claude, Codex

_encode = msgspec.json.Encoder().encode_lines


class _Buffered:
    def write(self, row):
        self.unsaved.append(row)
        return self

    def save(self):
        """Returns how many bytes were added."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            size = file.write(_encode(self.unsaved))
        os.utime(self.path, (self.at.timestamp(),) * 2)
        self.unsaved.clear()
        return size


class ClaudeWriter(_Buffered, Claude):
    def __init__(self, home, cwd, at):
        super().__init__(cwd, at, version="2.1.63", isSidechain=False, userType="external")
        self.unsaved, self.context = [], 15_000
        folder = re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        self.path = home / ".claude/projects" / folder / self.path.name

    def reply(self, block):
        self.context = 15_000 + self.context % 150_000 + 600
        usage = {
            "input_tokens": 3,
            "cache_creation_input_tokens": 600,
            "cache_read_input_tokens": self.context,
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 600},
            "output_tokens": 120,
            "service_tier": "standard",
        }
        message = {
            "model": "claude-sonnet-4-6",
            "id": f"msg_{self.last}",
            "type": "message",
            "role": "assistant",
            "content": [block],
            "stop_reason": None,
            "usage": usage,
        }
        return self.row("assistant", message=message, requestId=f"req_{self.last}")

    def think(self, text):
        return self.reply({"type": "thinking", "thinking": text, "signature": text[::-1]})

    def run(self, command, output="", code=0):
        text = f"Exit code {code}\n{output}" if code else output
        copy = f"Error: {text}" if code else {"stdout": output, "stderr": "", "interrupted": False}
        if len(output) > 200:
            self.row("progress", data={"type": "bash_progress", "fullOutput": output})
        return self.tool("Bash", {"command": command}, text, bool(code), toolUseResult=copy)

    def read(self, name, content):
        path = f"{self.cwd}/{name}"
        copy = {"type": "text", "file": {"filePath": path, "content": content}}
        return self.tool("Read", {"file_path": path}, content, toolUseResult=copy)

    def change(self, name, old, new):
        arguments = {"file_path": f"{self.cwd}/{name}", "old_string": old, "new_string": new}
        return self.tool("Edit", arguments, "The file has been updated.", toolUseResult=arguments)


class CodexWriter(_Buffered, Codex):
    def __init__(self, home, cwd, at):
        self.unsaved, self.total = [], 0
        super().__init__(cwd, at, cli_version="0.118.0", model_provider="openai")
        self.path = home / f".codex/sessions/{at:%Y/%m/%d}" / self.path.name

    def prompt(self, text):
        self.row("turn_context", cwd=self.cwd, model="gpt-5.4")
        return super().prompt(text)._message("user", "input_text", text)

    def say(self, text):
        return super().say(text)._message("assistant", "output_text", text)

    def _message(self, role, kind, text):
        content = [{"type": kind, "text": text}]
        return self.row("response_item", type="message", role=role, content=content)

    def call(self, name, arguments, output):
        self.total += 3_000
        return super().call(name, arguments, output).tokens(self.total)

    def think(self, text):
        return self.row("response_item", type="reasoning", summary=[], encrypted_content=text)

    def read(self, name, content):
        return self.run(f"sed -n 1,{len(content) // 40 + 1}p {name}", content)

    def change(self, name, old, new):
        old, new = old.replace("\n", "\n-"), new.replace("\n", "\n+")
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self.call("apply_patch", patch, f"Success. Updated the following files:\nM {name}")
