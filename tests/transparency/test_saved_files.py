"""Honest files, as shells and editors save them."""

import json
import textwrap

import pytest

from tests.client import path_of
from tests.service.archives import as_lines, run
from tests.transparency.watched import GAMES

GAME = {"id": GAMES[0].id}


@pytest.fixture(scope="module")
def export(honest):
    return honest.spectator.read(path_of(GAME, "export"), proof="true")


def test_exports_are_ascii(server):
    ada = server.register("Zoë 龍 🂡")
    game = ada.play_out(ada.create(options={"max_rounds": 1}, tag="é"))
    ended_at = ada.events(game)[-1]["at"]
    for saved in (
        ada.get(path_of(game, "export"), proof="true").content,
        ada.get("/v1/exports", since=ended_at).content,
        run("export", "--database", server.database).stdout_bytes,
    ):
        assert saved.isascii() and json.dumps("Zoë 龍 🂡").encode() in saved


@pytest.mark.parametrize(
    "dash", [*("—".encode().decode(it) for it in ("cp437", "cp1252", "latin-1")), "?", "-"]
)
def test_an_earlier_export_whose_dash_was_changed_is_valid(export, key, dash):
    saved = export | {"proof": export["proof"].replace("—", dash)}
    assert run("verify", "--key", key, stdin=as_lines(saved)).exit_code == 0


def test_a_proof_that_cannot_be_read_is_no_fraud(export, key):
    flowed = export["proof"].replace("\n\n", "\n")
    evidence = {"format": "tailcut-evidence/1", "receipts": [flowed]}
    for saved in (export | {"proof": flowed}, evidence):
        done = run("verify", "--key", key, stdin=as_lines(saved))
        assert (done.exit_code, "cannot be read: it is not a" in done.output) == (2, True)


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda it: it.replace("\n", " \r\n").encode(), None),
        (lambda it: textwrap.indent(it, "    ").encode(), None),
        (lambda it: json.dumps(it).encode(), None),
        (lambda it: f'"{it}"'.encode(), None),
        (lambda it: json.dumps({"receipt": it}).encode(), None),
        (lambda it: it.encode("cp1252"), None),
        (lambda it: it.encode().decode("cp437").encode("utf-16"), None),
        (lambda it: it.split()[6].encode(), None),
        (lambda it: b"", "it is empty"),
        (lambda it: b'{"code": "not_found"}', "JSON with no receipt"),
        (lambda it: it.replace("\n", " ").encode(), "not a signed note"),
        (lambda it: it[:-30].encode(), "Cannot read"),
    ],
)
def test_a_receipt_is_read_or_explained(honest, export, key, tmp_path, save, cause):
    receipt = honest.spectator.get(path_of(GAME, "receipt"), version=9).text
    (file := tmp_path / "receipt").write_bytes(save(receipt))
    done = run("verify", "--key", key, "--receipt", file, stdin=as_lines(export))
    assert (done.exit_code, (cause or "") in done.stderr) == (2 if cause else 0, True), done.output
