"""How many cores there are to work on."""

import math
import os
from contextlib import suppress

CGROUPS, OWN_CGROUP = "/sys/fs/cgroup", "/proc/self/cgroup"


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, quota() or cores)


def quota() -> int | None:
    """The cores' worth of time that a container, or any control group above this process, allows it."""
    own = next((line[3:] for line in _words(OWN_CGROUP) if line.startswith("0::")), "/").strip("/").split("/")
    limits = [_words(os.path.join(CGROUPS, *own[:depth], "cpu.max")) for depth in range(len(own) + 1)]
    limits.append([word for name in ("quota", "period") for word in _words(f"{CGROUPS}/cpu/cpu.cfs_{name}_us")])
    shares = [int(limit[0]) / int(limit[1]) for limit in limits if len(limit) == 2 and limit[0].isdigit()]
    return max(math.ceil(min(shares)), 1) if shares else None


def _words(path: str) -> list[str]:
    with suppress(OSError), open(path, encoding="ascii", errors="replace") as file:
        return file.read().split()
    return []
