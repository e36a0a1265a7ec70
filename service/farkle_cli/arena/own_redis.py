"""The memory cap of the Redis that `farkle up` runs."""

import re
import socket
from pathlib import Path

from farkle_arena.system.machine import memory

_ROOM_TO_GO_ON = 1.1


def default_cap(stored: int = 0) -> int:
    """Half, since rewriting the append-only file can double what Redis takes."""
    return max(memory() // 2, int(stored * _ROOM_TO_GO_ON))


def stored_bytes(path: Path) -> int | None:
    """The memory that Redis takes once it has loaded its data, or None until then.

    Redis's client is not used, since the supervisor would keep it in memory for good.
    """
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(2)
            connection.connect(str(path))
            connection.sendall(b"INFO\r\nQUIT\r\n")
            info = b"".join(iter(lambda: connection.recv(65_536), b""))
    except OSError:
        return None
    used = re.search(rb"^used_memory:(\d+)", info, re.M)
    return int(used[1]) if used and b"\nloading:0" in info else None
