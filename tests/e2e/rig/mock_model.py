"""A scripted model server speaking Anthropic Messages, OpenAI Responses and the Gemini API.

A script maps a trigger phrase to a list of steps. For each request the server finds the newest
user-side message containing a trigger, counts the model replies after it, and plays that step.
It keeps no per-conversation state, so resumes, forks and parallel sub-agents need no special care.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
UNCACHED, CACHE_READ, CACHE_WRITE, OUTPUT = 100, 1000, 50, 20  # tokens billed for every reply


@dataclass
class Call:
    """A tool call. String arguments make a Codex free-form call (`exec`, `apply_patch`)."""

    name: str
    args: Json | str
    namespace: str | None = None


@dataclass
class Step:
    """One model reply, or an HTTP error when `status` is not 200."""

    say: str = ""
    calls: list[Call] = field(default_factory=list)
    think: str = ""
    delay: float = 0.0  # seconds before the first byte
    stall: float = 0.0  # seconds before the closing events, to interrupt a reply midway
    status: int = 200


Script = dict[str, list[Step | Callable[[Json], Step]]]  # a callable gets the request body


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _from_model(item: Json) -> bool:
    kinds = ("function_call", "custom_tool_call", "tool_search_call", "reasoning")
    return item.get("role") == "assistant" or item.get("type") in kinds


def _text(item: Json) -> str:
    if item.get("role") in ("system", "developer"):
        return ""
    content = item.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or part.get("encrypted_content") or "" for part in content)


def choose(script: Script, body: Json) -> tuple[str | None, Step]:
    """Return the trigger that applies to this request and the step to play."""
    replies, in_reply = 0, False
    for item in reversed(body.get("messages") or body.get("input") or []):
        if _from_model(item):
            replies, in_reply = replies + (not in_reply), True
            continue
        in_reply, text = False, _text(item)
        if hits := [trigger for trigger in script if trigger in text]:
            trigger = max(hits, key=text.rfind)
            steps = script[trigger]
            step = steps[replies] if replies < len(steps) else Step("Noted.")
            return trigger, step(body) if callable(step) else step
    return None, Step("OK.")


def title_step(body: Json) -> Step | None:
    """Answer the side request with which the clients name a session."""
    wanted = (body.get("output_config") or body.get("text") or {}).get("format") or {}
    keys = list(wanted.get("schema", {}).get("properties", {}))
    return Step(json.dumps(dict.fromkeys(keys, "Shop maintenance"))) if "title" in keys else None


def anthropic_events(step: Step, reply_id: str, model: str) -> Iterator[Json]:
    usage = {
        "input_tokens": UNCACHED,
        "cache_read_input_tokens": CACHE_READ,
        "cache_creation_input_tokens": CACHE_WRITE,
        "output_tokens": 1,
    }
    message = {"id": reply_id, "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    blocks: list[tuple[Json, list[Json]]] = []
    if step.think:
        thought = {"type": "thinking_delta", "thinking": step.think}
        signature = {"type": "signature_delta", "signature": "bW9jaw=="}
        blocks.append(({"type": "thinking", "thinking": ""}, [thought, signature]))
    if step.say:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": step.say}]))
    for call in step.calls:
        start = {"type": "tool_use", "id": _id("toolu"), "name": call.name, "input": {}}
        args = {"type": "input_json_delta", "partial_json": json.dumps(call.args)}
        blocks.append((start, [args]))
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if step.calls else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def _openai_call(call: Call) -> Json:
    item: Json = {"call_id": _id("call"), "name": call.name}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.args, str):
        return {**item, "type": "custom_tool_call", "id": _id("ctc"), "input": call.args}
    return {**item, "type": "function_call", "id": _id("fc"), "arguments": json.dumps(call.args)}


def openai_events(step: Step, reply_id: str, model: str) -> Iterator[Json]:
    yield {"type": "response.created", "response": {"id": reply_id, "model": model}}
    items: list[Json] = []
    if step.think:
        summary = [{"type": "summary_text", "text": step.think}]
        items.append({"type": "reasoning", "id": _id("rs"), "summary": summary})
    if step.say:
        content = [{"type": "output_text", "text": step.say}]
        phase = "commentary" if step.calls else "final_answer"
        message = {"type": "message", "id": _id("msg"), "role": "assistant"}
        items.append({**message, "content": content, "phase": phase})
    for index, item in enumerate(items + [_openai_call(call) for call in step.calls]):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {
        "input_tokens": UNCACHED + CACHE_READ,
        "input_tokens_details": {"cached_tokens": CACHE_READ},
        "output_tokens": OUTPUT,
        "output_tokens_details": {"reasoning_tokens": 5},
        "total_tokens": UNCACHED + CACHE_READ + OUTPUT,
    }
    yield {"type": "response.completed", "response": {"id": reply_id, "usage": usage}}


def gemini_messages(body: Json) -> list[Json]:
    return [
        {"role": "assistant" if each.get("role") == "model" else "user", "content": each["parts"]}
        for each in body["contents"]
    ]


def gemini_reply(step: Step, model: str) -> Json:
    parts: list[Json] = [{"text": step.say}] if step.say else []
    parts += [{"functionCall": {"name": call.name, "args": call.args}} for call in step.calls]
    usage = {
        "promptTokenCount": UNCACHED + CACHE_READ,
        "cachedContentTokenCount": CACHE_READ,
        "candidatesTokenCount": OUTPUT,
        "thoughtsTokenCount": 5,
        "totalTokenCount": UNCACHED + CACHE_READ + OUTPUT + 5,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}


class MockModel(ThreadingHTTPServer):
    """Serves `script` on a free loopback port; records to `requests` and to the `log` file."""

    def __init__(self, script: Script, log: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.log = script, log
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def record(self, entry: Json) -> None:
        with self._lock, self.log.open("a") as file:
            self.requests.append(entry)
            file.write(json.dumps(entry) + "\n")


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, status: int, kind: str, head: str, tail: str = "", stall: float = 0) -> None:
        with contextlib.suppress(OSError):  # the client hangs up on an interrupt
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len((head + tail).encode())))
            self.end_headers()
            self.wfile.write(head.encode())
            time.sleep(stall)
            self.wfile.write(tail.encode())

    def _error(self, status: int) -> None:
        error = {"type": "invalid_request_error", "message": f"mock error {status}"}
        self._send(status, "application/json", json.dumps({"type": "error", "error": error}))

    def do_GET(self) -> None:
        self._error(404)

    def _answer_gemini(self, model: str, verb: str, body: Json) -> None:
        """Only the conversation is streamed. Other requests are the client's own errands."""
        if verb == "countTokens":
            self._send(200, "application/json", json.dumps({"totalTokens": UNCACHED}))
        elif verb == "streamGenerateContent":
            trigger, step = choose(self.server.script, {"messages": gemini_messages(body)})
            calls = [call.name for call in step.calls]
            self.server.record({"trigger": trigger, "calls": calls, "headers": {}, "body": body})
            time.sleep(step.delay)
            self._send(
                200, "text/event-stream", f"data: {json.dumps(gemini_reply(step, model))}\n\n"
            )
        else:
            self._send(200, "application/json", json.dumps(gemini_reply(Step("OK."), model)))

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoint = self.path.partition("?")[0].rpartition("/")[2]
        model, _, verb = endpoint.partition(":")
        if verb:
            self._answer_gemini(model, verb, json.loads(raw))
            return
        if endpoint not in ("messages", "responses"):
            self._error(404)
            return
        body = json.loads(raw)
        title = title_step(body)
        trigger, step = ("<title>", title) if title else choose(self.server.script, body)
        reply_id = _id("msg" if endpoint == "messages" else "resp")
        headers = {k.lower(): v for k, v in self.headers.items()}
        signed_with = [name for name in ("authorization", "x-api-key") if headers.pop(name, None)]
        entry = {
            "trigger": trigger,
            "reply_id": reply_id,
            "status": step.status,
            "signed_with": signed_with,
        }
        calls = [call.name for call in step.calls]
        self.server.record({**entry, "calls": calls, "headers": headers, "body": body})
        time.sleep(step.delay)
        if step.status != 200:
            self._error(step.status)
            return
        encode = anthropic_events if endpoint == "messages" else openai_events
        events = encode(step, reply_id, body["model"])
        frames = [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events]
        cut = -3 if endpoint == "messages" else -1
        head, tail = "".join(frames[:cut]), "".join(frames[cut:])
        self._send(200, "text/event-stream", head, tail, step.stall)
