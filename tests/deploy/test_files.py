"""What can be checked of deploy/ with no Docker engine, and that the operations page is current."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tailcut_service.cli import serve
from tests.deploy.nginx import CONFIGURATION
from tests.observing import scrape
from tests.programs import require_program
from tests.servers import ROOT

DEPLOY = ROOT / "deploy"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PAGE = ROOT / "docs/operations.md"
PASSWORD = "p@ss/word: 100%"


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("requirements.txt", PROJECT["project"]["dependencies"]),
        ("build-requirements.txt", PROJECT["build-system"]["requires"]),
    ],
)
def test_the_pins_are_hashed_and_satisfy_the_project(file, wanted):
    text = (DEPLOY / file).read_text()
    assert "://" not in text
    pins = {}
    for entry in re.findall(r"^[^#\s].*", text.replace("\\\n", ""), re.MULTILINE):
        pin = re.fullmatch(r"([\w-]+)==(\S+)( ; .*?)?( +--hash=sha256:[0-9a-f]{64})+", entry)
        assert pin, entry
        pins[pin[1]] = pin[2]
    for need in map(Requirement, wanted):
        name = canonicalize_name(need.name)
        assert name in pins, f"{need} is not pinned. Run deploy/pin."
        assert pins[name] in need.specifier, f"The pin of {need} is stale. Run deploy/pin."


def test_the_image_does_not_run_as_root():
    last_stage = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    assert int(re.findall(r"^USER (.*)", last_stage, re.MULTILINE)[-1]) > 0


def compose_config(folder, settings):
    (folder / "env").write_text(settings)
    program = ["docker", "compose"]
    if not shutil.which("docker") or subprocess.run([*program, "version"]).returncode:
        program = [require_program("docker-compose", "docker-compose")]
    return subprocess.run(
        [*program, "--env-file", folder / "env", "-f", DEPLOY / "compose.yaml", "config"],
        env={name: os.environ.get(name, "") for name in ("PATH", "HOME")},
        capture_output=True,
        text=True,
    )


def test_the_compose_file_has_no_default_password(tmp_path):
    done = compose_config(tmp_path, "")
    assert done.returncode
    assert "Put a POSTGRES_PASSWORD in deploy/.env" in done.stderr


def test_the_compose_file_agrees_with_nginx_and_the_service(tmp_path):
    log = {"TAILCUT_LOG_ORIGIN": "cards.example/v1/log", "TAILCUT_LOG_KEY_FILE": "/keys/log.key"}
    settings = {"POSTGRES_PASSWORD": PASSWORD} | log
    done = compose_config(tmp_path, "".join(f"{name}='{it}'\n" for name, it in settings.items()))
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["nginx"]
    assert "127.0.0.1" in str(services["nginx"]["ports"])
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == PASSWORD

    def address(name):
        return services[name]["networks"]["web"]["ipv4_address"]

    replicas = ["tailcut-1", "tailcut-2"]
    assert re.findall(r"server (\S+):8000", CONFIGURATION) == list(map(address, replicas))
    for name in replicas:
        given = services[name]["environment"]
        assert given.pop("PGPASSWORD") == PASSWORD
        assert given["TAILCUT_TRUSTED_PROXIES"] == address("nginx")
        assert log.items() <= given.items()
        assert re.search("keys.*/keys", str(services[name]["volumes"]))
        assert set(given) <= {option.envvar for option in serve.command.params}


def test_the_operations_page_lists_every_setting_with_its_default():
    rows = re.findall(r"^\| `(--[\w-]+)` \| (.*?) \|", PAGE.read_text(), re.MULTILINE)
    unset = {True: "off", False: "none"}
    assert rows == [
        (option.opts[0], f"`{option.default}`" if option.default else unset[option.is_flag])
        for option in serve.command.params
    ]
    for option in serve.command.params:
        assert option.envvar == f"TAILCUT_{option.name.upper()}"


def test_the_operations_page_lists_every_metric(server):
    server.spectator.read("/v1/games")
    samples = (name.split()[0] for name in scrape(server.spectator))
    served = {re.sub(r"_(bucket|count|sum)$", "", name) for name in samples}
    assert set(re.findall(r"^\| `(tailcut_\w+)", PAGE.read_text(), re.MULTILINE)) == served
