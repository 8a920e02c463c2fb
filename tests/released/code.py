"""Released code, taken from this repository's history and run beside today's."""

import subprocess
import sys

from tests.programs import require_program, unavailable
from tests.servers import ROOT

FORMAT_1, FORMAT_2, FORMAT_3 = "0017e0a", "4b1f079", "3536cd8"


def check_out(commit, folder):
    """Returns the command that runs that commit's `tailcut`, with today's dependencies."""
    git = [require_program("git", "git"), "-C", ROOT]
    if subprocess.run([*git, "cat-file", "-e", commit], capture_output=True).returncode:
        unavailable(f"this checkout lacks the commit {commit} (git fetch --unshallow)")
    packages = ["domain", "projections", "service"]
    archive = subprocess.check_output([*git, "archive", commit, *packages])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    path = ":".join(str(folder / package) for package in packages)
    return ["env", f"PYTHONPATH={path}", sys.executable, "-m", "tailcut_service"]
