"""Starting servers by forking, which saves each of them a second of imports."""

import json
import os
import signal
import subprocess
import sys
import threading
import time


class Zygote:
    """The tests' end of tests/zygote.py, whose process starts when it is first needed."""

    def __init__(self, folder, environment):
        self._details = {"cwd": folder, "env": environment}
        self._process = None
        self._lock = threading.Lock()

    def fork(self, module, arguments, environment, output):
        """Run `python -m module arguments` in a new session, writing to the file `output`."""
        pid = self.ask(module=module, arguments=arguments, environment=environment, output=output)
        return ForkedProcess(self, pid)

    def ask(self, **request):
        with self._lock:
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-m", "tests.zygote"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # So that it outlasts Ctrl-C, and can clean up.
                **self._details,
            )
            print(json.dumps(request), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())

    def close(self):
        """End the zygote, which kills any of its children that still run."""
        if self._process:
            self._process.communicate()


class ForkedProcess:
    """A zygote's child, with the methods of `subprocess.Popen` that signal it and wait for it."""

    def __init__(self, zygote, pid):
        self.pid = pid
        self.returncode = None
        self._zygote = zygote
        self._lock = threading.Lock()

    def poll(self):
        with self._lock:
            if self.returncode is None:
                self.returncode = self._zygote.ask(poll=self.pid)
            return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(f"process {self.pid}", timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
