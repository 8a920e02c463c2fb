"""Signed notes with Ed25519, as c2sp.org/signed-note specifies them."""

import base64
import hashlib
import re
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"
_PRIVATE = "PRIVATE+KEY+"
_MOST_SIGNATURES = 100
_SIGNATURE_BYTES = 4 + 64
is_key_name = re.compile(r"[!-*,-~]{1,200}").fullmatch
_key = re.compile(r"([!-*,-~]+)\+([0-9a-f]{8})\+(A[Q-Za-f][A-Za-z0-9+/]{42})").fullmatch
_note = re.compile(r"([^\0-\t\v-\x1f]*\n)\n((?:— [^\s+]+ [A-Za-z0-9+/=]+\n)+)").fullmatch
_signature_line = re.compile(r"(?:.{1,20} )?([!-*,-~]+ [A-Za-z0-9+/]{80,}={0,2})").fullmatch


class Unproven(ValueError):
    """The error for a key, note or proof that is malformed or false. The message says which."""


class Malformed(Unproven):
    """The error for a note or proof that cannot be read, and so is neither true nor false."""


class OtherKey(Unproven):
    """The error for a note that only other keys have signed, such as one that has been retired."""


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise Malformed("it has base64 that is malformed") from None


class Verifier:
    """A public key that checks signed notes. The key's name is the log's origin."""

    def __init__(self, name: str, key: Ed25519PublicKey) -> None:
        self.name = name
        self._key = key
        self._typed = _ED25519 + key.public_bytes_raw()
        self.id = hashlib.sha256(f"{name}\n".encode() + self._typed).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{encoded(self._typed)}"

    @classmethod
    def read(cls, text: str) -> Self:
        if found := _key(text):
            key = cls(found[1], Ed25519PublicKey.from_public_bytes(decoded(found[3])[1:]))
            if str(key) == text:
                return key
        raise Unproven("a key is NAME+ID+BASE64, whole, as /v1/log gives it")

    def open(self, note: str) -> str:
        """Return the text of a note that this key has signed, or raise Unproven."""
        text, signatures = _split(note)
        for name, signature in signatures:
            if (name, signature[:4]) == (self.name, self.id):
                try:
                    self._key.verify(signature[4:], text.encode())
                except (InvalidSignature, UnicodeError):
                    raise Unproven("its signature is false") from None
                return text
        raise OtherKey(f"it is not signed with this key, but with one of {signatures[0][0][:200]}")

    def has_signed(self, note: str) -> bool:
        try:
            self.open(note)
        except Unproven:
            return False
        return True


class Signer:
    """A private key that signs notes, with the public key that checks them."""

    def __init__(self, name: str, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = Verifier(name, self._key.public_key())

    @classmethod
    def read(cls, secret: str) -> Self:
        if found := _key(secret.removeprefix(_PRIVATE)):
            signer = cls(found[1], decoded(found[3])[1:])
            if signer.secret() == secret:
                return signer
        raise Unproven(f"a private key is one line, {_PRIVATE}NAME+ID+BASE64")

    def secret(self) -> str:
        """Return the private key as Go's `note` package spells one."""
        key, public = encoded(_ED25519 + self._key.private_bytes_raw()), self.verifier
        return f"{_PRIVATE}{public.name}+{public.id.hex()}+{key}"

    def sign(self, text: str) -> str:
        return f"{text}\n{self.signature_line(text)}"

    def signature_line(self, text: str) -> str:
        signature = encoded(self.verifier.id + self._key.sign(text.encode()))
        return f"— {self.verifier.name} {signature}\n"


def as_signed(saved: str) -> str:
    """Return a note or proof without what shells and editors do to its spaces and its dash.

    No signature covers the dash, and the signature still decides whether the text is right.
    """
    tidy = "\n".join(line.strip() for line in re.split(r"\r*\n|\r", saved.strip()))
    text, gap, signatures = tidy.rpartition("\n\n")
    lines = (
        f"— {it[1]}" if (it := _signature_line(old)) else old for old in signatures.split("\n")
    )
    return text + gap + "".join(f"{line}\n" for line in lines)


def unchecked_text(note: str) -> str:
    return _split(note)[0]


def _split(note: str) -> tuple[str, list[tuple[str, bytes]]]:
    if not (found := _note(note)) or found[2].count("\n") > _MOST_SIGNATURES:
        raise Malformed("it is not a signed note, which is text, an empty line and a signature")
    lines = [line.split(" ") for line in found[2].splitlines()]
    signatures = [(name, decoded(signature)) for _, name, signature in lines]
    if all(len(signature) < _SIGNATURE_BYTES for _, signature in signatures):
        raise Malformed("its signature has been cut short")
    return found[1], signatures
