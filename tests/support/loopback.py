"""Small HTTP servers on loopback: a webhook's receiver, and a proxy that loses replies."""

import threading
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx


@contextmanager
def _serving(respond):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            respond(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))

        do_GET = do_PUT = do_POST  # noqa: N815

        def reply(self, status, body=b"", headers=(), length=None):
            self.send_response(status)
            for name, value in (*headers, ("Content-Length", length or len(body))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def replying(status, body):
    """Gives every request the same reply."""
    return _serving(lambda handler, _body: handler.reply(status, body))


@contextmanager
def receiver(*statuses):
    """Replies with the `statuses` in turn, and then with 204. `requests` has all that came."""
    made = SimpleNamespace(requests=[], statuses=deque(statuses))

    def respond(handler, body):
        request = SimpleNamespace(path=handler.path, headers=dict(handler.headers), body=body)
        status = made.statuses.popleft() if made.statuses else 204
        made.requests.append(request)
        handler.reply(status, headers=[("Location", "/elsewhere")])

    with _serving(respond) as url:
        made.url = f"{url}/hook"
        yield made


@contextmanager
def lossy_proxy(upstream):
    """Passes every request on. While `faults` has any, each reply suffers the next of them:
    "drop", "cut", or a status that takes its place."""
    made = SimpleNamespace(faults=deque(), calls=0)

    def respond(handler, body):
        made.calls += 1
        reply = client.request(
            handler.command, handler.path, headers=dict(handler.headers), content=body
        )
        fault = made.faults.popleft() if made.faults else None
        if fault == "cut":
            handler.reply(reply.status_code, reply.content[:10], length=len(reply.content))
        elif fault is None:
            handler.reply(reply.status_code, reply.content)
        elif fault != "drop":
            handler.reply(fault, b"<html>")

    with (
        httpx.Client(base_url=upstream, trust_env=False, timeout=120) as client,
        _serving(respond) as made.url,
    ):
        yield made
