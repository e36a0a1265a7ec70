"""Cursors into long lists. A mangled one in an address counts as the list's start."""

import re
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from flask import request


class _Dated(Protocol):
    @property
    def created_at(self) -> float: ...


Item = TypeVar("Item", bound=_Dated)


def cursor(argument: str) -> float | None:
    given = request.args.get(argument, "")
    return float(given) if re.fullmatch(r"[0-9]{1,11}(\.[0-9]{1,9})?", given) else None


def split(found: Iterable[Item], size: int) -> tuple[Sequence[Item], float | None]:
    """A page, and the cursor of the next one. `found` has an item more than `size` if there is a next."""
    items = list(found)
    return items[:size], items[size - 1].created_at if len(items) > size else None
