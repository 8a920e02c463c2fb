"""`tailcut serve`, installed outside the checkout with only its declared dependencies."""

import subprocess
import sys

import pytest

from tests.programs import require_program
from tests.servers import ROOT, Server


def uv(*arguments):
    done = subprocess.run([sys.executable, "-m", "uv", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def wheel(folder):
    uv("build", "--out-dir", folder, ROOT)  # By way of the source distribution.
    return next(folder.glob("*.whl"))


def git_url(folder):
    require_program("git", "git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_service_serves_its_pages_and_a_game(tmp_path, source):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, source(tmp_path))
    program = environment / "bin/tailcut"
    assert "simulate" in subprocess.check_output([program, "--help"], cwd=tmp_path, text=True)
    with Server(tmp_path / "tailcut.db", program=[program, "serve"]) as server:
        for path in ("/", "/docs", "/docs/swagger-ui-bundle.js", "/openapi.json"):
            assert server.spectator.get(path).status_code == 200
        ada = server.register()
        assert ada.play_out(ada.create("dragons_tail"))["status"] == "finished"
