import uuid
from pathlib import Path

import pytest

from tests.client import Client, problem
from tests.service.tables import seated


@pytest.mark.parametrize(
    "name",
    [
        "A",
        "x" * 40,
        "李小龍",
        "می\u200cشود",
        "👩\u200d🚀",
        "<b>'; DROP TABLE players; --",
        "%?",
        "❤️",
        "🏴󠁧󠁢󠁳󠁣󠁴󠁿",
        "हिन्दी",
    ],
)
def test_a_name_in_any_script_is_kept_as_typed(pair, name):
    one, other = pair
    player = one.register(name)
    assert other.spectator.read(f"/v1/players/{player.id}")["name"] == name
    assert player.id in [it["id"] for it in other.spectator.items("/v1/players", name=name)]


@pytest.mark.parametrize(
    "name", ["", "x" * 41, "  ", "\u200b", "a\nb", "a\n", "a\x00", "\x1b[31m", "a\u202eb", 7, None]
)
def test_a_name_must_be_printable(server, name):
    assert problem(server.spectator.post("/v1/players", {"name": name})) == (400, "invalid_request")


def test_names_are_found_in_any_letter_case_and_need_not_be_unique(pair):
    one, other = pair
    tag = uuid.uuid4().hex[:8]
    ids = {one.register(name + tag).id for name in ("Straße", "STRASSE", "strasse")}
    found = other.spectator.items("/v1/players", name=f"StraSSe{tag}", limit=2)
    assert sorted(player["id"] for player in found) == sorted(ids)


def test_a_rename_shows_at_once_on_every_server(pair):
    one, other = pair
    game, (ada, *_) = seated(one)
    assert other.spectator.game(game)["seats"][0]["name"] == "Seat 0"
    ada.ok("PATCH", "/v1/me", json={"name": "Countess"})
    assert other.spectator.game(game)["seats"][0]["name"] == "Countess"
    assert other.client(ada).read("/v1/me")["name"] == "Countess"


def test_erasing_removes_the_name_and_the_token_and_leaves_history(pair):
    one, other = pair
    game, (ada, *_) = seated(one)
    before = other.spectator.events(game)
    other.client(ada).read("/v1/me")
    assert ada.request("DELETE", "/v1/me").status_code == 204
    assert problem(other.client(ada).get("/v1/me")) == (401, "unauthenticated")
    assert other.spectator.read(f"/v1/players/{ada.id}") == {
        "id": ada.id,
        "name": None,
        "bot": False,
    }
    assert other.spectator.game(game)["seats"][0]["name"] is None
    assert other.spectator.events(game)[: len(before)] == before


def test_the_old_token_works_until_the_new_one_is_used(pair):
    one, other = pair
    old = one.register()
    dropped, kept = (old.ok("POST", "/v1/me/token")["token"] for _ in range(2))
    assert other.client(old).read("/v1/me")["id"] == old.id
    assert one.client(Client(None, old.id, kept)).read("/v1/me")["id"] == old.id
    for token in (old.token, dropped):
        assert problem(other.client(Client(None, old.id, token)).get("/v1/me"))[0] == 401


@pytest.mark.parametrize("header", ["Bearer nope", "Bearer", "Basic YTpi", ""])
def test_a_wrong_token_is_never_a_spectator(server, header):
    response = server.spectator.request("GET", "/v1/rulesets", headers={"Authorization": header})
    assert problem(response) == (401, "unauthenticated")
    assert response.headers["www-authenticate"] == "Bearer"


def test_a_token_is_stored_only_as_a_hash(server):
    player = server.register("Findable in the file")
    stored = b"".join(path.read_bytes() for path in Path(server.database).parent.iterdir())
    assert b"Findable in the file" in stored
    assert player.token.encode() not in stored


def test_a_built_in_bot_has_a_profile(server):
    assert server.spectator.read("/v1/players/bot:random")["name"] == "Random bot"
    assert problem(server.spectator.get("/v1/players/bot:clever")) == (404, "not_found")


@pytest.mark.parametrize(
    "name",
    [
        "\u2800",
        "\uffa0 \u115f",
        "\ufe0f",
        "\u0301",
        "\U000e0041",
        "Heuristic bot",
        "former\u2800PLAYER\u200b",
    ],
)
def test_a_name_that_shows_as_nothing_or_as_the_services_own_is_refused(server, name):
    for reply in (
        server.spectator.post("/v1/players", {"name": name}),
        server.register().request("PATCH", "/v1/me", json={"name": name}),
    ):
        assert problem(reply) == (400, "invalid_request")


def test_names_are_trimmed_and_compared_by_what_is_visible(pair):
    one, other = pair
    name = f"Zed {uuid.uuid4().hex[:8]}"
    padded = [one.register(it) for it in (f"{name} ", f"\u2800{name}\u200b", f"\u00a0{name}")]
    assert {it.read("/v1/me")["name"] for it in padded} == {name}
    twins = [*padded, one.register(name.replace("e", "e\u2060").replace(" ", "\u2003 "))]
    assert {it["id"] for it in other.spectator.items("/v1/players", name=name)} == {
        it.id for it in twins
    }


def test_players_are_found_by_the_start_of_a_name(pair):
    one, other = pair
    start = uuid.uuid4().hex[:8]
    names = [f"{start}{it}" for it in ("", " b", "%", "A", "a", "É", "李")]
    for name in (*names, f"x{start}"):
        one.register(name)
    found = other.spectator.items("/v1/players", prefix=start.upper(), limit=2)
    assert sorted(it["name"] for it in found) == names
    assert len(other.spectator.items("/v1/players", prefix=f"{start}%")) == 1


def test_an_account_can_say_that_it_is_a_program(pair):
    one, other = pair
    assert one.spectator.ok("POST", "/v1/players", json={"name": "Robo", "bot": True})["bot"]
    game, (ada, *_) = seated(one)
    assert not other.spectator.game(game)["seats"][0]["bot"]
    assert ada.ok("PATCH", "/v1/me", json={"bot": True}) == {
        "id": ada.id,
        "name": "Seat 0",
        "bot": True,
    }
    for seen in (other.spectator.game(game), other.spectator.items("/v1/games", player=ada.id)[0]):
        assert [seat["bot"] for seat in seen["seats"]] == [True, False, False, False]
