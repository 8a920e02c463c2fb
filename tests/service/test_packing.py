"""The packed form of a game, alone."""

import base64
import json
import random
import re
import zlib

import msgspec
import pytest

from tailcut_domain.table.records import link
from tailcut_service.store import rows
from tailcut_service.store.packing import MALFORMED, pack, pack_exactly, unpack
from tests.projections.games import eventful
from tests.servers import ROOT
from tests.service.past import counted, uncounted


def stored(game, keyed=0.0):
    dice = random.Random(0)

    def key():
        digests = dice.randbytes(16).hex(), dice.randbytes(8).hex()
        return rows.IdempotencyKey(*digests) if dice.random() < keyed else None

    return [
        rows.encode(game.id, [it], game.seed, key(), game.notes)[0].state for it in game.records
    ]


@pytest.mark.parametrize("keyed", [0, 0.5, 1])
def test_every_kind_of_game_comes_back_byte_for_byte(keyed):
    for game in (*counted()[::6], *counted()[-8:], *uncounted()):
        before = stored(game, keyed)
        assert unpack(before[0], pack(before)) == before[:-1]


def test_a_game_of_two_records_has_nothing_to_pack():
    first, *_, last = stored(counted()[0])
    assert unpack(first, pack([first, last])) == [first]


def test_no_changed_byte_goes_unnoticed():
    before = stored(eventful("dragons_tail", 3, 1), keyed=0.2)
    packed = pack(before)
    for place in range(len(packed)):
        with pytest.raises(MALFORMED):
            unpack(before[0], packed[:place] + bytes([packed[place] ^ 1]) + packed[place + 1 :])


@pytest.mark.parametrize(
    "change",
    [
        lambda row: row.replace(b'"hash":', b'"hash": '),
        lambda row: row[:-1] + b',"later":1}',
        lambda row: row[:-1] + b',"key":"short","request":"00"}',
        lambda row: re.sub(rb"\.\d+Z", b"Z", row),
        lambda row: b"{oops",
    ],
)
def test_rows_that_would_not_come_back_are_not_packed(change):
    before = stored(counted()[0])
    assert pack_exactly(before)
    assert pack_exactly([*before[:5], change(before[5]), *before[6:]]) is None


def test_the_documented_vector_unpacks_by_our_code_and_by_the_specification():
    text = (ROOT / "docs/archive.md").read_text()
    lines, vector = re.findall(r"```(?:json|text)\n(.*?)```", text, re.DOTALL)
    expected, packed = lines.encode().splitlines(), base64.b64decode(vector)
    assert unpack(expected[0], packed) == expected[:-1]

    first, *middle, last = map(json.loads, expected)
    events, steps, keyed, requests, keys = msgspec.msgpack.decode(packed[4:])
    assert int.from_bytes(packed[:4], "big") == zlib.crc32(packed[4:])
    assert list(map(json.loads, zlib.decompress(events).split(b"\n"))) == [
        row["event"] for row in middle
    ]
    assert msgspec.msgpack.decode(zlib.decompress(steps)) == [0, 61_250]
    assert list(zlib.decompress(keyed)) == ["key" in row for row in middle]
    assert (keys.hex(), zlib.decompress(requests).hex()) == (middle[1]["key"], middle[1]["request"])
    seed = bytes.fromhex(first["seed"])
    assert link(seed, middle[-1]["hash"], 4, last["at"], last["event"]) == last["hash"]
