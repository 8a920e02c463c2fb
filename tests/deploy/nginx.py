"""Debian's nginx, running deploy/nginx.conf in front of two servers."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.programs import eventually, free_port, require_program
from tests.servers import ROOT

CONFIGURATION = (ROOT / "deploy/nginx.conf").read_text()


@contextmanager
def nginx(ports, read_seconds=75):
    """Gives its URL. Only addresses, ports, paths and the read time-out are substituted."""
    program, port = require_program("nginx", "nginx"), free_port()
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="tailcut-nginx-") as name:
        folder, text = Path(name), CONFIGURATION
        for old, new in {
            " /tmp/": f" {folder}/",
            "/dev/stdout": f"{folder}/access.log",
            "listen 8080": f"listen 127.0.0.1:{port}",
            "172.29.71.11:8000": f"127.0.0.1:{ports[0]}",
            "172.29.71.12:8000": f"127.0.0.1:{ports[1]}",
            "proxy_read_timeout 75s": f"proxy_read_timeout {read_seconds}s",
        }.items():
            assert old in text
            text = text.replace(old, new)
        (folder / "nginx.conf").write_text(text)
        if user:
            shutil.chown(folder, user)
        command = [program, "-c", folder / "nginx.conf", "-e", "stderr", "-g", "daemon off;"]
        with subprocess.Popen(command, user=user, cwd=folder) as process:
            try:
                eventually(lambda: process.poll() is not None or (folder / "nginx.pid").exists())
                assert process.poll() is None
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


def connection(url, source="127.0.0.1"):
    transport = httpx.HTTPTransport(local_address=source, verify=False)
    return httpx.Client(base_url=url, transport=transport, timeout=70, trust_env=False)
