"""A scripted server that speaks OpenAI's protocol on loopback. It proves the protocol, never quality."""

import json
import socket
import subprocess
import time
import urllib.request
import zlib
from contextlib import contextmanager, suppress

from support.loopback import Loopback


def says(content, finish_reason="stop", **extra):
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], **extra}


def streams(*pieces, finish_reason="stop"):
    choices = [{"delta": {"content": piece}} for piece in pieces] + [
        {"delta": {}, "finish_reason": finish_reason}
    ]
    events = [json.dumps({"choices": [{"index": 0, **choice}]}) for choice in choices]
    return 200, "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]).encode()


def finds(*insights, no_insights=None):
    filled = [{"quote": each["insight"], "confidence": "high"} | each for each in insights]
    return says(json.dumps({"insights": filled, "no_insights": no_insights}))


def fails(status, message="It failed.", **fields):
    return status, {"error": {"message": message, **fields}}


class ModelServer(Loopback):
    """Gives the replies in `script` in turn, and the last one from then on. A reply may be a function."""

    def __init__(self):
        super().__init__()
        self.address += "/v1"
        self.script, self.requests, self.keys = [], [], []

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]

    def answer(self, method, path, headers, request):
        self.requests.append(request)
        self.keys.append(headers["Authorization"])
        if path.endswith("/embeddings"):
            return (
                200,
                {"data": [{"index": n, "embedding": _bag(text)} for n, text in enumerate(request["input"])]},
                {},
            )
        reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return *(reply(request) if callable(reply) else reply), {"retry-after-ms": "1"}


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
