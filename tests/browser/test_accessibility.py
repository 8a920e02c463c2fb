"""axe-core finds nothing serious on any screen, in light or in dark."""

import subprocess

import pytest

from tests.browser import screens
from tests.browser.test_statistics import played  # noqa: F401
from tests.programs import require_program

AXE = "axe-core@4.14.1"
SERIOUS = """async () => {
    await Promise.allSettled(document.getAnimations().map((it) => it.finish()));
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.target} ${it.failureSummary}`));
}"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    install = [require_program("npm", "npm"), "install", "--ignore-scripts", "--no-audit", AXE]
    done = subprocess.run(
        [*install, "--prefix", folder], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


def findings(page, axe):
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate(axe)
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found += [f"{scheme}: {it}" for it in page.evaluate(SERIOUS)]
    return found


def test_a_newcomers_screens(played, visit, axe):  # noqa: F811
    ada = visit(played)
    found = {it: findings(ada.page, axe) for it in screens.of_a_newcomer(played, ada)}
    assert {name: its for name, its in found.items() if its} == {}

    ada.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert "button-name" in findings(ada.page, axe)[0]


@pytest.mark.parametrize("tour", [screens.at_tables, screens.after_games, screens.at_a_club])
def test_a_players_screens(server, visit, axe, tour):
    ada = visit(server, player=(player := server.register("Ada")))
    found = {it: findings(ada.page, axe) for it in tour(server, ada, player)}
    assert {name: its for name, its in found.items() if its} == {}
