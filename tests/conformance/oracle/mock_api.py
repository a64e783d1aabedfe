"""A model API on loopback that records what it is sent."""

from __future__ import annotations

import http.server
import json
import threading
from collections.abc import Iterable, Iterator
from typing import Any

Json = Any


def events(items: Iterable[Json]) -> str:
    """Server-sent events, each named after its "type" if it has one."""
    return "".join(
        (f"event: {item['type']}\n" if "type" in item else "") + f"data: {json.dumps(item)}\n\n"
        for item in items
    )


def anthropic_reply(call: Json) -> str:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_0", "type": "message", "role": "assistant", "model": "mock"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    if call:
        block = {"type": "tool_use", "id": "toolu_0", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return events(
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def function_of(call: Json) -> Json:
    return {"name": call["name"], "arguments": json.dumps(call["arguments"])}


def responses_reply(call: Json) -> str:
    content = [{"type": "output_text", "text": "ok"}]
    item = {"type": "message", "id": "msg_0", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": "call_0", **function_of(call)}
    return events(
        [
            {"type": "response.created", "response": {"id": "resp_0"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "resp_0"}},
        ]
    )


def chat_reply(call: Json, stream: bool) -> str:
    head = {"id": "chat_0", "created": 0, "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    said = {"role": "assistant", "content": "ok"}
    if call:
        function = {"index": 0, "id": "call_0", "type": "function", "function": function_of(call)}
        said = {"role": "assistant", "tool_calls": [function]}
    reason = "tool_calls" if call else "stop"
    choice = {"index": 0, "delta" if stream else "message": said, "finish_reason": reason}
    kind = "chat.completion.chunk" if stream else "chat.completion"
    body = {**head, "object": kind, "choices": [choice], "usage": usage}
    return events([body]) + "data: [DONE]\n\n" if stream else json.dumps(body)


def gemini_reply(call: Json, stream: bool) -> str:
    part = {"text": "ok"}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    body = {"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}
    return events([body]) if stream else json.dumps(body)


class MockHandler(http.server.BaseHTTPRequestHandler):
    server: MockApi

    def do_POST(self) -> None:
        body = json.loads(self.read_body() or b"{}")
        path = self.path.partition("?")[0]
        call = self.server.call if body.get("tools") and not self.server.main_request() else None
        if path.endswith("/messages"):
            reply = anthropic_reply(call)
        elif path.endswith("/responses"):
            reply = responses_reply(call)
        elif path.endswith("/chat/completions"):
            reply = chat_reply(call, bool(body.get("stream")))
        elif path.lower().endswith("generatecontent"):
            reply = gemini_reply(call, ":stream" in path)
        elif path.endswith("/count_tokens"):
            reply, body = json.dumps({"input_tokens": 1}), {}
        else:
            self.send_error(404)
            return
        self.server.requests.append(body)
        self.send_response(200)
        kind = "application/json" if reply.startswith("{") else "text/event-stream"
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(reply.encode())))
        self.end_headers()
        self.wfile.write(reply.encode())

    def do_GET(self) -> None:
        self.send_error(404)

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class MockApi(http.server.ThreadingHTTPServer):
    """Answers "ok" in four vendors' wire formats and keeps every request.

    With `call`, its first answer is to call that tool: {"name", "arguments"}.
    """

    def __init__(self, call: Json = None) -> None:
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.call = call
        self.requests: list[Json] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def main_request(self) -> Json:
        """The first request that offers tools; side calls (titles) offer none."""
        return next((request for request in self.requests if request.get("tools")), {})


def strings(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def text_of(value: Json) -> str:
    return "\n".join(strings(value))
