"""What the README and the client guide tell a newcomer to do."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import eventually, require_program
from tests.servers import ROOT

BOT = ROOT / "examples/bot.py"


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_the_curl_walk_through_plays_a_game(server, ruleset):
    for program in ("curl", "jq"):
        require_program(program, program)
    (script,) = re.findall(r"```bash\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    script = script.replace("http://127.0.0.1:8000", server.url).replace("snoozer", ruleset)
    done = subprocess.run(
        ["bash", "-eu"], input=script, capture_output=True, text=True, timeout=300
    )
    outcome, valid = map(json.loads, done.stdout.splitlines())
    assert outcome["winners"]
    assert valid is True


def test_the_practice_page_forks_a_game_and_follows_a_hint(server):
    for program in ("curl", "jq"):
        require_program(program, program)
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 1}))
    (script,) = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/practice.md").read_text(), re.DOTALL)
    script = (
        f"PATH={Path(sys.executable).parent}:$PATH TOKEN={player.token} GAME={game['id']}\n{script}"
    )
    script = script.replace("http://127.0.0.1:8000", server.url)
    printed = subprocess.check_output(["bash", "-eu"], input=script, text=True, timeout=300)
    assert json.loads(printed)["game"] == game["id"]


def test_the_guide_shows_the_example_bot_as_it_is():
    assert BOT.read_text().partition("\n\n\n")[2] in (ROOT / "docs/clients.md").read_text()


def test_the_example_bot_plays_dragons_tail(server):
    command = [sys.executable, BOT, server.url, "dragons_tail"]
    game_id = subprocess.check_output(command, text=True, timeout=120).split()[0]
    assert server.spectator.game({"id": game_id})["status"] == "finished"


def test_the_example_bot_finishes_its_game_across_a_restart(database, start_server):
    server = start_server(database)
    bot = subprocess.Popen([sys.executable, BOT, server.url, "snoozer"], stdout=subprocess.PIPE)
    try:
        (game,) = eventually(lambda: server.spectator.items("/v1/games"))
        server.kill()
        assert bot.poll() is None
        server.start()
        assert bot.communicate(timeout=120)[0].startswith(game["id"].encode())
    finally:
        bot.kill()
    assert [it["status"] for it in server.spectator.items("/v1/games")] == ["finished"]


def test_every_link_in_the_docs_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = {re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in headings}
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
