"""A scripted server that speaks OpenAI's protocol on loopback. It proves the protocol, never quality."""

import json
import socket
import subprocess
import threading
import time
import urllib.request
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def says(content, finish_reason="stop", **extra):
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], **extra}


def finds(*insights, no_insights=None):
    filled = [{"quote": each["insight"], "confidence": "high"} | each for each in insights]
    return says(json.dumps({"insights": filled, "no_insights": no_insights}))


def fails(status, message="It failed.", **fields):
    return status, {"error": {"message": message, **fields}}


class ModelServer(ThreadingHTTPServer):
    """Gives the replies in `script` in turn, and the last one from then on. A reply may be a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.keys = [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        if self.path.endswith("/embeddings"):
            reply = (
                200,
                {"data": [{"index": n, "embedding": _bag(text)} for n, text in enumerate(request["input"])]},
            )
        else:
            script = self.server.script
            reply = script.pop(0) if len(script) > 1 else script[0]
        status, body = reply(request) if callable(reply) else reply
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _bag(text):
    buckets = [zlib.crc32(word.encode()) % 64 for word in text.lower().split()]
    return [float(buckets.count(bucket)) for bucket in range(64)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, health_address, **options):
    """Run a real server until the block ends."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        for _ in range(300):
            with suppress(OSError), urllib.request.urlopen(health_address, timeout=1):
                break
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait()
