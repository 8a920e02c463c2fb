"""OAuth 2's authorization code flow. tests/browser/test_apps.py goes through it with a library."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.client import Client, problem
from tests.service.archives import run

# The pair in appendix B of RFC 7636.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
APP = {"client_id": "Chat bot", "redirect_uri": "https://Bot.example:8443/back?room=1"}
METADATA = "/.well-known/oauth-authorization-server"


def query(**changes):
    pkce = {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    return urlencode({"response_type": "code", **APP, **pkce, "state": "a b&é"} | changes)


def answer_in(url):
    return dict(parse_qsl(urlsplit(url).query))


def consent(player):
    return answer_in(player.ok("POST", "/v1/me/consent", json={"request": query()})["url"])


def redeem(server, code, headers=None, **changes):
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, **APP}
    return server.spectator.request("POST", "/oauth/token", data=form | changes, headers=headers)


def error(response):
    assert response.json()["error_description"]
    return response.status_code, response.json()["error"]


def app_with(server, reply):
    return server.client(Client(None, None, reply.json()["access_token"]))


def test_a_code_gives_a_token_for_play_and_its_replay_revokes_that_token(pair):
    one, other = pair
    ada = one.register()
    answer, second = consent(ada), consent(ada)
    assert answer == {"room": "1", "code": answer["code"], "state": "a b&é", "iss": one.url}
    reply = redeem(other, answer["code"])
    assert (reply.json()["token_type"], reply.json()["scope"]) == ("Bearer", "play")
    assert reply.headers["cache-control"] == "no-store"
    app = app_with(one, reply)
    assert app.create()["creator"] == ada.id
    refusal = app.post("/v1/me/consent", {"request": query()})
    assert problem(refusal) == (403, "insufficient_scope")
    assert ada.items("/v1/me/tokens")[1]["label"] == "bot.example:8443"
    assert error(redeem(other, answer["code"])) == (400, "invalid_grant")
    assert app.get("/v1/me").status_code == 401
    assert redeem(one, second["code"]).is_success


def test_a_code_serves_only_its_own_verifier_client_and_address(server):
    ada = server.register()
    code = consent(ada)["code"]
    for changes in (
        {"code_verifier": CHALLENGE},
        {"client_id": "Other"},
        {"redirect_uri": "https://Bot.example:8443/back"},
    ):
        assert error(redeem(server, code, **changes)) == (400, "invalid_grant")
    assert error(redeem(server, code, code_verifier="")) == (400, "invalid_request")
    assert error(redeem(server, code, code_verifier="short")) == (400, "invalid_request")
    assert error(redeem(server, code, grant_type="password")) == (400, "unsupported_grant_type")
    assert problem(server.spectator.post("/v1/tokens", {"code": code})) == (403, "invalid_code")
    assert error(redeem(server, ada.ok("POST", "/v1/me/link")["code"])) == (400, "invalid_grant")
    assert error(server.spectator.post("/oauth/token", {"code": code})) == (400, "invalid_request")
    as_basic = {"Authorization": "Basic Q2hhdCtib3Q6"}
    assert redeem(server, code, as_basic, client_id="", ignored="yes").is_success


def test_a_token_is_revoked_by_rfc_7009_on_every_server(pair):
    app = app_with(pair[0], redeem(pair[0], consent(pair[0].register())["code"]))
    assert app.get("/v1/me").is_success
    for token in (app.token, app.token, "unknown"):
        form = {"token": token, "token_type_hint": "refresh_token"}
        assert pair[1].spectator.request("POST", "/oauth/revoke", data=form).status_code == 200
    assert app.get("/v1/me").status_code == 401
    assert error(pair[1].spectator.request("POST", "/oauth/revoke")) == (400, "invalid_request")


@pytest.mark.parametrize(
    ("address", "destination"),
    [
        ("https://bot.example", "bot.example"),
        ("http://127.0.0.1:51004/cb", "127.0.0.1:51004"),
        ("http://[::1]/", "[::1]"),
        ("http://localhost:3000/?a=b", "localhost:3000"),
        ("com.example.app:/done", "com.example.app:"),
    ],
)
def test_https_loopback_and_app_schemes_are_redirected_to(server, address, destination):
    question = server.spectator.read("/v1/consent", request=query(redirect_uri=address))
    assert (question["destination"], question["fault"]) == (destination, None)
    assert question["refusal_url"].startswith(address)
    assert answer_in(question["refusal_url"])["error"] == "access_denied"


@pytest.mark.parametrize(
    "address",
    [
        *("", "/back", "//bot.example", "http://bot.example/", "http://127.0.0.1.bot.example/"),
        *("http://localhost@bot.example/", "https://good.example@bot.example/", "https://"),
        *(
            "https://bot.example\\@good.example/",
            "https://bot.example/#x",
            "https://bot.example/\n",
        ),
        *("https://b\u043et.example/", "https://\u212a.example/", "https://bot.example:65536/"),
        *("javascript:alert(1)", "javascript://a.b/%0aalert(1)", "data:text/html,x", "file:///x"),
    ],
)
def test_no_other_address_is_redirected_to_even_with_an_error(server, address):
    asked = {"request": query(redirect_uri=address)}
    assert problem(refusal := server.spectator.get("/v1/consent", **asked))[0] == 400
    assert "redirect_uri" in refusal.json()["detail"]
    assert problem(server.register().post("/v1/me/consent", asked))[0] == 400


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": ""}, "invalid_request"),
        ({"code_challenge": ""}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"scope": "play account"}, "invalid_scope"),
    ],
)
def test_a_faulty_request_gets_no_code_and_the_app_may_be_told_why(server, changes, expected):
    asked = {"request": query(**changes)}
    question = server.spectator.read("/v1/consent", **asked)
    assert answer_in(question["refusal_url"])["error"] == expected
    assert server.register().post("/v1/me/consent", asked).json()["detail"] == question["fault"]


def test_a_repeated_parameter_is_refused(server):
    asked = f"{query()}&redirect_uri=https://other.example/"
    assert "only once" in server.spectator.get("/v1/consent", request=asked).json()["detail"]


def test_the_consent_page_never_redirects_and_allows_no_frame_and_no_other_origin(server):
    origin = {"Origin": "https://bot.example"}
    page = server.spectator.request("GET", f"/oauth/authorize?{query()}", headers=origin)
    assert (page.status_code, page.headers["x-frame-options"]) == (200, "DENY")
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    assert "access-control-allow-origin" not in page.headers
    metadata = server.spectator.request("GET", METADATA, headers=origin)
    assert metadata.headers["access-control-allow-origin"] == "*"
    assert metadata.json()["issuer"] == server.url


def test_the_public_url_is_the_issuer_and_a_code_lasts_ten_minutes(
    new_database, start_server, clock
):
    server = start_server(new_database("sqlite"), clock=clock, public_url="https://Cards.example/")
    metadata, answer = server.spectator.read(METADATA), consent(server.register())
    assert metadata["issuer"] == answer["iss"] == "https://cards.example"
    assert metadata["token_endpoint"] == "https://cards.example/oauth/token"
    assert "https://cards.example/v1/players" in server.spectator.get("/llms.txt").text
    clock.advance(601)
    assert error(redeem(server, answer["code"])) == (400, "invalid_grant")
    refused = run("serve", "--public-url", "cards.example/tailcut")
    assert (refused.exit_code, "no path" in refused.output) == (2, True)
