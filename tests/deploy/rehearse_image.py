"""The Dockerfile's build stage, run in a clean folder with no Docker, and then its result.

It downloads the pinned packages, so pytest runs it only by name.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.servers import ROOT, Server, clean_environment


def steps(stage):
    lines = stage.replace("\\\n", "").splitlines()[1:]
    return [line.split(" ", 1) for line in lines if line and not line.startswith("#")]


def test_the_image_installs_serves_and_reports_its_health(tmp_path):
    dockerfile = (ROOT / "deploy/Dockerfile").read_text().replace("/opt/", f"{tmp_path}/opt/")
    _, build, final = map(steps, dockerfile.split("\nFROM "))
    let_in = (ROOT / ".dockerignore").read_text().split()
    source, programs = tmp_path / "src", tmp_path / "bin"
    source.mkdir()
    programs.mkdir()
    (programs / "python").symlink_to(Path(sys.executable).resolve())
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    for instruction, rest in build:
        if instruction == "COPY":
            *paths, into = rest.split()
            for path in paths:
                assert f"!{path}" in let_in
                (shutil.copytree if (ROOT / path).is_dir() else shutil.copy)(
                    ROOT / path, source / into
                )
        elif instruction == "RUN":
            subprocess.run(rest, shell=True, cwd=source, env=environment, check=True)
        else:
            assert instruction == "WORKDIR"
    for left_behind in (source, tmp_path / "opt/build"):
        shutil.rmtree(left_behind)

    given, installed = dict(final), tmp_path / "opt/tailcut/bin"
    program, *arguments = json.loads(given["ENTRYPOINT"]) + json.loads(given["CMD"])
    checker, *check = json.loads(given["HEALTHCHECK"].partition(" CMD ")[2])
    with Server(tmp_path / "tailcut.db", program=[installed / program, *arguments]) as server:

        def healthy():
            settings = clean_environment(port=server.port)
            return subprocess.run([installed / checker, *check], env=settings).returncode == 0

        assert healthy()
        ada = server.register()
        assert ada.play_out(ada.create("dragons_tail", ["me", "bot", "bot"]))["outcome"]
        for page in ("/", "/docs", "/docs/swagger-ui-bundle.js"):
            assert ada.get(page).status_code == 200
        assert server.stop() == 0
        assert not healthy()
