"""Following a server's checkpoints, as the crash tests do."""

from tailcut_projections.transparency.merkle import WIDTH, Tile, Tree, unbundle
from tailcut_projections.transparency.signed_notes import Verifier
from tailcut_projections.transparency.statements import Checkpoint


def fetched(reader, path):
    response = reader.get(path)
    assert response.is_success, response.text
    return response


def entries_of(reader):
    size = reader.read("/v1/log")["size"]
    tiles = [Tile(0, at // WIDTH, min(WIDTH, size - at)) for at in range(0, size, WIDTH)]
    bundles = [fetched(reader, f"/v1/log/tile/{tile.bundle_path}").content for tile in tiles]
    return [entry.decode() for bundle in bundles for entry in unbundle(bundle)]


def checkpoint_of(reader):
    return fetched(reader, "/v1/log/checkpoint").text


def assert_one_log(reader, checkpoints):
    """Each is of the log as it now stands, which has each game's start and end once."""
    key = Verifier.read(reader.read("/v1/log")["key"])
    for note in {*checkpoints, checkpoint_of(reader)}:
        size, root = Checkpoint.open(note, key)
        tree = Tree(size, lambda tile: fetched(reader, f"/v1/log/tile/{tile.path}").content)
        assert tree.root() == root
    games = reader.items("/v1/games")
    expected = [("started", it["id"]) for it in games if it["status"] != "waiting"]
    expected += [("ended", it["id"]) for it in games if it["outcome"]]
    assert sorted(tuple(entry.split()[:2]) for entry in entries_of(reader)) == sorted(expected)
