"""Whether a tournament's terms fit together, when it is created and when it is changed."""

import time
from typing import Protocol

from farkle_arena.settings import Settings
from farkle_arena.tournament.formats import most_rounds
from farkle_arena.wire import BadValue
from farkle_arena.words import in_words


class TournamentTerms(Protocol):
    """What a request for a tournament and a tournament both have."""

    @property
    def format(self) -> str: ...
    @property
    def rounds(self) -> int | None: ...
    @property
    def players_per_game(self) -> int: ...
    @property
    def entry(self) -> str: ...
    @property
    def entry_code(self) -> str | None: ...


def check_rotations(games: int, seats: int) -> None:
    if games % seats:
        why = "even, so that both bots throw first"
        if seats > 2:
            why = f"a multiple of players_per_game, {seats}, so that each bot has each seat"
        raise BadValue("games_per_match", f"must be {why} equally often; try {games + -games % seats}")


def check_fit(settings: Settings, terms: TournamentTerms, bots: int) -> None:
    kind, closed, seats = terms.format, terms.entry == "closed", terms.players_per_game
    if seats > 2 and kind != "round_robin":
        problem = f'can be more than 2 only when format is "round_robin": a {kind} pairs bots off'
        raise BadValue("players_per_game", problem)
    if seats > (most := settings.max_entrants):
        raise BadValue("players_per_game", f"can be {most} at most: a tournament here may have no more bots")
    if closed and bots < seats:
        raise BadValue("bots", f'needs {in_words(seats)} bots or more, unless entry is "open"')
    if closed and terms.entry_code:
        raise BadValue("entry_code", 'is for a tournament whose entry is "open"')
    if terms.rounds and kind != "swiss":
        raise BadValue("rounds", 'is for the format "swiss"')
    if closed and (terms.rounds or 0) > most_rounds(bots):
        raise BadValue("rounds", f"can be {most_rounds(bots)} at most, or {bots} bots would meet twice")


def check_start(starts_at: float | None, seats: int, bots: int) -> None:
    if starts_at is not None and starts_at <= time.time() and bots < seats:
        problem = f"has passed, so nobody could enter, and it takes {in_words(seats)} bots to start"
        raise BadValue("starts_at", f"{problem}; check its date and zone")
