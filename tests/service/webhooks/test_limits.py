"""Where webhooks may point, and what bounds a request. Only the tests' receivers are reached."""

import asyncio
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

import pytest
from aiohttp.abc import AbstractResolver
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tailcut_domain.refusal import Refusal
from tailcut_service.runtime.clock import Clock
from tailcut_service.webhooks.addresses import NOT_ALLOWED, is_allowed, require_url
from tailcut_service.webhooks.dispatcher import Connections
from tailcut_service.webhooks.messages import new_secret
from tailcut_service.webhooks.sender import Sender
from tests.receiver import LOOPBACK, Receiver
from tests.servers import SERVE

OWN = [ip_network(LOOPBACK)]
NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.0.0.192 192.168.1.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1
    64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fe80::1%eth0 fec0::1 ff02::1
    0x7f.1 2130706433 017.0.0.1 localhost
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_allowed(address, [], encrypted=True)


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_a_public_address_is_allowed_only_with_tls(address):
    assert is_allowed(address, [], encrypted=True)
    assert not is_allowed(address, OWN, encrypted=False)


def test_the_operators_networks_are_allowed_with_tls_or_without():
    assert all(is_allowed("::ffff:127.0.0.9", OWN, encrypted=it) for it in (True, False))
    assert not is_allowed("10.0.0.1", OWN, encrypted=True)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *[(it, "whole address") for it in ("", "bot.example", "ftp://a/", "https://", "https://[")],
        *[
            (f"https://a{it}", "whole address")
            for it in (":0", ":99999", "/\r\nX: y", "\\@b", "/\0")
        ],
        ("https://ada:secret@bot.example/", "password"),
        *[
            (it, "only to HTTPS")
            for it in ("http://bot.example/", "https://[::1]/", "https://10.0.0.1")
        ],
    ],
)
def test_a_url_that_cannot_serve_is_refused_with_the_cause(url, cause):
    with pytest.raises(Refusal, match=cause):
        require_url(url, [])


class FakeResolver(AbstractResolver):
    """Gives every name the addresses that it has been told, and asks nobody."""

    def __init__(self, *addresses):
        self.addresses = addresses

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if not self.addresses:
            raise OSError(None, "Domain name not found")
        details = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [details | {"host": it} for it in self.addresses]

    async def close(self):
        pass


def post(url, networks, resolver, **more):
    async def send():
        sender = Sender(networks, Clock(), resolver, **more)
        try:
            return await sender.post(url, new_secret(), "msg_1", {"type": "test"})
        finally:
            await sender.close()

    return asyncio.run(send())


def test_a_name_is_judged_by_the_address_that_would_be_connected_to():
    with Receiver() as receiver:
        hook, here = receiver.hook(), FakeResolver("127.0.0.1")
        url = hook.url.replace("127.0.0.1", "bot.example")
        for scheme in ("http", "https"):
            assert post(url.replace("http", scheme), [], here).error == NOT_ALLOWED
        assert post(hook.url, [], here).error == NOT_ALLOWED
        assert "could not be resolved" in post(url, OWN, FakeResolver()).error
        assert hook.requests == []
        only_one = [ip_network("127.0.0.1/32")]
        assert post(url, only_one, FakeResolver("127.0.0.2", "127.0.0.1")).error is None
        assert hook.requests[0].headers["host"].startswith("bot.example:")


def test_a_receiver_that_hangs_or_is_not_there_is_described():
    with Receiver() as receiver, socket.socket() as closed:
        (hook := receiver.hook()).answer = receiver.hang
        reply = post(hook.url, OWN, FakeResolver(), timeout_seconds=0.2)
        assert reply.error == "No whole reply came within 0.2 seconds."
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        assert post(url, OWN, FakeResolver()).error.endswith("Connection refused.")


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 500000\r\n\r\n" + b"x" * 500_000, None),
        (b"HTTP/1.1 102 Wait\r\n\r\n" * 9 + b"HTTP/1.1 204 Done\r\n\r\n", None),
        (b"HTTP/1.1 102 Wait\r\n\r\n" * 9_000 + b"HTTP/1.1 204 Done\r\n\r\n", "No whole reply"),
        (b"<script>not HTTP\r\n\r\n", "not well-formed HTTP"),
    ],
    ids=["long", "interim", "endless", "garbled"],
)
def test_only_the_start_of_a_reply_is_read(reply, error):
    def answer():
        with listener.accept()[0] as connection, suppress(ConnectionError):
            connection.recv(9_000)
            connection.sendall(reply)
            while connection.recv(9_000):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        answering = thread.submit(answer)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        result = post(url, OWN, FakeResolver(), timeout_seconds=1 if error else 30)
        answering.result()
    assert len(result.body) <= 4_096
    assert error in result.error if error else result.error is None


@pytest.mark.parametrize("host", ["a..b", "xn--", "a" * 70, "127.1", "0x7f.1", "%00", "é.example"])
def test_an_odd_host_is_an_error_in_words(host):
    try:
        require_url(url := f"https://{host}/", [])
    except Refusal as refusal:
        assert refusal.code == "invalid_request"
    else:
        assert post(url, [], FakeResolver("127.0.0.1")).error


def test_slow_receivers_and_one_url_get_only_a_part_of_the_connections():
    connections = Connections([])
    assert sum(connections.admit(f"slow {it}", True) for it in range(2_000)) == 256
    assert sum(connections.admit("crowded", False) for _ in range(2_000)) == 64
    assert sum(connections.admit(f"prompt {it}", False) for it in range(2_000)) == 1_024 - 256 - 64


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_https_needs_a_trusted_certificate_for_the_host(
    new_database, start_server, tmp_path, monkeypatch
):
    with Receiver(self_signed(tmp_path / "own.pem")) as receiver:
        hook = receiver.hook()
        assert "certificate" in post(hook.url, OWN, FakeResolver()).error
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
        server = start_server(new_database("sqlite"), program=SERVE, webhook_networks=LOOPBACK)
        ada = server.register()
        misnamed = ada.post("/v1/me/webhooks", {"url": hook.url.replace("127.0.0.1", "localhost")})
        assert "certificate" in misnamed.json()["detail"]
        hook.add_for(ada)
        ada.create()
        assert hook.verified(hook.heard(at_least=1)[0])["type"] == "game_started"
