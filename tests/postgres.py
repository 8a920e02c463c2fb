"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.programs import free_port, require_program


def memory_folder():
    """A folder in memory with room for hundreds of databases, or None if the system has none."""
    folder = Path("/dev/shm")
    return folder if folder.is_dir() and shutil.disk_usage(folder).free > 8 * 2**30 else None


class Cluster:
    def __init__(self, parent_folder=None):
        versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._bin = Path(require_program("initdb", "postgresql", *versions)).parent
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
        self.user = "postgres" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="tailcut-postgres-", dir=parent_folder))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.data = self.folder / "data"
        self.port = free_port()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def run(self, program, *arguments):
        command = [self._bin / program, *map(str, arguments)]
        done = subprocess.run(
            command, user=self.user, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def create(self):
        self.run("initdb", "-D", self.data, "-U", "tailcut", "-A", "trust", "-E", "UTF8", "-N")
        return self

    def start(self, *settings):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -N 200"
        options += "".join(f" -c {it}" for it in settings)
        self.run("pg_ctl", "start", "-w", "-D", self.data, "-l", self.folder / "log", "-o", options)
        return self

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "-w", "-D", self.data, "-m", mode)

    def url(self, name="postgres"):
        return f"postgresql://tailcut@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)
