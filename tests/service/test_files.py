"""Exports are read in whatever form people keep them, and a bad file says where it is bad."""

import codecs
import gzip
import io
import json
import tracemalloc

import pytest

from tailcut_service.exports import json_stream
from tailcut_service.exports.files import MOST_GAME, MOST_GAP, read_exports
from tailcut_service.exports.json_stream import Unreadable
from tests.projections.games import eventful

GAMES = [eventful("toy", 2, number).export() for number in range(3)]
ONE = json.dumps(GAMES[0], ensure_ascii=False)


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def lines(values, between="\n", **style):
    return between.join(json.dumps(value, ensure_ascii=False, **style) for value in values)


PAGES = [{"items": GAMES[:2], "next": "g_toy2_1"}, {"next": None, "items": GAMES[2:]}]
SHAPES = {
    "lines": lines(GAMES) + "\n",
    "blank lines and CRLF": "\r\n \r\n" + lines(GAMES, "\r\n\r\n"),
    "one line": lines(GAMES, ""),
    "joined files": lines(GAMES, "\n\ufeff", indent=2),
    "array": json.dumps(GAMES),
    "indented array": json.dumps(GAMES, indent="\t").replace("\n", "\r\n"),
    "reordered keys": json.dumps(reversed_keys(GAMES)),
    "later fields": lines(game | {"saved": 1.5e300} for game in GAMES),
    "page": json.dumps({"items": GAMES, "next": None}),
    "pages": lines([*PAGES, {"items": [], "next": None}]),
    "array of pages": json.dumps(PAGES),
}
PACKINGS = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16-le with a mark": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be with a mark": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in parts": lambda text: b"".join(gzip.compress(p.encode()) for p in (text[:5], text[5:])),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


def read(data):
    return list(read_exports("f.json", io.BytesIO(data)))


def failure(data):
    with pytest.raises(Unreadable) as caught:
        read(data.encode() if isinstance(data, str) else data)
    return str(caught.value)


def are_the_games(found):
    return [(c.id, c.players, c.records) for c, _ in found] == [
        (game["id"], game["players"], game["records"]) for game in GAMES
    ]


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_form_gives_the_same_games(shape, packing):
    assert are_the_games(read(PACKINGS[packing](SHAPES[shape])))


@pytest.mark.parametrize("size", [1, 7, 61])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_does_not_matter_where_the_pieces_end(shape, size, monkeypatch):
    whole = read(SHAPES[shape].encode())
    monkeypatch.setattr(json_stream, "_PIECE", size)
    assert read(SHAPES[shape].encode()) == whole


def test_each_game_knows_its_place():
    places = [place for _, place in read(SHAPES["blank lines and CRLF"].encode())]
    assert places == [f"f.json, line {2 * game + 1} (game {game})" for game in (1, 2, 3)]


