"""A receiver of webhooks, on a free loopback port."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.support.processes import HOST, wait_until

SILENCE = "silence"


class Receiver(ThreadingHTTPServer):
    """Gives `answers` in turn, and then 204. Each is a status, (status, headers) or SILENCE."""

    def __init__(self, *answers):
        super().__init__((HOST, 0), _Handler)
        self.answers, self.calls, self.connections = list(answers), [], 0
        self.closing = threading.Event()
        self.host = f"{HOST}:{self.server_port}"
        self.url = f"http://{self.host}/hook"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def call(self, number):
        """Wait for the first, second or later call, and return its `body` and `headers`."""
        wait_until(lambda: len(self.calls) >= number, f"call {number} of the webhook")
        return self.calls[number - 1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        answer = self.server.answers.pop(0) if self.server.answers else 204
        self.server.calls.append(SimpleNamespace(body=body, headers=dict(self.headers)))
        if answer == SILENCE:
            self.server.closing.wait()
            return
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
