"""Dice that anyone can derive again from a tournament's seed. See docs/internals/skill.md."""

import hashlib
import hmac

from farkle_arena.engine import SIDES, STANDARD, Dice, DiceSet

_DRAW_OF_BYTE = bytes(byte % SIDES + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(256 - 256 % SIDES, 256))  # Past the largest multiple that fits in a byte.


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


class GameDice:
    """Every random value of one game. Each kind has its own label, so none reveals another."""

    def __init__(self, seed: str, match: int, game: int) -> None:
        self.game = game
        self._key, self._prefix = seed.encode(), b"%d:%d:" % (match, game)

    def throw(self, number: int, dice: int, cubes: DiceSet = STANDARD, with_sun_die: bool = False) -> Dice:
        """The game's throw `number`, from 0. The sun die, if it is thrown, comes first."""
        draws, block = b"", 0
        while len(draws) < dice:
            draws += self._digest(b"dice:%d:%d" % (number, block)).translate(_DRAW_OF_BYTE, _BIASED_BYTES)
            block += 1
        return cubes.showing(draws[:dice], with_sun_die)

    def pick(self, decision: int, choices: int) -> int:
        """A uniform choice for the `random` house bot."""
        return int.from_bytes(self._digest(b"pick:%d" % decision)) % choices

    def game_id(self) -> str:
        return self._digest(b"id")[:12].hex()

    def _digest(self, label: bytes) -> bytes:
        return hmac.new(self._key, self._prefix + label, "sha256").digest()
