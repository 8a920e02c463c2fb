"""A receiver of webhooks on loopback, which checks signatures with the specification's library."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Event, Thread
from typing import NamedTuple

from standardwebhooks import Webhook

from tests.programs import eventually

LOOPBACK = "127.0.0.0/8"


class Request(NamedTuple):
    headers: dict
    body: bytes

    @property
    def message(self):
        return json.loads(self.body)

    @property
    def id(self):
        return self.headers["webhook-id"]


class Hook:
    """One path of a receiver. `answer` gives a delivery's status, or its status and headers."""

    def __init__(self, url):
        self.url = url
        self.challenges, self.requests = [], []
        self.answer = lambda message: 204
        self.answer_challenge = lambda challenge: (200, {}, json.dumps({"it": challenge}))
        self.added = None

    def add_for(self, player, **body):
        self.added = player.ok("POST", "/v1/me/webhooks", json={"url": self.url, **body})
        return self

    def heard(self, kind=None, at_least=0):
        """The deliveries so far, once there are enough of them."""

        def matching():
            return [it for it in self.requests if kind in (None, it.message["type"])]

        eventually(lambda: len(matching()) >= at_least)
        return matching()

    def verified(self, request):
        return Webhook(self.added["secret"]).verify(request.body, request.headers)

    def listed(self, player):
        return next(it for it in player.items("/v1/me/webhooks") if it["id"] == self.added["id"])


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.hooks, self._numbers = {}, count()
        self.released = Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def hook(self):
        path = f"/{next(self._numbers)}"
        self.hooks[path] = Hook(self.url + path)
        return self.hooks[path]

    def hang(self, message):
        """An answer that comes only when the test is over."""
        self.released.wait()
        return 503

    def handle_error(self, request, client_address):
        """A sender that hangs up is expected. Any other error is printed as usual."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        hook = self.server.hooks[self.path]
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(headers, self.rfile.read(int(headers["content-length"])))
        if request.message["type"] == "webhook.verify":
            hook.challenges.append(request)
            status, headers, text = hook.answer_challenge(request.message["data"]["challenge"])
        else:
            hook.requests.append(request)
            answer, text = hook.answer(request.message), ""
            status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in (headers | {"content-length": len(text)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
