"""A stand-in for the Anthropic Messages API that plays a script and records what it is sent."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def stream_of(turn, model):
    if "tool" in turn:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": turn["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["args"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
    usage = {"input_tokens": 100, "output_tokens": 7}
    message = {"id": f"msg_{uuid.uuid4().hex[:20]}", "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}
    events = [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class ScriptedModel(ThreadingHTTPServer):
    """A turn is {"text": ...} or {"tool": ..., "args": ...}, and may "sleep" first."""

    daemon_threads = True

    def __init__(self, turns):
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns, self.requests, self.lock = list(turns), [], threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_turn(self, request):
        """Requests that offer no tools, such as for a title, are outside the script."""
        with self.lock:
            if not request.get("tools"):
                return {"text": "side reply"}
            self.requests.append(request)
            return self.turns.pop(0) if self.turns else {"text": "the script is finished"}

    def handle_error(self, request, client_address):
        """Clients drop their connections when they exit."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.path.partition("?")[0].endswith("/messages"):
            return self.reply("application/json", json.dumps({"input_tokens": 100}))
        turn = self.server.next_turn(request)
        time.sleep(turn.get("sleep", 0))
        return self.reply("text/event-stream", stream_of(turn, request.get("model")))

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
