"""The machine that this process runs on, and how much of it the process may use."""

import math
import os
import resource
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_MOST_OPEN_FILES = (65_536, 10_240)  # macOS may refuse the first, whatever its hard limit says.


def visible_cores() -> int:
    """How many of the machine's cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores(root: Path = Path("/")) -> int:
    """How many cores this process can keep busy. A container's or a service's CPU quota may allow fewer."""
    # Here and in `memory`, the first file is of version 2 of cgroups, and the second of version 1.
    quotas = [
        *_cgroup_numbers(root, "", "cpu.max"),
        *_cgroup_numbers(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([visible_cores(), *(math.ceil(quota / period) for quota, period in quotas if quota > 0)])


def memory(root: Path = Path("/")) -> int:
    """The bytes of memory that the machine has, or this process's container or service if that is less."""
    limits = [
        *_cgroup_numbers(root, "", "memory.max"),
        *_cgroup_numbers(root, "memory", "memory.limit_in_bytes"),
    ]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *(limit for (limit,) in limits)])


def _cgroup_numbers(root: Path, controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for this process's cgroup and for each above it, since all of them bind."""
    own = Path()
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
    for group in (own, *own.parents):
        folder = root / "sys/fs/cgroup" / controller / group
        with suppress(OSError, ValueError):  # Without a limit the file is missing, or says "max".
            yield [int(word) for name in files for word in (folder / name).read_text().split()]


def machine_id() -> str:
    """A name for the kernel. Containers on one host share it, as they share its cores."""
    try:
        return _BOOT_ID.read_text().strip()
    except OSError:
        return socket.gethostname()


def allow_many_open_files() -> int:
    """Raise the soft limit on open files, which is often 256 or 1,024, and return it."""
    soft, hard = (
        _MOST_OPEN_FILES[0] if limit == resource.RLIM_INFINITY else limit
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    for wanted in (min(most, hard) for most in _MOST_OPEN_FILES):
        if wanted <= soft:
            break
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
            )
            return wanted
    return soft
