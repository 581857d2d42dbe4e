"""A scripted model provider on loopback, which speaks both API styles over real HTTP."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_IN, TOKENS_OUT = 100, 20


class Pause:
    """Holds an answer at this point until it is released."""

    def __init__(self):
        self._reached, self._released = threading.Event(), threading.Event()

    def hold(self):
        self._reached.set()
        self._released.wait(30)

    def wait_until_reached(self):
        assert self._reached.wait(15), "The model was never called"

    def release(self):
        self._released.set()


@dataclass
class Call:
    name: str
    arguments: dict | str
    id: str = "call_1"  # The same for every call, as on some local servers.

    @property
    def json(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Answer:
    """Pieces of text, Calls and Pauses, in the order in which they are streamed."""

    parts: tuple = ()
    finish: str | None = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: list[bytes] | None = None


def answer(*parts, **options):
    return Answer(parts, **options)


def call(name, **arguments):
    return answer(Call(name, arguments))


def hand_off(to, intent="The customer needs this."):
    return call(f"transfer_to_{to}", intent=intent)


def refund(order_id, amount, reason="Charged twice"):
    return call("request_refund", order_id=order_id, amount=amount, reason=reason)


def _event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def _chat_stream(reply):
    def chunk(delta, finish=None):
        return _event({"id": "c", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    for index, part in enumerate(reply.parts):
        if isinstance(part, Pause):
            part.hold()
        elif isinstance(part, Call):
            function = {"name": part.name, "arguments": part.json}
            yield chunk({"tool_calls": [{"index": index, "id": part.id, "function": function}]})
        else:
            yield chunk({"content": part})
    if reply.finish:
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": 120}
        yield (
            chunk({}, reply.finish) + _event({"id": "c", "choices": [], "usage": usage}) + b"data: [DONE]\n\n"
        )


def _responses_stream(reply):
    text, output = "", [{"type": "reasoning", "id": "rs_1", "summary": []}]
    for part in reply.parts:
        if isinstance(part, Pause):
            part.hold()
        elif isinstance(part, Call):
            names = {"id": "fc_1", "call_id": part.id, "name": part.name}
            output.append({"type": "function_call", "arguments": part.json, **names})
        else:
            text += part
            yield _event({"type": "response.output_text.delta", "item_id": "msg_1", "delta": part})
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    if reply.finish:
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": 120}
        status = "completed" if reply.finish == "stop" else "incomplete"
        response = {"id": "resp_1", "status": status, "output": output, "usage": usage}
        yield _event({"type": f"response.{status}", "response": response})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = provider.next_answer(body, self.headers)
        stream = _responses_stream if self.path.endswith("/responses") else _chat_stream
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Type": "text/event-stream", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            if reply.status != 200:
                self.wfile.write(json.dumps({"error": {"message": "".join(reply.parts)}}).encode())
                return
            for data in stream(reply) if reply.raw is None else reply.raw:
                self.wfile.write(data)
                time.sleep(0.003)  # Or the pieces would arrive as one.

    def log_message(self, *args):
        pass


class FakeProvider:
    def __init__(self):
        self.requests, self.headers = [], []
        self._script, self._pauses = deque(), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *answers):
        """Queue one answer for each coming call. A string is a plain reply."""
        self._script.extend(answer(each) if isinstance(each, str) else each for each in answers)

    def pause(self):
        self._pauses.append(Pause())
        return self._pauses[-1]

    def next_answer(self, body, headers):
        self.requests.append(body)
        self.headers.append(headers)
        return self._script.popleft() if self._script else answer("The script has ended.", status=400)

    @property
    def authorizations(self):
        return [headers["Authorization"] for headers in self.headers]

    def sent(self, index=-1):
        """All of one request, as text to search."""
        return json.dumps(self.requests[index], ensure_ascii=False)

    def offered(self, index=-1):
        """The tools and handoffs of one Chat Completions request, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.requests[index].get("tools", ())}

    def said_by(self, role, index=-1):
        return [message["content"] for message in self.requests[index]["messages"] if message["role"] == role]

    def release_all(self):
        for pause in self._pauses:
            pause.release()

    def stop(self):
        self.release_all()
        self._server.shutdown()
        self._server.server_close()
