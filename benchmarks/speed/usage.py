"""What a process uses of the machine, read from Linux's /proc."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def cpu_seconds(pids: list[int]) -> float:
    """The user and system time of the processes and all their descendants, alive or not."""
    parents, ticks = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # The process has just ended.
            fields = path.read_text().rpartition(")")[2].split()
            pid = int(path.parent.name)
            parents[pid], ticks[pid] = int(fields[1]), sum(map(int, fields[11:15]))
    if gone := set(pids) - set(ticks):
        sys.exit(f"Process {gone.pop()} is not running.")
    family = list(pids)
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return sum(ticks[pid] for pid in family) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """Return a process's resident memory in megabytes, or its peak if `field` is VmHWM."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"\n{field}:")[2].split()[0]) * 1024 / 1e6
