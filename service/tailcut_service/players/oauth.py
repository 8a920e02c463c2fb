"""OAuth 2's requests for authorization, checked as RFC 9700 asks. Nothing here is stored."""

import base64
import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from tailcut_domain.refusal import invalid

_PORT = r"(:([1-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?"
_TEXT = r"[\w.~%!$&'()*+,;=:@/?-]*"
# Each leaves no doubt about where a browser would go, and names that place as `destination`.
_REDIRECTS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE).fullmatch
    for pattern in (
        rf"https://(?P<destination>([a-z0-9.-]{{1,253}}|\[[0-9a-f:]+\]){_PORT})([/?]{_TEXT})?",
        rf"http://(?P<destination>(127\.0\.0\.1|\[::1\]|localhost){_PORT})([/?]{_TEXT})?",
        rf"(?P<destination>[a-z][a-z0-9+-]*(\.[a-z0-9+-]+)+:)/{_TEXT}",
    )
]
_LONGEST = 2_000
_is_client_id = re.compile("[ -~]{1,200}").fullmatch
_is_challenge = re.compile("[A-Za-z0-9_-]{43}").fullmatch
is_verifier = re.compile("[A-Za-z0-9._~-]{43,128}").fullmatch


class Fault(NamedTuple):
    """Why a request is refused, in OAuth's terms."""

    error: str
    error_description: str


class Binding(NamedTuple):
    """What an authorization code is bound to. The trade must bring the same three."""

    client_id: str
    redirect_uri: str
    challenge: str


class AuthorizationRequest(NamedTuple):
    """An app's request to play for somebody, whose redirect address is safe to go to."""

    binding: Binding
    destination: str
    """The redirect address's host and port, or its app scheme with the colon."""
    state: str | None
    fault: Fault | None
    """What else is wrong with the request. The app may be told of it."""

    def answer(self, issuer: str, fields: Mapping[str, str]) -> str:
        """Return the redirect address with an answer, the app's state and this server's name."""
        state = {"state": self.state} if self.state else {}
        address = self.binding.redirect_uri
        query = urlencode({**fields, **state, "iss": issuer}, quote_via=quote)
        return f"{address}{'&' if '?' in address else '?'}{query}"


def read_parameters(text: str | bytes) -> dict[str, str]:
    """Return the fields of a query or a form. An empty one counts as absent, and none repeats."""
    try:
        pairs = parse_qsl(text if isinstance(text, str) else text.decode(), errors="strict")
    except UnicodeDecodeError:
        raise invalid("The parameters are not UTF-8.") from None
    if len(parameters := dict(pairs)) < len(pairs):
        raise invalid("Give each parameter only once.")
    return parameters


def read_request(query: str) -> AuthorizationRequest:
    """Read the query of /oauth/authorize, or refuse it if no answer can go back to the app."""
    given = read_parameters(query)
    client_id, address = given.get("client_id", ""), given.get("redirect_uri", "")
    found = next(filter(None, (match(address) for match in _REDIRECTS)), None)
    if found is None or len(address) > _LONGEST:
        raise invalid(
            "Give a redirect_uri in ASCII, with no user and no fragment. It is either https://, or "
            "http:// at 127.0.0.1, [::1] or localhost, or an app's scheme like com.example.app:/."
        )
    if not _is_client_id(client_id):
        raise invalid("Give a client_id: any name for the app, in up to 200 ASCII characters.")
    if len(given.get("state", "")) > _LONGEST:
        raise invalid(f"The state may have up to {_LONGEST} characters.")
    binding = Binding(client_id, address, given.get("code_challenge", ""))
    return AuthorizationRequest(
        binding, found["destination"].lower(), given.get("state"), _fault(given)
    )


def _fault(given: Mapping[str, str]) -> Fault | None:
    if (response_type := given.get("response_type")) != "code":
        error = "unsupported_response_type" if response_type else "invalid_request"
        return Fault(error, "Give response_type=code.")
    if given.get("code_challenge_method") != "S256":
        return Fault("invalid_request", "PKCE is required, with code_challenge_method=S256.")
    if not _is_challenge(given.get("code_challenge", "")):
        return Fault("invalid_request", "Give code_challenge as 43 characters of base64url.")
    if given.get("scope", "play") != "play":
        return Fault("invalid_scope", "The only scope is play.")
    return None


def challenge_of(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
