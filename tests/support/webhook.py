"""A web service on loopback that keeps what it is sent."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status = self.server.status_for(body)
        self.server.headers.append(self.headers)
        (self.server.accepted if status == 200 else self.server.refused).append(body)
        self.send_response(status)
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


class _Service(ThreadingHTTPServer):
    def __init__(self, status_for):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status_for, self.accepted, self.refused, self.headers = status_for, [], [], []

    def url(self, scheme):
        return f"{scheme}://127.0.0.1:{self.server_port}/"


@contextmanager
def webhook(status_for=lambda _body: 200):
    with _Service(status_for) as service, patch.dict(os.environ, no_proxy="127.0.0.1"):
        threading.Thread(target=service.serve_forever, args=(0.05,)).start()
        try:
            yield service
        finally:
            service.shutdown()
