"""A local HTTP server that replies as the providers do, in the shapes of their SDKs' types."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from attrs import Factory, frozen

from machines import Gather
from states.goal import Offer
from states.messages import Question

KEY = "k3y-0123456789abcdef"
OFFERS = (
    Offer("fishing", (Gather("fishing", level=9),), "to level 9", 27.2, 966),
    Offer("woodcutting", (Gather("woodcutting", level=19),), "to level 19", 28, 3967, "oak tree"),
)


def question(time=0.0, directive=""):
    return Question(1, OFFERS, "Position: (0, 0)", directive, time)


@frozen
class Reply:
    body: object
    status: int = 200
    headers: dict = Factory(dict)
    delay: float = 0.0
    """Seconds that the server sits on it, unless it is shut down first."""
    missing_bytes: int = 0


@frozen
class Received:
    path: str
    headers: dict
    body: dict


def plan(*ids, reason="It pays."):
    return json.dumps({"reason": reason, "plan": ids})


HTML = "<!DOCTYPE html><html><body><h1>502 Bad Gateway</h1></body></html>"


class OpenAI:
    name, path, key_header = "openai", "/v1/chat/completions", ("authorization", f"Bearer {KEY}")
    too_long = out_of_context = "length"
    filtered = "content_filter"

    def says(self, text, *, stop="stop"):
        refuses = stop == "refusal"
        message = {
            "role": "assistant",
            "content": None if refuses else text,
            "refusal": text if refuses else None,
            "annotations": [],
        }
        choice = {"index": 0, "message": message, "finish_reason": "stop" if refuses else stop}
        return Reply(
            {
                "id": "chatcmpl-1",
                "object": "chat.completion",
                "created": 1760000000,
                "model": "small",
                "choices": [choice],
                "usage": {"prompt_tokens": 400, "completion_tokens": 30, "total_tokens": 430},
            }
        )

    def fails(self, status, message="Something went wrong.", **headers):
        codes = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
        kind = "server_error" if status >= 500 else "invalid_request_error"
        error = {"message": message, "type": kind, "param": None, "code": codes.get(status)}
        return Reply({"error": error}, status, headers)


class Anthropic:
    name, path, key_header = "anthropic", "/v1/messages", ("x-api-key", KEY)
    too_long, out_of_context, filtered = "max_tokens", "model_context_window_exceeded", "refusal"

    def says(self, text, *, stop="end_turn"):
        return Reply(
            {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": "small",
                "content": [{"type": "text", "text": text}],
                "stop_reason": stop,
                "stop_sequence": None,
                "usage": {"input_tokens": 300, "output_tokens": 30, "cache_read_input_tokens": 100},
            }
        )

    def fails(self, status, message="Something went wrong.", **headers):
        kinds = {
            401: "authentication_error",
            404: "not_found_error",
            429: "rate_limit_error",
            529: "overloaded_error",
        }
        error = {"type": kinds.get(status, "api_error"), "message": message}
        return Reply({"type": "error", "error": error, "request_id": "req_1"}, status, headers)


Api = OpenAI | Anthropic
APIS = (OpenAI(), Anthropic())
SILENCE = Reply({}, delay=3600)


class Server(ThreadingHTTPServer):
    """Gives its `replies` in turn, round and round."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.received = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        reply = server.replies[len(server.received) % len(server.replies)]
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.received.append(Received(self.path, headers, body))
        server.closing.wait(reply.delay)
        is_page = isinstance(reply.body, str)
        data = (reply.body if is_page else json.dumps(reply.body)).encode()
        if reply.headers.get("content_encoding") == "gzip":
            data = gzip.compress(data)
        self.send_response(reply.status)
        self.send_header("content-type", "text/html" if is_page else "application/json")
        self.send_header("content-length", str(len(data) + reply.missing_bytes))
        for name, value in reply.headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
