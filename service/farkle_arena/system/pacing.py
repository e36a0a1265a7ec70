"""These helpers no longer pause, since long work goes through `long_read`. Delete each with its last use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


def give_way(_progress: object = None) -> None:
    pass


def paced(items: Iterable[Item]) -> Iterator[Item]:
    return iter(items)


def in_pieces(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    for first in range(0, len(items), size):
        yield items[first : first + size]


def let_go(items: list[Any]) -> None:
    pass
