"""Steps that several tests of webhooks take."""

from tailcut_service.store.store import Store
from tests.client import path_of

WEBHOOKS = "/v1/me/webhooks"
SECRET = "whsec_" + "QUJD" * 8


def end_a_game(player):
    game = player.create(seats=["me", "open", "open", "open"])
    return player.ok("POST", path_of(game, "cancel"))["id"]


def stored(server, table, where="1 = 1"):
    with Store(server.database) as store:
        return store.database.query(f"SELECT COUNT(*) FROM {table} WHERE {where}")[0][0]
