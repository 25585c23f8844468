"""What some processes cost, by the kernel's count."""

import os
import time
from pathlib import Path


def children(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in read(task / "children").split()
    ]


def read(path):
    """Return a file of /proc, which is empty once its thread has ended."""
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def cpu_seconds(pids):
    fields = [read(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split() for pid in pids]
    return sum(int(f[11]) + int(f[12]) for f in fields) / os.sysconf("SC_CLK_TCK")


def pss(pids):
    """Return the proportional set size in MB."""
    lines = [line for pid in pids for line in read(Path(f"/proc/{pid}/smaps_rollup")).splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024 / 1e6


def cores(pids, work):
    """Return the cores that some processes use while work() runs."""
    before, began = cpu_seconds(pids), time.monotonic()
    work()
    return (cpu_seconds(pids) - before) / (time.monotonic() - began)
