"""A table of two-player win probabilities, and its stored form."""

import struct
import zlib
from dataclasses import dataclass, replace

import numpy as np
import orjson

from farkle_arena.engine import Rules
from farkle_arena.solver.lanes import Floats
from farkle_arena.solver.slices import Sliced, finish
from farkle_arena.wire import dump_json, dump_rules, stored_rules

FORMAT_VERSION = 1
_MAGIC = b"farkle-table"
_PREFIX = struct.Struct(f"<{len(_MAGIC)}sH")
_STORED = np.dtype("<f4")
_BYTES_A_SLICE = 32_768


def without_base(rules: Rules) -> Rules:
    """The rules without their `base`, so that rules that play alike are equal."""
    return replace(rules, base="farkle")


def layers(rules: Rules) -> int:
    """How many squares of chances a table has."""
    return 2 if rules.ending == "equal_turns" else 1


def as_stored(values: Floats) -> Floats:
    """Rounded as `to_bytes` rounds, so that a table grades alike before and after it is stored."""
    return values.astype(_STORED).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Table:
    """`wins[mover, other]` is the mover's chance at the start of a turn with no offer.

    Index 0 is a player off the board, and index 1 + k one on it with k * `spacing` points.
    With equal turns that is for a mover who is the earlier in a round, and as many rows follow for the later.
    """

    rules: Rules
    spacing: float
    wins: Floats
    reach: Floats  # See `reach_chances`.
    exact: bool

    def to_bytes(self) -> bytes:
        return finish(self.packing())

    def packing(self) -> Sliced[bytes]:
        """`to_bytes`, in slices."""
        header = {
            "rules": dump_rules(self.rules),
            "spacing": self.spacing,
            "exact": self.exact,
            "size": self.wins.shape[1],
        }
        numbers = np.concatenate([self.wins.ravel(), self.reach.ravel()]).astype(_STORED)
        # Neighbours share their high bytes, which compress well once they lie together.
        planes = numbers.view(np.uint8).reshape(-1, _STORED.itemsize).T.tobytes()
        packer = zlib.compressobj()
        pieces = [_PREFIX.pack(_MAGIC, FORMAT_VERSION), packer.compress(dump_json(header) + b"\n")]
        for start in range(0, len(planes), _BYTES_A_SLICE):
            yield
            pieces.append(packer.compress(planes[start : start + _BYTES_A_SLICE]))
        return b"".join([*pieces, packer.flush()])

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Table":
        """Raises ValueError for anything but a whole table of this format's version."""
        if len(stored) < _PREFIX.size or not stored.startswith(_MAGIC):
            raise ValueError("This is not a table written by farkle solve.")
        version = _PREFIX.unpack_from(stored)[1]
        if version != FORMAT_VERSION:
            raise ValueError(f"The table has format {version}, not {FORMAT_VERSION}. Solve its rules again.")
        try:
            text, _, planes = zlib.decompress(stored[_PREFIX.size :]).partition(b"\n")
        except zlib.error:
            raise ValueError("The table is damaged. Solve its rules again.") from None
        header = orjson.loads(text)
        rules, size = stored_rules(header["rules"]), header["size"]
        by_number = np.frombuffer(planes, np.uint8).reshape(_STORED.itemsize, -1).T
        numbers = by_number.copy().view(_STORED).ravel().astype(np.float64)
        wins, reach = np.split(numbers, [layers(rules) * size * size])
        return cls(
            rules,
            header["spacing"],
            wins.reshape(-1, size),
            reach.reshape(-1, rules.dice + 1),
            header["exact"],
        )
