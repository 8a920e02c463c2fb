#!/usr/bin/env python3
"""Run Tailcut from a checkout. Whatever is missing is first installed into .venv.

python3 run.py serve [FLAGS]    the service, or any other `tailcut` command
python3 run.py test [FLAGS]     the tests
python3 run.py lint             ruff, mypy and import-linter
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
EXTRAS = {"test": "[dev]", "lint": "[dev]", "dataset": "[data]", "query": "[data]"}


def install(extras: str) -> None:
    """Does nothing while the last installation still matches pyproject.toml."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "installed"
    enough = {extras, "[dev]", extras or "[data]"}
    if stamp.exists() and stamp.read_text() in [wanted + it for it in enough]:
        return
    print("Installing into .venv. This takes a minute, and happens once.", file=sys.stderr)
    # Debian's Python has no ensurepip without a further package, so its own pip does the work.
    own_pip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, with_pip=own_pip, symlinks=os.name != "nt")
    python = str(PROGRAMS / "python")
    pip = [python, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", python]
    command = [*pip, "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. pip's reason is above.")
    stamp.write_text(wanted + extras)


def become(program: str, *arguments: str) -> None:
    """Replace this process where the system can, so that signals reach the program itself."""
    command = [str(PROGRAMS / program), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Tailcut needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    install(EXTRAS.get(arguments[0], ""))
    if arguments[0] == "test":
        os.chdir(ROOT)
        workers = min(2 * (os.cpu_count() or 1), 4)  # More than the cores, since many tests wait.
        become("pytest", f"--numprocesses={workers}", "--dist=worksteal", *arguments[1:])
    if arguments[0] == "lint":
        failed = [subprocess.call([PROGRAMS / name, *rest], cwd=ROOT) for name, *rest in LINTERS]
        sys.exit(any(failed))
    become("tailcut", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
