"""How much memory this process may use. The machine's own figures ignore containers and SLURM."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_limit() -> int:
    """In bytes: the least of the machine's memory, its control groups' and its SLURM job's."""
    return min([psutil.virtual_memory().total, *_group_limits(), *_slurm_limits()])


def free_memory() -> int:
    """The bytes that are left for further processes."""
    this_process = psutil.Process()
    used = 0
    for process in (this_process, *this_process.children(recursive=True)):
        with suppress(psutil.Error):
            used += process.memory_info().rss
    return min(psutil.virtual_memory().available, memory_limit() - used)


def _group_limits() -> Iterator[int]:
    """A limit may be set on any group above ours, in either version of control groups."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        our_group = PurePosixPath(path.lstrip("/"))
        for group in (our_group, *our_group.parents):
            with suppress(OSError, ValueError):  # No such file, or "max".
                yield int((_GROUPS / controllers / group / name).read_text())


def _slurm_limits() -> Iterator[int]:
    """SLURM gives MiB, and 0 for all of the node."""
    per_node, per_core, cores = (
        int(value) if (value := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if granted := per_node or per_core * max(cores, 1):
        yield granted * 2**20
