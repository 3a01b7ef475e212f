"""Invented OpenCode sessions, in either generation of its database or in its older JSON files."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.transcripts import START, new_id

SECRET = "dummy-credential-of-the-database"
TOKENS = {"input": 100, "output": 20, "reasoning": 0, "cache": {"read": 1000, "write": 50}}
_TIMES = "time_created integer, time_updated integer"
_SESSION = f"id text PRIMARY KEY, parent_id, directory, title, version, permission, {_TIMES}"
_SHARED = f"""
    CREATE TABLE IF NOT EXISTS credential (id PRIMARY KEY, value);
    REPLACE INTO credential VALUES (1, '{SECRET}');
    CREATE TABLE IF NOT EXISTS session_message (id text PRIMARY KEY, session_id, type, seq, {_TIMES}, data);
"""
_FIRST = f"""
    CREATE TABLE IF NOT EXISTS session ({_SESSION});
    CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id, {_TIMES}, data);
    CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id, session_id, {_TIMES}, data);
"""
_SECOND = f"""
    CREATE TABLE IF NOT EXISTS session_v2 ({_SESSION}, fork_session_id);
    CREATE TABLE IF NOT EXISTS session_part (message_id, session_id, ordinal, {_TIMES}, data);
"""


def data_folder():
    return Path.home() / ".local/share/opencode"


def execute(path, sql, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql, values).fetchall()


class Session:
    """Messages are kept in the first generation's shape. Each change writes them all again."""

    name = "opencode.db"

    def __init__(self, cwd, at=START, parent=None, title="Cart", path=None, permission=None):
        self.id, self.cwd, self.parent = f"ses_{new_id()[:13]}", str(cwd), parent and parent.id
        self.created = self.at = int(at.timestamp() * 1000)
        self.title, self.permission, self.origin, self.messages = title, permission, None, []
        self.path, self.version = path or data_folder() / self.name, "1.19.5"

    def tick(self):
        self.at += 3000
        return self.at

    def add(self, role, *parts, **fields):
        info = {"role": role, "time": {"created": self.tick()}, **fields}
        self.messages.append((f"msg_{self.at}{new_id()[:8]}", info, list(parts)))
        return self.save()

    def prompt(self, text, *more):
        return self.add("user", {"type": "text", "text": text}, *more)

    def reply(self, *parts, **fields):
        model = {"modelID": "claude-sonnet-4-5", "providerID": "anthropic", "tokens": TOKENS}
        return self.add("assistant", *parts, **(model | fields))

    def say(self, text, **fields):
        return self.reply({"type": "text", "text": text}, **fields)

    def call(self, tool, given, status="completed", reply=None, **state):
        state = {"status": status, "input": given, **state}
        part = {"type": "tool", "tool": tool, "callID": "call_0", "state": state}
        return self.reply(part, **(reply or {}))

    def run(self, command, output="", code=0):
        return self.call("bash", {"command": command}, output=output, metadata={"exit": code})

    def finish(self, output, code):
        """End the running command, which changes its part and nothing else."""
        state = self.messages[-1][2][-1]["state"]
        state |= {"status": "completed", "output": output, "metadata": {"exit": code}}
        return self.save(parts_at=self.at + 500)

    def fork(self):
        fork = type(self)(self.cwd)
        fork.created, fork.at, fork.origin = self.at + 1000, self.at + 1000, self.id
        fork.messages = [(f"{own}f", info, parts) for own, info, parts in self.messages]
        return fork.save()

    def copied_to(self, kind, path=None):
        """As an upgrade does it: the same ids, and the original left as it was."""
        copy = kind(self.cwd, path=path)
        vars(copy).update(vars(self), path=copy.path, messages=list(self.messages))
        return copy.save()

    def save(self, parts_at=None):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path)) as database, database:
            database.executescript(f"PRAGMA journal_mode = WAL; {_SHARED} {self.schema}")
            for table, *values in self.rows(parts_at or self.at):
                database.execute(
                    f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values
                )
        return self

    @property
    def header(self):
        facts = (self.id, self.parent, self.cwd, self.title, self.version, self.permission)
        return (*facts, self.created, self.at)


class First(Session):
    schema = _FIRST

    def rows(self, parts_at):
        yield "session", *self.header
        for own, info, parts in self.messages:
            at = info["time"]["created"]
            yield "message", own, self.id, at, at, json.dumps(info)
            for number, part in enumerate(parts):
                yield "part", f"prt_{own}{number}", own, self.id, at, parts_at, json.dumps(part)


class Second(Session):
    schema = _SECOND

    def rows(self, parts_at):
        yield "session_v2", *self.header, self.origin
        for seq, (own, info, parts) in enumerate(self.messages):
            data, at = dict(info), info["time"]["created"]
            kind = data.pop("role")
            if kind == "assistant":
                data["model"] = {"id": data.pop("modelID"), "providerID": data.pop("providerID")}
                data["content"] = [_of_the_second(part) for part in parts]
            elif parts:
                data["text"] = "".join(part["text"] for part in parts if "synthetic" not in part)
            yield "session_message", own, self.id, kind, seq, at, parts_at, json.dumps(data)


def _of_the_second(part):
    if part["type"] != "tool":
        return part
    state = dict(part["state"])
    state["content"] = [{"type": "text", "text": state.pop("output", "")}]
    if isinstance(state.get("error"), str):
        state["error"] = {"type": "tool.execution", "message": state["error"]}
    times = state.pop("time", {})
    return {
        "type": "tool",
        "id": part["callID"],
        "name": part["tool"],
        "state": state,
        "time": times,
    }


class Files(Session):
    name = "storage"

    def save(self, parts_at=None):
        info = {"id": self.id, "directory": self.cwd, "title": self.title, "version": self.version}
        info |= {"time": {"created": self.created}, "parentID": self.parent}
        self.write(f"session/project/{self.id}", info, self.at)
        for own, message, parts in self.messages:
            self.write(f"message/{self.id}/{own}", message, self.at)
            for number, part in enumerate(parts):
                self.write(f"part/{own}/prt_{number}", {"id": "prt", **part}, parts_at or self.at)
        return self

    def write(self, name, value, at):
        file = self.path / f"{name}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(value, indent=2))
        os.utime(file, (at / 1000,) * 2)
