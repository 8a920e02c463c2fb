"""Where a webhook may point: public addresses over HTTPS, and the operator's own networks."""

import re
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from yarl import URL

from tailcut_domain.refusal import invalid

Network = IPv4Network | IPv6Network

NOT_ALLOWED = "This server posts only to HTTPS at public addresses."

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Tunnels to other addresses, and special ranges that some releases of Python take for global.
_SPECIAL = (
    IPv4Network("192.0.0.0/24"),
    IPv4Network("192.88.99.0/24"),
    IPv6Network("2001::/23"),
    IPv6Network("2002::/16"),
    IPv6Network("3fff::/20"),
)
_is_plain = re.compile(r"[^\s\\\x00-\x1f\x7f-\x9f]+").fullmatch


def is_allowed(host: str, networks: Collection[Network], *, encrypted: bool) -> bool:
    """Return whether a connection may be made to an IP address, with TLS or without."""
    try:
        address = ip_address(host)
    except ValueError:  # Such as 0x7f.1, which a system may still read as an address.
        return False
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return any(address in it for it in networks) or (encrypted and _is_public(address))


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not (address.is_multicast or any(address in it for it in _SPECIAL))


def require_url(text: str, networks: Collection[Network]) -> None:
    """Refuse a URL that no webhook can have, whatever its host resolves to."""
    try:
        url = URL(text)
        is_whole = _is_plain(text) and url.scheme in ("http", "https") and url.host and url.port
    except ValueError:
        is_whole = False
    if not is_whole:
        raise invalid("Give url as a whole address with no spaces, like https://bot.example/hook.")
    if url.user or url.password:
        raise invalid("A webhook's url cannot hold a user or a password. Check the signature.")
    encrypted = url.scheme == "https"
    allowed = encrypted or bool(networks)
    with suppress(ValueError):  # A name is judged by its addresses, at each connection.
        allowed = is_allowed(str(ip_address(url.host or "")), networks, encrypted=encrypted)
    if not allowed:
        raise invalid(f"{NOT_ALLOWED} Its operator can allow others with --webhook-networks.")
