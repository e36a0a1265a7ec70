"""A file that is derived once for each user of a machine, and that all their processes map.

It is the data and then their checksum. Its name says what it was derived from.
"""

import fcntl
import mmap
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from farkle_arena.solver.slices import Sliced, finish

_CHECKSUM_BYTES = 4
_BYTES_A_SLICE = 1 << 20


class CachedFile:
    """`key` changes with whatever the data depend on. A file of this `name` with another key is deleted."""

    def __init__(self, name: str, key: str) -> None:
        self._name, self._file_name = name, f"{name}-{key}.bin"

    def opening(self) -> Sliced[memoryview | None]:
        """The data, or None if there is no whole file."""
        for folder in _folders():
            with suppress(OSError):
                if data := (yield from _mapping(_own(folder) / self._file_name)):
                    return data
        return None

    def build(self, derive: Callable[[], memoryview]) -> memoryview | None:
        """The data, derived unless they are there once any other build ends. None if they cannot be kept."""
        derive = cache(derive)  # The first folder's disk may turn out to be full.
        for folder in _folders():
            with suppress(OSError):
                folder.mkdir(0o700, parents=True, exist_ok=True)
                with (_own(folder) / f"{self._name}.lock").open("w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    return finish(self.opening()) or self._write(folder, derive())
        return None

    def _write(self, folder: Path, data: memoryview) -> memoryview | None:
        """Under another name until it is whole. Whoever has mapped a file that this replaces keeps it."""
        for stale in folder.glob(f"{self._name}-*.bin"):
            stale.unlink()
        part = folder / f"{self._name}.part"
        try:
            with part.open("wb") as file:
                file.write(data)
                file.write(zlib.crc32(data).to_bytes(_CHECKSUM_BYTES))
            return finish(_mapping(part.replace(folder / self._file_name)))
        finally:
            part.unlink(missing_ok=True)


def _folders() -> Iterator[Path]:
    """The user's cache, and then a temporary folder for one whose home is read-only."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if home.is_absolute():
        yield home / "farkle-arena"
    with suppress(FileNotFoundError):
        yield Path(tempfile.gettempdir()) / f"farkle-arena-{os.geteuid()}"


def _own(folder: Path) -> Path:
    """Anyone can make a temporary folder of any name, and could so choose values and code that we use."""
    if folder.lstat().st_uid != os.geteuid():
        raise PermissionError(f"{folder} is another user's.")
    return folder


def _mapping(path: Path) -> Sliced[memoryview | None]:
    """The check reads the file rather than the map, which would make all of it this process's memory."""
    with path.open("rb") as file:
        size, checksum = os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES, 0
        for start in range(0, size, _BYTES_A_SLICE):
            checksum = zlib.crc32(file.read(min(_BYTES_A_SLICE, size - start)), checksum)
            yield
        if size <= 0 or file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            return None
        return memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ))
