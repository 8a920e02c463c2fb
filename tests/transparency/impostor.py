"""A cheating server, which stands in front of an honest one and changes what it is told to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import msgspec

from tailcut_projections.transparency.merkle import Tile, bundle
from tailcut_service.store.store import Store
from tests.transparency.operator import checkpoint_in

_PASSED_ON = ("Authorization", "If-Match", "Idempotency-Key")


class Impostor(ThreadingHTTPServer):
    """Gives the `replies` for their paths, a 429 only once, and passes other requests on.

    `on_request(path, body)` and `on_reply(path, body)` may change the JSON that passes.
    """

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behind, self.url = behind, f"http://127.0.0.1:{self.server_port}"
        self.replies, self.asked = {}, []
        self.on_request = self.on_reply = lambda path, body: None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def show_log(self, database, *, tiles=True):
        """Show the key and the log of a database, which must have under 256 entries."""
        with Store(database) as store:
            size, key, _ = store.tree.head()
            tile, info = Tile(0, 0, size), {"key": key, "retired_keys": store.tree.retired_keys()}
            for path, body in {
                tile.path: store.tree.tile(tile),
                tile.bundle_path: bundle(store.tree.entries(tile)),
            }.items():
                self.replies[f"/v1/log/tile/{path}"] = (200, {}, body) if tiles else (404, {}, b"")
        self.replies["/v1/log"] = as_reply(info)
        self.replies["/v1/log/checkpoint"] = 200, {}, checkpoint_in(database).encode()
        return self


def as_reply(value):
    return 200, {}, msgspec.json.encode(value)


def _changed(change, path, content):
    change(path, body := json.loads(content))
    return json.dumps(body).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.asked.append(path)
        with suppress(OSError, httpx.TransportError):  # A long poll may outlast either end.
            status, headers, body = server.replies.get(path) or self._pass_on(path)
            if status == 429:
                del server.replies[path]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def _pass_on(self, path):
        server, sent = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        real = server.behind.spectator.request(
            self.command,
            self.path,
            content=sent and _changed(server.on_request, path, sent),
            headers={name: self.headers[name] for name in _PASSED_ON if name in self.headers},
        )
        is_json = real.headers.get("content-type") == "application/json"
        body = _changed(server.on_reply, path, real.content) if is_json else real.content
        return real.status_code, {}, body

    def log_message(self, *_):
        pass
