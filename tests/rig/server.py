"""A loopback HTTP server in a thread, which keeps the requests it was sent."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    host: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        host = headers.get("host", "").partition(":")[0]
        seen = Seen(host, address.path, dict(parse_qsl(address.query)), headers, body)
        self.server.owner.requests.append(seen)
        with suppress(ConnectionError):
            self.server.owner.answer(seen, self)

    do_POST = do_GET

    def begin(self, status=200, kind="text/html; charset=utf-8", headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, body, status=200, kind="text/html; charset=utf-8", headers=None):
        if isinstance(body, dict):
            body, kind = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        self.begin(status, kind, {"Content-Length": str(len(body)), **(headers or {})})
        self.wfile.write(body)

    def pause(self, seconds):
        """A sleep that ends when the server closes."""
        self.server.owner.closed.wait(seconds)

    def log_message(self, *_):
        pass


class Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer would ask a name server for its own name


class Server:
    def __init__(self, hosts=("127.0.0.1",), port=0):
        self.requests, self.closed, self._listeners = [], threading.Event(), []
        for host in hosts:
            listener = Listener((host, port), Exchange)
            listener.owner, port = self, listener.server_address[1]
            self._listeners.append(listener)
            threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        self.port, self.url = port, f"http://{hosts[0]}:{port}"

    def answer(self, seen, exchange):
        raise NotImplementedError

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed.set()
        for listener in self._listeners:
            listener.shutdown()
            listener.server_close()
