"""The Merkle tree of RFC 6962, held in the tiles of c2sp.org/tlog-tiles."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from tailcut_projections.transparency.signed_notes import Unproven

WIDTH = 256
HASH_BYTES = 32
_HEIGHT = 8

Subtrees = dict[tuple[int, int], bytes]
"""Merkle hashes by their range of leaves. A log that only grows has one hash for each range."""


class Tile(NamedTuple):
    """The address of up to 256 hashes: leaves at level 0, and above that full tiles' roots."""

    level: int
    number: int
    width: int = WIDTH

    @property
    def path(self) -> str:
        return f"{self.level}/{self._place}"

    @property
    def bundle_path(self) -> str:
        """The path of the bundle of entries under this tile, which must be of level 0."""
        return f"entries/{self._place}"

    @property
    def _place(self) -> str:
        *leading, last = (group.zfill(3) for group in f"{self.number:,}".split(","))
        partial = f".p/{self.width}" if self.width < WIDTH else ""
        return "".join(f"x{group}/" for group in leading) + last + partial


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\0" + entry).digest()


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def _root_of(hashes: bytes) -> bytes:
    """Return the Merkle root of concatenated hashes, whose number is a power of two."""
    pair = 2 * HASH_BYTES
    while len(hashes) > HASH_BYTES:
        starts = range(0, len(hashes), pair)
        hashes = b"".join([sha256(b"\1" + hashes[at : at + pair]).digest() for at in starts])
    return hashes


def _splits(index: int, size: int) -> list[tuple[int, int]]:
    """Return the ranges of leaves under a leaf's siblings, from the leaf upwards."""
    siblings, start, end = [], 0, size
    while end - start > 1:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        siblings.append((middle, end) if index < middle else (start, middle))
        start, end = (start, middle) if index < middle else (middle, end)
    return siblings[::-1]


class Tree:
    """The tree over a log's first `size` leaves. `read` may return more of a tile than asked."""

    def __init__(self, size: int, read: Callable[[Tile], bytes]) -> None:
        self.size = size
        self._read = read
        self._tiles: dict[tuple[int, int], bytes] = {}

    def root(self) -> bytes:
        return self._hash(0, self.size) if self.size else sha256().digest()

    def prefix(self, size: int) -> "Tree":
        """Return the tree over the first `size` leaves, which reads no tile that this one lacks."""
        return Tree(size, lambda tile: self._tile(tile.level, tile.number))

    def leaf(self, index: int) -> bytes:
        return self._hash(index, index + 1)

    def audit_path(self, index: int) -> list[bytes]:
        return [self._hash(*sibling) for sibling in _splits(index, self.size)]

    def tiles_after_adding(self, leaves: Sequence[bytes]) -> Iterator[tuple[Tile, bytes]]:
        """Yield each tile that adding the leaves would create or extend, with its hashes."""
        level, count, new = 0, self.size, b"".join(leaves)
        while new:
            number, full = count // WIDTH, WIDTH * HASH_BYTES
            run, new = (self._tile(level, number) if count % WIDTH else b"") + new, b""
            for step, start in enumerate(range(0, len(run), full)):
                hashes = run[start : start + full]
                yield Tile(level, number + step, len(hashes) // HASH_BYTES), hashes
                new += _root_of(hashes) if len(hashes) == full else b""
            level, count = level + 1, count // WIDTH

    def _hash(self, start: int, end: int) -> bytes:
        height = (end - start).bit_length() - 1
        if (middle := start + (1 << height)) < end:
            return _parent(self._hash(start, middle), self._hash(middle, end))
        level, above = divmod(height, _HEIGHT)
        number, first = divmod(start >> level * _HEIGHT, WIDTH)
        hashes = self._tile(level, number)
        return _root_of(hashes[first * HASH_BYTES : (first + (1 << above)) * HASH_BYTES])

    def _tile(self, level: int, number: int) -> bytes:
        if (level, number) not in self._tiles:
            width = min(WIDTH, (self.size >> level * _HEIGHT) - number * WIDTH)
            hashes = self._read(Tile(level, number, width))[: width * HASH_BYTES]
            if len(hashes) < width * HASH_BYTES:
                raise Unproven(f"the tile {Tile(level, number, width).path} is too short")
            self._tiles[level, number] = hashes
        return self._tiles[level, number]


def subtrees_through(leaf: bytes, index: int, size: int, path: Sequence[bytes]) -> Subtrees:
    """Return the hashes that an audit path gives, with the root and the root up to its leaf."""
    if index >= size or len(siblings := _splits(index, size)) != len(path):
        raise Unproven("its audit path does not fit the size of the log")
    first, past = index, index + 1
    whole = so_far = leaf
    known = {(first, past): leaf}
    for (start, end), sibling in zip(siblings, path, strict=True):
        if start < index:
            first, whole, so_far = start, _parent(sibling, whole), _parent(sibling, so_far)
        else:
            past, whole = end, _parent(whole, sibling)
        known |= {(start, end): sibling, (first, past): whole}
    return known | {(0, index + 1): so_far}


def bundle(entries: Sequence[bytes]) -> bytes:
    return b"".join(len(entry).to_bytes(2) + entry for entry in entries)


def unbundle(data: bytes) -> list[bytes]:
    entries, at = [], 0
    while at < len(data):
        start = at + 2
        if (at := start + int.from_bytes(data[start - 2 : start])) > len(data):
            raise Unproven("a bundle of entries stops short")
        entries.append(data[start:at])
    return entries
