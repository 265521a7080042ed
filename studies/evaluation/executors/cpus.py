"""How many processors this process can really use."""

import math
import os
from contextlib import suppress
from pathlib import Path


def usable_cpus(root: Path = Path("/")) -> int:
    """The processors that it may run on, within the CPU quota of its container."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, math.ceil(min([count, *map(_quota, _control_groups(root))])))


def _control_groups(root: Path) -> list[Path]:
    """The process's own groups and all above them, as any of them may set a quota."""
    groups = {Path()}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if {"", "cpu"} & set(controllers.split(",")):
                group = Path(name.lstrip("/"))
                groups.update([group, *group.parents])
    return [root / mount / g for mount in ("sys/fs/cgroup", "sys/fs/cgroup/cpu") for g in groups]


def _quota(group: Path) -> float:
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # versions 2 and 1
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((group / f).read_text() for f in files).split())
            if quota > 0:
                return quota / period
    return math.inf
