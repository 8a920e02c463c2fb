"""Adding, listing and removing webhooks, and who may do so."""

import pytest

from tests.client import Client, problem
from tests.receiver import LOOPBACK
from tests.service.webhooks.steps import SECRET, WEBHOOKS, end_a_game, stored


def app_of(server, player):
    issued = player.ok("POST", "/v1/me/tokens", json={"scope": "play"})
    return server.client(Client(None, player.id, issued["token"]))


def test_a_url_must_repeat_the_challenge_in_a_2xx(two, receiver):
    ada, elsewhere = two[0].register(), receiver.hook()
    for answer, cause in [
        (lambda it: (200, {}, "ok"), "did not hold it"),
        (lambda it: (200, {}, " " * 5_000 + it), "first 4096 bytes"),
        (lambda it: (500, {}, it), "status 500"),
        (lambda it: (307, {"location": elsewhere.url}, it), "Redirects are not followed"),
    ]:
        (hook := receiver.hook()).answer_challenge = answer
        refusal = ada.post(WEBHOOKS, {"url": hook.url})
        assert problem(refusal) == (422, "webhook_unverified")
        assert cause in refusal.json()["detail"]
    assert elsewhere.challenges == ada.items(WEBHOOKS) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"types": ["your-turn"]}, "'your-turn'"),
        ({"types": []}, "types"),
        ({"secret": "hunter2"}, "whsec_"),
        ({"secret": "whsec_" + "QUJD" * 7}, "24 to 64 bytes"),
        ({"secret": SECRET + "\n"}, "whsec_"),
    ],
)
def test_bad_fields_are_refused_by_name(server, receiver, body, cause):
    refusal = server.register().post(WEBHOOKS, {"url": receiver.hook().url, **body})
    assert problem(refusal) == (400, "invalid_request")
    assert cause in refusal.json()["detail"]


def test_by_default_loopback_is_refused_and_the_operator_can_turn_webhooks_off(
    server, receiver, new_database, start_server
):
    hook = receiver.hook()
    refusal = server.register().post(WEBHOOKS, {"url": hook.url})
    assert problem(refusal) == (400, "invalid_request")
    assert "--webhook-networks" in refusal.json()["detail"]
    closed = start_server(new_database("sqlite"), webhooks="off", webhook_networks=LOOPBACK)
    assert problem(closed.register().post(WEBHOOKS, {"url": hook.url})) == (403, "webhooks_off")
    assert hook.challenges == []


def test_an_app_sees_only_its_own_webhooks_which_die_with_its_token(two, receiver):
    one, other = two
    ada = one.register()
    app, rival = app_of(other, ada), app_of(other, ada)
    own, apps, rivals = (receiver.hook().add_for(it) for it in (ada, app, rival))
    assert [it["url"] for it in ada.items(WEBHOOKS)] == [own.url, apps.url, rivals.url]
    assert app.items(WEBHOOKS) == [{k: v for k, v in apps.added.items() if k != "secret"}]
    for stranger in (rival, one.register()):
        refusal = stranger.request("DELETE", f"{WEBHOOKS}/{apps.added['id']}")
        assert problem(refusal) == (404, "not_found")
    assert ada.request("DELETE", f"{WEBHOOKS}/{rivals.added['id']}").status_code == 204
    app.request("DELETE", "/v1/me/tokens/current")
    end_a_game(ada)
    own.heard(at_least=1)
    assert [it["url"] for it in ada.items(WEBHOOKS)] == [own.url]
    assert apps.requests == rivals.requests == []


@pytest.mark.parametrize("ending", ["erasure", "recovery"])
def test_erasure_and_recovery_leave_no_webhook_and_no_delivery(two, receiver, ending):
    ada = two[0].register()
    (hook := receiver.hook().add_for(ada)).answer = lambda message: 500
    end_a_game(ada)
    hook.heard(at_least=1)
    if ending == "erasure":
        ada.request("DELETE", "/v1/me")
    else:
        two[1].spectator.ok("POST", "/v1/tokens", json=ada.ok("POST", "/v1/me/recovery"))
    assert stored(two[0], "webhooks", f"player = '{ada.id}'") == 0
    assert stored(two[0], "deliveries", f"webhook = '{hook.added['id']}'") == 0


def test_an_account_has_at_most_ten_webhooks(two, receiver):
    ada, hook = two[0].register(), receiver.hook()
    for _ in range(10):
        hook.add_for(ada)
    assert problem(ada.post(WEBHOOKS, {"url": hook.url})) == (409, "too_many_webhooks")
    assert len(hook.challenges) == 10


def test_an_address_whose_challenges_keep_failing_must_wait(new_database, start_server, receiver):
    server = start_server(new_database("sqlite"), webhook_networks=LOOPBACK, rate_limit=200)
    (hook := receiver.hook()).answer_challenge = lambda it: (404, {}, "")
    replies = [server.register().post(WEBHOOKS, {"url": hook.url}) for _ in range(30)]
    assert problem(replies[-1]) == (429, "rate_limited")
    assert len(hook.challenges) == sum(it.status_code == 422 for it in replies) < 25
