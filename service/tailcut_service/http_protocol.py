"""The HTTP parser for a connection."""

import re

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_offers_upgrade = re.compile(rb"\nupgrade:", re.IGNORECASE).search


class HttpProtocol(HttpToolsProtocol):
    """The fast parser, except for a client that opens with an offer to upgrade to HTTP/2.

    `curl --http2` and Java's HttpClient do that, and httptools drops the body of such a request.
    """

    def data_received(self, data: bytes) -> None:
        if self.scope is not None or not _offers_upgrade(data):
            super().data_received(data)
            return
        self.connections.discard(self)
        thorough = H11Protocol(self.config, self.server_state, self.app_state)
        self.transport.set_protocol(thorough)
        thorough.connection_made(self.transport)
        thorough.data_received(data)
