"""Several tokens for one player, and the codes that are traded for one."""

from pathlib import Path

import pytest

from tests.client import Client, problem
from tests.programs import eventually
from tests.service.tables import at_once

UNAUTHENTICATED, WRONG_CODE = (401, "unauthenticated"), (403, "invalid_code")
RESET = "/v1/me/recovery/reset"


def holding(server, reply):
    return server.client(Client(None, None, reply["token"]))


def issue(player, **body):
    return player.ok("POST", "/v1/me/tokens", json=body)


def code(player, kind, **body):
    return player.ok("POST", f"/v1/me/{kind}", json=body)["code"]


def trade(server, typed, **headers):
    return server.spectator.post("/v1/tokens", {"code": typed}, headers=headers)


def test_a_second_token_works_beside_the_first_and_is_listed_without_its_secret(pair):
    one, other = pair
    ada = one.register()
    issued = issue(ada, label="Téléphone")
    first, second = ada.items("/v1/me/tokens")
    assert (first["current"], first["scope"], second["last_used_at"]) == (True, "account", None)
    assert second == {**{key: issued[key] for key in issued if key != "token"}, "current": False}
    assert holding(other, issued).read("/v1/me")["id"] == ada.read("/v1/me")["id"]
    eventually(lambda: ada.items("/v1/me/tokens")[1]["last_used_at"])


def test_a_registration_labels_its_token(server):
    reply = server.spectator.ok("POST", "/v1/players", json={"name": "Ada", "label": "Téléphone"})
    assert [it["label"] for it in holding(server, reply).items("/v1/me/tokens")] == ["Téléphone"]


def test_an_account_can_tell_whether_it_has_an_unused_recovery_code(server):
    ada = server.register()
    assert ada.read("/v1/me/recovery") == {"exists": False}
    typed, app = code(ada, "recovery"), holding(server, issue(ada, scope="play"))
    assert ada.read("/v1/me/recovery") == {"exists": True}
    assert problem(app.get("/v1/me/recovery")) == (403, "insufficient_scope")
    assert holding(server, trade(server, typed).json()).read("/v1/me/recovery") == {"exists": False}


def test_revoking_stops_one_token_everywhere_and_closes_its_streams(pair):
    one, other = pair
    ada = one.register()
    game, issued = ada.create(seats=["me", "open", "open", "open"]), issue(ada)
    phone, path = holding(other, issued), f"/v1/me/tokens/{issued['id']}"
    assert problem(one.register().request("DELETE", path)) == (404, "not_found")
    with phone.stream(game, only="game") as of_game, phone.notices() as notices:
        next(of_game)
        assert ada.request("DELETE", path).status_code == 204
        assert (list(of_game), list(notices)) == ([], [])  # Not even a heartbeat comes first.
    assert problem(phone.get("/v1/me")) == UNAUTHENTICATED
    assert other.client(ada).get("/v1/me").is_success


def test_a_token_for_play_can_only_play_and_renew_itself(server):
    ada = server.register()
    issued = issue(ada, scope="play")
    app = holding(server, holding(server, issued).ok("POST", "/v1/me/token"))
    assert app.create()["creator"] == ada.id
    for method, path in [
        *[(it, "/v1/me") for it in ("PATCH", "DELETE")],
        *[("POST", f"/v1/me/{it}") for it in ("tokens", "link", "recovery", "recovery/reset")],
        ("GET", "/v1/me/tokens"),
        ("DELETE", f"/v1/me/tokens/{issued['id']}"),
    ]:
        assert problem(app.request(method, path)) == (403, "insufficient_scope")
    assert problem(holding(server, issued).get("/v1/me")) == UNAUTHENTICATED
    assert [it["scope"] for it in ada.items("/v1/me/tokens")] == ["account", "play"]


@pytest.mark.parametrize(
    "retype",
    [
        str.lower,
        lambda it: f" {it.replace('-', ' ')}\n",
        lambda it: it.replace("-", "\u2013").replace("0", "o").replace("1", "l"),
    ],
)
def test_a_link_code_signs_another_device_in_however_it_is_typed(pair, retype):
    one, other = pair
    ada = one.register()
    reply = trade(other, retype(code(ada, "link"))).json()
    assert holding(one, reply).read("/v1/me")["id"] == reply["id"] == ada.read("/v1/me")["id"]


def test_a_link_code_can_come_as_the_rows_of_a_qr_code(server):
    rows = server.register().ok("POST", "/v1/me/link", json={"qr_prefix": server.url})["qr"]
    assert {len(row) for row in rows} == {len(rows)}
    assert [row[:7] for row in rows[:3]] == ["1111111", "1000001", "1011101"]  # A finder pattern.


def test_a_code_is_good_once_though_two_servers_are_asked_at_once(pair):
    typed = code(pair[0].register(), "link")
    answers = at_once(*[lambda it=it: trade(it, typed) for it in pair * 2])
    assert sorted(it.status_code for it in answers) == [201, 403, 403, 403]


def test_a_link_code_lasts_ten_minutes_and_guessing_is_limited(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock)
    ada = server.register()
    late = code(ada, "link")
    clock.advance(601)
    assert problem(trade(server, late)) == WRONG_CODE
    good = code(ada, "link")
    refusal = next(it for _ in range(50) if (it := trade(server, "WRONG")).status_code != 403)
    assert problem(refusal) == problem(trade(server, good)) == (429, "rate_limited")
    clock.advance(int(refusal.headers["retry-after"]))
    assert trade(server, good).is_success


