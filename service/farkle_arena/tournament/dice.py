"""Dice that anyone can derive again from a tournament's seed. See docs/internals/skill.md."""

import hashlib

from farkle_arena.engine import SIDES, STANDARD, Dice, DiceSet

from .keyed import Keyed

_DRAW_OF_BYTE = bytes(byte % SIDES + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(256 - 256 % SIDES, 256))  # Past the largest multiple that fits in a byte.


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


class GameDice:
    """Every random value of one game. Each kind has its own label, so none reveals another."""

    def __init__(self, seed: str, match: int, game: int) -> None:
        self.game = game
        self._keyed = Keyed(seed.encode(), b"%d:%d:" % (match, game))

    def throw(self, number: int, dice: int, cubes: DiceSet = STANDARD, with_sun_die: bool = False) -> Dice:
        """The game's throw `number`, from 0. The sun die, if it is thrown, comes first."""
        draws, block = self._keyed.digest(b"dice:%d:0" % number).translate(_DRAW_OF_BYTE, _BIASED_BYTES), 1
        while len(draws) < dice:
            more = self._keyed.digest(b"dice:%d:%d" % (number, block))
            draws, block = draws + more.translate(_DRAW_OF_BYTE, _BIASED_BYTES), block + 1
        # A standard die shows what was drawn.
        return tuple(draws[:dice]) if cubes is STANDARD else cubes.showing(draws[:dice], with_sun_die)

    def pick(self, decision: int, choices: int) -> int:
        """A uniform choice for the `random` house bot."""
        return int.from_bytes(self._keyed.digest(b"pick:%d" % decision)) % choices

    def game_id(self) -> str:
        return self._keyed.digest(b"id")[:12].hex()
