"""A small client of the API, for tests to speak through."""

import json
import random
from contextlib import contextmanager

AGAINST_BOTS = ("me", "bot", "bot", "bot")


class Client:
    """Methods named for HTTP verbs return the response; the others insist on success."""

    def __init__(self, http, player_id=None, token=None):
        self._http = http
        self.id = player_id
        self.token = token

    def _headers(self, extra):
        return ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (extra or {})

    def request(self, method, path, *, headers=None, **details):
        return self._http.request(method, path, headers=self._headers(headers), **details)

    def get(self, path, **query):
        return self.request("GET", path, params=query or None)

    def post(self, path, body=None, *, headers=None):
        return self.request("POST", path, json=body, headers=headers)

    def ok(self, method, path, **details):
        response = self.request(method, path, **details)
        assert response.is_success, response.text
        return response.json()

    def read(self, path, **query):
        return self.ok("GET", path, params=query or None)

    def items(self, path, **query):
        """A whole list, page by page."""
        page = self.read(path, **query)
        found = page["items"]
        while page["next"]:
            page = self.read(path, **query, cursor=page["next"])
            found += page["items"]
        return found

    def create(self, ruleset="snoozer", seats=AGAINST_BOTS, **more):
        return self.ok("POST", "/v1/games", json={"ruleset": ruleset, "seats": seats, **more})

    def fork(self, game, version, seats=AGAINST_BOTS, **details):
        body = {"version": version, "seats": seats}
        return self.ok("POST", path_of(game, "fork"), json=body, **details)

    def game(self, game, **query):
        return self.read(path_of(game), **query)

    def events(self, game, **query):
        return self.items(path_of(game, "events"), **query)

    def join(self, game, **body):
        return self.ok("POST", path_of(game, "join"), json=body)

    def act(self, game, action):
        return self.ok("POST", path_of(game, "actions"), json=action)

    def play_out(self, game, seed=0):
        """Make random moves against bots until the game ends, and return it."""
        dice = random.Random(seed)
        while not (game := self.game(game, wait=20))["outcome"]:
            if game["legal_actions"]:
                self.act(game, dice.choice(game["legal_actions"]))
        return game

    def stream(self, game, *, headers=None, **query):
        """Gives an iterator of messages, each (kind, id, data). A heartbeat's kind is None."""
        return self._follow(path_of(game, "stream"), headers, query)

    def notices(self, *, headers=None, **query):
        return self._follow("/v1/me/stream", headers, query)

    @contextmanager
    def _follow(self, path, headers, query):
        headers = self._headers(headers)
        with self._http.stream("GET", path, params=query, headers=headers) as response:
            assert response.is_success, response.read()
            yield _messages(response.iter_lines())


def path_of(game, *more):
    return "/".join(["/v1/games", game["id"], *more])


def problem(response):
    """The status and the code of a refusal, after checking its form."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    body = response.json()
    assert body["status"] == response.status_code
    assert body["detail"]
    return response.status_code, body["code"]


def _messages(lines):
    fields = {}
    for line in lines:
        if line.startswith(":"):
            yield None, None, None
        elif line:
            name, _, value = line.partition(": ")
            fields[name] = value
        else:
            if "data" in fields:
                yield fields["event"], int(fields["id"]), json.loads(fields["data"])
            fields = {}
