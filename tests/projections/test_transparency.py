"""The tree against RFC 6962's own definition, and the vectors of docs/transparency.md."""

import hashlib
import re
from pathlib import Path

import pytest

from tailcut_projections.transparency.merkle import Tile, Tree, leaf_hash, subtrees_through
from tailcut_projections.transparency.signed_notes import Signer
from tailcut_projections.transparency.statements import Checkpoint, Proof, Receipt, concealed

PAGE = (Path(__file__).parents[2] / "docs/transparency.md").read_text(encoding="utf-8")


def by_definition(leaves):
    if len(leaves) == 1:
        return leaves[0]
    split = max(2**power for power in range(20) if 2**power < len(leaves))
    return hashlib.sha256(
        b"\1" + by_definition(leaves[:split]) + by_definition(leaves[split:])
    ).digest()


def grown(leaves, step):
    def tree_of(size):
        return Tree(size, lambda tile: tiles[tile[:2]])

    tiles = {}
    for size in range(0, len(leaves), step):
        added = tree_of(size).tiles_after_adding(leaves[size : size + step])
        tiles |= {tile[:2]: hashes for tile, hashes in added}
    return tree_of


@pytest.mark.parametrize("step", [1, 100, 256, 1000])
def test_roots_and_paths_are_those_of_the_rfc_however_the_tree_grew(step):
    leaves = [leaf_hash(b"%d" % number) for number in range(770)]
    tree_of = grown(leaves, step)
    for size in (1, 2, 3, 7, 255, 256, 257, 512, 770):
        root = by_definition(leaves[:size])
        assert tree_of(size).root() == tree_of(770).prefix(size).root() == root
        for index in {0, size // 2, size - 1}:
            known = subtrees_through(leaves[index], index, size, tree_of(size).audit_path(index))
            assert {(0, size), (0, index + 1), (index, index + 1)} <= known.keys()
            assert known == {span: by_definition(leaves[slice(*span)]) for span in known}


def test_tiles_have_the_specifications_paths():
    assert Tile(0, 1_234_067).path == "0/x001/x234/067"
    assert Tile(0, 1_000, 17).bundle_path == "entries/x001/000.p/17"


def vectors():
    signer = Signer("cards.example/v1/log", hashlib.sha256(b"tailcut").digest())
    chained = "ba145dd4b746cb783a1d81e9cea44a1dd0ba23f8e538872ac2263fb1cb84f08d"
    about = [("started", "g_a", 6), ("ended", concealed("g_example"), 2), ("ended", "g_a", 90)]
    entries = [f"{kind} {game} {version} {chained}\n" for kind, game, version in about]
    tree = grown([leaf_hash(entry.encode()) for entry in entries], 1)(3)
    proof = Proof(1, tree.audit_path(1), Checkpoint(3, tree.root()).signed(signer))
    receipt = Receipt("g_example", 2, chained).signed(signer)
    return [f"{signer.verifier}\n", receipt, "".join(entries), str(proof)]


def test_the_vectors():
    assert re.findall(r"```text\n(.*?)```", PAGE.partition("## Test vectors")[2], re.S) == vectors()