def test_recovery_takes_the_account_back_from_a_thief(pair):
    one, other = pair
    phone = one.register()
    written_down = code(phone, "recovery")
    spare, link = holding(other, issue(phone)), code(phone, "link")
    for body in ({}, {"code": link}):
        assert problem(phone.post("/v1/me/recovery", body)) == WRONG_CODE
    owner = holding(one, trade(other, written_down).json())
    for stolen in (phone, spare):
        assert problem(stolen.get("/v1/me")) == UNAUTHENTICATED
    for spent in (link, written_down):
        assert problem(trade(one, spent)) == WRONG_CODE
    assert len(owner.items("/v1/me/tokens")) == 1
    first = code(owner, "recovery")
    second = code(owner, "recovery", code=first.lower())
    assert (trade(one, first).status_code, trade(one, second).status_code) == (403, 201)


def test_a_lost_reply_to_a_recovery_can_be_asked_for_again(pair):
    typed, key = code(pair[0].register(), "recovery"), {"Idempotency-Key": "r4nd0m"}
    first, again = (trade(it, typed, **key).json() for it in pair)
    assert first == again
    assert holding(pair[0], again).get("/v1/me").is_success
    assert problem(trade(pair[0], typed, **{"Idempotency-Key": "another"})) == WRONG_CODE


def test_a_revoked_tokens_link_code_and_an_erased_accounts_codes_are_void(server):
    ada = server.register()
    issued, recovery = issue(ada), code(ada, "recovery")
    link = code(holding(server, issued), "link")
    ada.request("DELETE", f"/v1/me/tokens/{issued['id']}")
    assert problem(trade(server, link)) == WRONG_CODE
    ada.request("DELETE", "/v1/me")
    assert problem(trade(server, recovery)) == WRONG_CODE


def test_an_account_has_at_most_100_tokens(server):
    ada = server.register()
    for _ in range(99):
        issue(ada)
    assert problem(ada.post("/v1/me/tokens")) == (409, "too_many_tokens")


def test_only_hashes_are_stored_or_logged(server):
    ada = server.register()
    codes = [code(ada, "link"), code(ada, "recovery")]
    secrets = [issue(ada, label="A findable label")["token"], *codes]
    kept = b"".join(path.read_bytes() for path in Path(server.database).parent.iterdir())
    assert b"A findable label" in kept
    for secret in (*secrets, *(it.replace("-", "") for it in codes)):
        assert secret.encode() not in kept + server.output().encode()


def test_a_link_code_for_play_gives_only_that_scope_and_leaves_a_devices_code_alone(pair):
    ada = pair[0].register()
    for_device, replaced = code(ada, "link"), code(ada, "link", scope="play")
    app = holding(pair[0], trade(pair[1], code(ada, "link", scope="play")).json())
    assert problem(app.post("/v1/me/recovery")) == (403, "insufficient_scope")
    assert [trade(pair[1], it).status_code for it in (replaced, for_device)] == [403, 201]
    assert [it["scope"] for it in ada.items("/v1/me/tokens")] == ["account", "play", "account"]


@pytest.mark.parametrize("scope", ["account", "play"])
def test_any_token_can_revoke_itself(pair, scope):
    ada = pair[0].register()
    issued = issue(ada, scope=scope)
    assert holding(pair[0], issued).request("DELETE", "/v1/me/tokens/current").status_code == 204
    assert problem(holding(pair[1], issued).get("/v1/me")) == UNAUTHENTICATED
    assert len(ada.items("/v1/me/tokens")) == 1


def test_a_lost_recovery_code_is_replaced_after_seven_days_notice(database, start_server, clock):
    server = start_server(database, clock=clock)
    laptop = server.register()
    assert problem(laptop.post(RESET)) == (409, "no_recovery_code")
    lost, phone = code(laptop, "recovery"), holding(server, issue(laptop))
    with phone.notices() as notices:
        reset = laptop.ok("POST", RESET)
        assert next(data for kind, _, data in notices if kind)["type"] == "recovery_reset"
    assert phone.read("/v1/me")["recovery_resets"] == [reset]
    clock.advance(7 * 86_400 - 60)
    assert laptop.ok("POST", RESET) == reset
    assert problem(early := laptop.post("/v1/me/recovery")) == WRONG_CODE
    assert reset["allowed_at"] in early.json()["detail"]
    clock.advance(60)
    assert problem(phone.post("/v1/me/recovery")) == WRONG_CODE
    new = code(laptop, "recovery")
    assert problem(laptop.post("/v1/me/recovery")) == WRONG_CODE
    assert "recovery_resets" not in phone.read("/v1/me")
    assert [it["game"] for it in phone.items("/v1/me/notices")] == ["none"]
    assert [trade(server, it).status_code for it in (lost, new)] == [403, 201]


def test_the_current_code_stops_a_reset_and_so_does_its_tokens_end(
    new_database, start_server, clock
):
    server = start_server(new_database("sqlite"), clock=clock)
    stops = [
        lambda owner, thief, current: code(owner, "recovery", code=current),
        lambda owner, thief, current: trade(server, current),
        lambda owner, thief, current: thief.request("DELETE", RESET),
        lambda owner, thief, current: thief.request("DELETE", "/v1/me/tokens/current"),
    ]
    thieves = []
    for stop in stops:
        current = code(owner := server.register(), "recovery")
        thieves.append(thief := holding(server, issue(owner)))
        thief.ok("POST", RESET)
        stop(owner, thief, current)
        assert "recovery_resets" not in owner.get("/v1/me").json()
    clock.advance(8 * 86_400)
    assert [it.post("/v1/me/recovery").status_code for it in thieves] == [403, 401, 403, 401]
