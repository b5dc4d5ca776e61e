"""A proxy on loopback that spoils chosen requests on their way to a real service."""

import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx

from tests.support.processes import HOST


def lose_request(exchange):
    """The connection closes, and the service has heard nothing."""


def lose_answer(exchange):
    """The service acts, and then the connection closes."""
    exchange.forward()


def cut_answer(exchange):
    answer = exchange.forward()
    exchange.answer(answer, answer.content[: len(answer.content) // 2])


def answer_with(status, **content):
    """The proxy answers for itself. `content` is as for `httpx.Response`."""
    return lambda exchange: exchange.answer(httpx.Response(status, **content))


def _pass_on(exchange):
    exchange.answer(exchange.forward())


class _Exchange(BaseHTTPRequestHandler):
    def handle_request(self):
        if self.headers.get("expect") == "100-continue":
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            del self.headers["expect"]
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.fault_for(f"{self.command} {self.path.partition('?')[0]}", self.headers)(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = handle_request

    def forward(self):
        headers = dict(self.headers)
        return self.server.service.request(
            self.command, self.path, headers=headers, content=self.body
        )

    def answer(self, response, body=None):
        self.send_response_only(response.status_code)
        for name, value in response.headers.items():
            if name not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        declared = response.headers.get("content-length", 0)
        self.send_header(
            "Content-Length", declared if self.command == "HEAD" else len(response.content)
        )
        self.end_headers()
        self.wfile.write(response.content if body is None else body)


class FlakyProxy(ThreadingHTTPServer):
    def __init__(self, service):
        super().__init__((HOST, 0), _Exchange)
        self.service = service.client
        self.url = f"http://{HOST}:{self.server_port}"
        self._faults = []
        self._requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)

    def spoil(self, pattern, *faults):
        """The next requests whose "METHOD /path" matches meet these faults, one each."""
        self._faults += [(pattern, fault) for fault in faults]

    def seen(self, pattern):
        return [request for request in self._requests if re.fullmatch(pattern, request.line)]

    def fault_for(self, line, headers):
        self._requests.append(SimpleNamespace(line=line, headers=headers, time=time.monotonic()))
        for position, (pattern, _) in enumerate(self._faults):
            if re.fullmatch(pattern, line):
                return self._faults.pop(position)[1]
        return _pass_on
