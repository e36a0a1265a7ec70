"""The machine that this process runs on, and how much of it the process may use."""

import os
import resource
import socket
from contextlib import suppress
from pathlib import Path

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
# A container's limit, in the second version of cgroups and in the first.
_MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_MOST_OPEN_FILES = (65_536, 10_240)  # macOS may refuse the first, whatever its hard limit says.


def cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory() -> int:
    """The bytes of memory that the machine has, or this process's container if that is less."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # Without a limit the file is missing, or says "max".
            limits.append(int(path.read_text()))
    return min(limits)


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
