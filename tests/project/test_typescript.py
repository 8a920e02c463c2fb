"""The TypeScript example, built as its first line says, with the generator's defaults."""

import shutil
import subprocess

from tests.programs import require_program
from tests.servers import ROOT

MORE_REQUESTS = """
await api.POST("/v1/games", { body: { ruleset: "snoozer", seats: ["me", "bot", "bot", "bot"] } });
await api.POST("/v1/matchmaking", { body: { ruleset: "snoozer", seats: 4 } });
await api.POST("/v1/me/tokens", { body: {} });
await api.POST("/v1/games/{id}/join", { params: { path }, body: {} });
// @ts-expect-error Only Snoozer's view has totals.
if (game.ruleset === "dragons_tail") game.view?.totals;
"""


def test_the_example_compiles_and_plays(server, tmp_path):
    npm, node = require_program("npm", "npm"), require_program("node", "nodejs")
    shutil.copytree(ROOT / "openapi", tmp_path / "openapi")
    example, installed = "examples/typescript", shutil.ignore_patterns("node_modules")
    folder = shutil.copytree(ROOT / example, tmp_path / example, ignore=installed)
    with (folder / "bot.ts").open("a") as source:
        source.write(MORE_REQUESTS)
    for command in (
        [npm, "install", "--ignore-scripts"],
        [npm, "run", "build"],
        [node, "bot.js", server.url],
    ):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
    assert server.spectator.game({"id": done.stdout.split()[0]})["status"] == "finished"
