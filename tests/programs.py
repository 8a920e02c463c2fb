"""Finding the outside programs that some tests run."""

import os
import shutil
import socket
import time

import pytest


def require_program(name, package, *folders):
    """The program's path. Without it the test skips, or in CI fails."""
    path = os.pathsep.join([*map(str, folders), os.environ.get("PATH", ""), "/usr/sbin"])
    if found := shutil.which(name, path=path):
        return found
    return unavailable(f"{name} is not installed (on Debian: apt-get install {package})")


def unavailable(message):
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    pytest.skip(message)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first truthy result of `check`."""
    give_up = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < give_up, f"{check} was still {result!r} after {seconds} s"
        time.sleep(0.03)
    return result
