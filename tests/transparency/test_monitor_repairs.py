"""A finding without evidence goes when its cause does."""

import pytest

from tests.service.archives import tamper
from tests.transparency.operator import hide
from tests.transparency.watched import GAMES, found


def damage(database, game_id):
    tamper(database, game_id, 20, lambda row: None)


@pytest.mark.parametrize("spoil", [hide, damage])
def test_a_game_that_is_restored(honest, copy, start_server, monitor, spoil):
    spoil(database := copy(), GAMES[1].id)
    assert found(monitor(start_server(database)), GAMES[1].id)
    done = monitor(honest)
    assert (done.exit_code, "3 games audited" in done.stdout) == (0, True), done.output


def test_a_mistyped_key_does_not_spoil_the_folder(honest, server, monitor):
    wrong, right = (it.spectator.read("/v1/log")["key"] for it in (server, honest))
    assert found(monitor(honest, "--key", wrong), "The server's key is")
    assert monitor(honest, "--key", right).exit_code == 0
