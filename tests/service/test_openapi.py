"""The OpenAPI document, and whether the running service keeps to it."""

import importlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from tests.client import path_of
from tests.fuzz import fuzz
from tests.servers import ROOT, tailcut

COMMITTED = ROOT / "openapi/v1.json"
DOCUMENT = json.loads(COMMITTED.read_text())
SCHEMAS = DOCUMENT["components"]["schemas"]
PROGRAMS = Path(sys.executable).parent


def validator(name):
    schema = {"$ref": f"#/components/schemas/{name}", "components": DOCUMENT["components"]}
    return jsonschema_rs.Draft202012Validator(schema)


def test_the_committed_document_has_not_drifted(server):
    printed = tailcut("openapi").stdout
    assert printed == COMMITTED.read_text(), "Run: tailcut openapi > openapi/v1.json"
    assert server.spectator.get("/openapi.json").text == printed


def test_every_operation_and_schema_is_described():
    operations = [it for methods in DOCUMENT["paths"].values() for it in methods.values()]
    assert all(it["summary"] and it["description"] for it in operations)
    assert len({it["operationId"] for it in operations}) == len(operations)
    assert [name for name, schema in SCHEMAS.items() if not schema.get("description")] == []


@pytest.mark.parametrize("union", ["Action", "Event", "View"])
def test_every_action_event_and_view_has_a_valid_example(union):
    for member in SCHEMAS[union]["oneOf"]:
        (example,) = SCHEMAS[member["$ref"].rpartition("/")[2]]["examples"]
        validator(union).validate(example)


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_every_moment_of_a_game_fits_its_schema(server, ruleset):
    ada = server.register()
    options = {"full_deal": True, "max_rounds": 2} if ruleset == "snoozer" else {}
    game = ada.play_out(ada.create(ruleset, options=options))
    validator("FramePage").validate(ada.read(path_of(game, "replay"), limit=1000))
    for route in ("scores", "export"):
        validator(route.title()).validate(ada.read(path_of(game, route)))


def test_the_docs_page_needs_no_other_host(server):
    page = server.spectator.get("/docs")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    files = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.text)
    assert [server.spectator.get(file).status_code for file in files if file[0] == "/"] == [200] * 4


def test_schemathesis_finds_no_fault(new_database):
    done = fuzz(new_database("sqlite"), examples=10, seed=1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "✅ Stateful" in done.stdout


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """Imports modules of a client that openapi-python-client has made without a warning."""
    folder = tmp_path_factory.mktemp("generated")
    done = subprocess.run(
        [
            *(PROGRAMS / "openapi-python-client", "generate", "--path", COMMITTED),
            *("--meta", "none", "--output-path", folder / "tailcut_client", "--fail-on-warning"),
        ],
        env=os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda module="": importlib.import_module(f"tailcut_client{module}")


@pytest.mark.parametrize("title", ["Snoozer", "DragonsTail"])
def test_a_generated_client_plays_a_whole_game(server, generated, title):
    models = generated(".models")

    def call(operation, *arguments, **details):
        return generated(f".api.{operation}").sync(*arguments, client=client, **details)

    client = generated().Client(server.url)
    me = call("players.register", body=models.Naming(name="Generated"))
    client = generated().AuthenticatedClient(server.url, token=me.token)
    (ruleset,) = getattr(models, f"New{title}GameRuleset")
    new = getattr(models, f"New{title}Game")(ruleset=ruleset, seats=["me", "bot", "bot", "bot"])
    game = call("games.create_game", body=new)
    while (game := call("games.get_game", game.id, wait=20)).outcome is None:
        moved = call("games.take_action", game.id, body=game.legal_actions[0])
        assert moved.version > game.version
    assert type(game.view).__name__ == f"{title}View"
    assert type(game.options).__name__ == f"{title}Options"
    records = call("history.list_events", game.id, after=game.version - 20).items
    assert isinstance(records[-1].event, models.GameEnded)