def test_an_empty_list_holds_no_games():
    assert read(b'[] {"items": [], "next": null}') == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "line 1 (game 1): the file is empty"),
        ("\n\n", "line 3 (game 1): the file is empty"),
        ("name,score\n", "line 1 (game 1): this is not JSON"),
        ("[1, 2]", "line 1 (game 1): this is not an export"),
        ('{"name": "left-pad"}', "line 1 (game 1): this is not a Tailcut export"),
        ('{"format": "tailcut/4", "moves": []}', "tailcut/4 is newer than this release's"),
        ('{"format": []}', "this is not a Tailcut export"),
        ('{"code": "game_not_over", "detail": "Ask later."}', "a server's refusal: 'Ask later.'"),
        ('{"ruleset": "snoozer", "view": null}', "Save /v1/games/{id}/export instead"),
        ('{"format": "tailcut/1", "id": 7}', "malformed: Expected `str`, got `int` - at `$.id`"),
        ('{"format": "tailcut/1", "id": "g", "players": {}}', "missing required field `records`"),
        (f'{ONE}\n{{"id": 1,\n "id": 2}}', "line 3 (game 2): the key 'id' appears twice"),
        ('{"records": [{"a": {"b": 1},\n"\\u0061": 2}]}', "line 2 (game 1): the key 'a' appears"),
        ('{"records": [\n NaN]}', "line 2 (game 1): this is not JSON"),
        ('{"records": [1,\n 2 3]}', "line 2 (game 1): this is not JSON"),
        (f"{ONE[:-9]}\n{ONE}", "this is not JSON"),
        (f"[{ONE},]", "line 1 (game 2): this is not JSON"),
        (f"{ONE}\nDone.", "line 2 (game 2): this is not JSON"),
        ('{"a":' + "9" * 5000 + "}", "this is not JSON"),
        ('{"a": 1e999}', "overflow"),
        ('{"a": 1e99999999999999999999999}', "this is not JSON"),
        ('{"a":' + "[" * 33 + "]" * 33 + "}", "nested past the limit of 32"),
        ('{"a":' + "[" * 100_000, "nested past the limit of 32"),
        ("[" * 100_000, "nested past the limit of 32"),
        ('{"items":[' * 1000, "nested past the limit of 32"),
        (b'{"players":\n {"p": "Zo\xeb"}}', "line 2 (game 1): this is not JSON in UTF-8"),
        (b"\x89PNG\r\n", "this is not JSON in UTF-8"),
        (b"SQLite format 3\0" + bytes(100), "this is not JSON"),
        (b"PK\3\4", "plain or with gzip"),
        (gzip.compress(gzip.compress(b"{}", mtime=0), mtime=0), "plain or with gzip"),
        (gzip.compress(ONE.encode(), mtime=0)[:-8] + bytes(8), "the gzip data is damaged"),
        (b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 20, "the gzip data is damaged"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(data, message):
    found = failure(data)
    assert found.startswith("f.json, line ")
    assert message in found


@pytest.mark.parametrize("packing", ["utf-8", "utf-16-le with a mark", "gzip"])
def test_a_file_cut_anywhere_is_called_truncated(packing):
    data = PACKINGS[packing](json.dumps([GAMES[0]], ensure_ascii=packing == "gzip"))
    for length in [*range(4, 400), *range(400, len(data), 17), len(data) - 2]:
        if "16" not in packing or length % 2 == 0:
            assert "the file is truncated" in failure(data[:length]), length


@pytest.mark.parametrize("packing", ["utf-8", "gzip"])
def test_games_before_the_damage_are_still_read(packing):
    games = read_exports("f.json", io.BytesIO(PACKINGS[packing](SHAPES["indented array"])[:-100]))
    assert [next(games).export.id, next(games).export.id] == ["g_toy2_0", "g_toy2_1"]
    with pytest.raises(Unreadable):
        next(games)


@pytest.mark.parametrize(
    ("opening", "filler", "limit"),
    [
        ('{"records": ["', "a", MOST_GAME),
        ('{"records": [', " ", MOST_GAME),
        ('{"id":', " ", MOST_GAME),
        (ONE, "\n", MOST_GAP),
        ("", '{"items": []}'.ljust(64), MOST_GAP),
    ],
    ids=["string", "array", "blanks within", "blanks after", "empty pages"],
)
def test_a_gzip_bomb_is_dropped_at_the_limit(opening, filler, limit):
    megabyte = gzip.compress((filler * (2**20 // len(filler))).encode())
    bomb = io.BytesIO(gzip.compress(opening.encode()) + megabyte * 2000)
    with pytest.raises(Unreadable, match=f"line .* limit of {limit:,} characters"):
        list(read_exports("f.json", bomb))
    assert bomb.tell() < len(bomb.getvalue()) / 5


@pytest.mark.parametrize(("extra", "fits"), [(0, True), (1 << 18, False)])
def test_a_game_may_be_as_large_as_the_limit(extra, fits):
    data = (ONE[:-1].ljust(MOST_GAME - 1 + extra) + "}").encode()
    assert len(read(data)) == 1 if fits else "past the limit" in failure(data)


@pytest.mark.parametrize("shape", ["[%s]", '{"items": [%s], "next": null}'])
def test_a_long_file_on_one_line_is_never_held_whole(shape):
    padded = json.dumps(GAMES[0] | {"padding": "x" * 200_000})
    stream = io.BytesIO((shape % ",".join([padded] * 200)).encode())
    tracemalloc.start()
    try:
        count = sum(1 for _ in read_exports("f.json", stream))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 200
    assert peak < 10_000_000
