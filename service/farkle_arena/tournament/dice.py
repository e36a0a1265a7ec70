"""Dice that anyone can derive again from a tournament's seed. docs/promises.md has the method."""

import hashlib
import hmac

from farkle_arena.engine import Dice

_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(252, 256))  # 252 is the largest multiple of 6 that fits in a byte.


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


class GameDice:
    """Every random value of one game. Each kind has its own label, so none reveals another."""

    def __init__(self, seed: str, match: int, game: int) -> None:
        self._keyed = hmac.new(seed.encode(), f"{match}:{game}:".encode(), "sha256")

    def _digest(self, label: bytes) -> bytes:
        keyed = self._keyed.copy()
        keyed.update(label)
        return keyed.digest()

    def throw(self, number: int, dice: int) -> Dice:
        """The game's throw `number`, from 0."""
        faces, block = b"", 0
        while len(faces) < dice:
            faces += self._digest(b"dice:%d:%d" % (number, block)).translate(_FACE_OF_BYTE, _BIASED_BYTES)
            block += 1
        return tuple(faces[:dice])

    def pick(self, decision: int, choices: int) -> int:
        """A uniform choice for the `random` house bot."""
        return int.from_bytes(self._digest(b"pick:%d" % decision)) % choices

    def game_id(self) -> str:
        return self._digest(b"id")[:12].hex()
