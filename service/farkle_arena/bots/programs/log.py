"""What a program prints besides its answers."""

import re
from collections.abc import Callable

_BYTES_KEPT = 8192
_LONGEST_QUOTE = 300
_ERROR_LINE = re.compile(r"^\S*(Error|Exception)\b|\S: error\b")


class ProgramLog:
    """Only its end is kept, so a program that floods its output costs no memory."""

    def __init__(self, echo: Callable[[bytes], None] | None = None) -> None:
        self._echo, self._end = echo, b""
        self.size = 0  # All the bytes ever written.

    def write(self, data: bytes) -> None:
        self._end = (self._end + data)[-_BYTES_KEPT:]
        self.size += len(data)
        if self._echo:
            self._echo(data)

    def text(self, since: int = 0) -> str:
        """What is kept of all that was written since `size` was `since`."""
        return self._end[max(len(self._end) - (self.size - since), 0) :].decode(errors="replace")

    def error_line(self, since: int) -> str:
        """The line that is likeliest to say why the program ended."""
        lines = self.text(since).strip().splitlines() or [""]
        return next(filter(_ERROR_LINE.search, lines), lines[-1]).strip()[:_LONGEST_QUOTE]
