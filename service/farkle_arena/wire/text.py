"""Counts and dice as text. The table of rule options needs them, so they are here and not in `words`."""

from collections.abc import Iterable

from farkle_arena.engine import SUN


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def faces(dice: Iterable[int]) -> str:
    return " ".join("sun" if face == SUN else str(face) for face in dice)
