"""Amounts of memory, such as `200MB`. A kilobyte is 1,024 bytes, as in Redis's configuration."""

import re

_UNITS = {"TB": 2**40, "GB": 2**30, "MB": 2**20, "KB": 2**10}
_SIZE = re.compile(r"([0-9]{1,18}(?:\.[0-9]+)?)\s*(?:([KMGT])(?:I?B)?|B)?")


def read_size(text: str) -> int:
    """In bytes. Raises ValueError."""
    found = _SIZE.fullmatch(text.upper())
    size = int(float(found[1]) * _UNITS.get(f"{found[2]}B", 1)) if found else 0
    if not 0 < size < 2**63:
        raise ValueError(f"is a size above 0, such as 200MB or 1.5GB, not {text!r}")
    return size


def size_in_words(size: int) -> str:
    for unit, each in _UNITS.items():
        if size >= each:
            return f"{round(size / each, 1):g} {unit}"
    return f"{size} bytes"
