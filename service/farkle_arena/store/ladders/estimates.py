"""How much of Redis's memory an organiser's ladder takes, by estimate, once its bots have settled."""

from farkle_arena.engine import is_preset
from farkle_arena.store.tournaments.estimates import USUAL_TABLE

from .records import Ladder

_LADDER = 400_000  # Mostly the house bots' latest matches.
_ENTRY = 150_000  # With its latest matches, and a few earlier versions.


def ladder_bytes(ladder: Ladder, entries: int) -> int:
    table = 0 if is_preset(ladder.rules) else USUAL_TABLE
    return _LADDER + table + ladder.roster_bytes + entries * _ENTRY
