"""A process that imports the service once, and then forks servers for tests/forking.py.

Each line of its input is a request in JSON, and each line of its output is the answer.
"""

import gc
import json
import os
import runpy
import signal
import sys
from importlib import import_module

from litestar import Litestar

IMPORTS = (
    "tailcut_service.cli.serve",
    "tailcut_service.store.postgres.database",
    "tailcut_service.store.sqlite.database",
    "uvloop",
)


def answer_requests():
    """Return a request to start in the child that is forked for it. The parent never returns."""
    running = set()
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            running.discard(ended)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif answer := fork_into_new_session():
            running.add(answer)
        else:
            return request
        print(json.dumps(answer), flush=True)
    for pid in running:
        os.killpg(pid, signal.SIGKILL)
    sys.exit()


def fork_into_new_session():
    """Fork, and return in the parent only once the child can be signalled as a group."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        os.setsid()
    os.close(writer)
    os.read(reader, 1)  # Ends when both processes have closed the other end.
    os.close(reader)
    return pid


def become(module, arguments, environment, output):
    """Do what `python -m module arguments` does, with all output appended to a file."""
    with open(os.devnull) as nothing, open(output, "a") as log:  # noqa: PTH123
        for file, descriptor in ((nothing, 0), (log, 1), (log, 2)):
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for name in IMPORTS:
        import_module(name)
    Litestar(openapi_config=None, logging_config=None)  # The first one imports its plugins.
    gc.freeze()  # Or each child's collector would copy every page.
    gc.set_threshold(10_000)
    become(**answer_requests())
