"""Replays and exports of a tournament's finished games."""

import threading
from collections.abc import Generator
from functools import cache, partial
from itertools import islice

from farkle_arena.game.game import RefereedGame
from farkle_arena.game.replays import MatchHeading, Replay, replay_of
from farkle_arena.solver.coach import Coach
from farkle_arena.solver.grading import grade
from farkle_arena.store import Store
from farkle_arena.store.core.errors import Unavailable
from farkle_arena.store.tournaments.coaches import coach_for_showing, takes_offers
from farkle_arena.store.tournaments.games import replayed_game, stored_game
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.system.long_reads import long_read
from farkle_arena.tournament.match import Match
from farkle_arena.wire import dump_json

from .sharing import shared

MOST_EXPORTS = 4  # At once in a process. Each may last for minutes, so they have a limit of their own.
_exports = threading.BoundedSemaphore(MOST_EXPORTS)

Lines = Generator[bytes, None, None]


def replay_json(store: Store, tournament: Tournament, match: Match, number: int) -> bytes:
    """A finished game's replay, cached for all readers."""

    def compute() -> bytes:
        game = stored_game(store, tournament, match.number, number)
        coach = coach_for_showing(store, tournament)
        return dump_json(graded_replay(tournament, match, number, game, coach))

    # Exactness is in the key, so that estimates are replaced once this machine has the exact solution.
    exact = takes_offers(tournament) and long_read(lambda: coach_for_showing(store, tournament)).exact
    what = ("replay", match.number, number, tournament.revision, exact)
    return shared(tournament.id, what, compute, size=len)


def export(store: Store, tournament: Tournament, first_match: int = 0, first_game: int = 0) -> Lines:
    """The replay of each finished game from this one on. It counts as running until it ends or is closed."""
    lines = _export_lines(store, tournament, first_match, first_game)
    next(lines)  # A refusal is raised now, before the reply's status has been sent.
    return lines


def _export_lines(store: Store, tournament: Tournament, first_match: int, first_game: int) -> Lines:
    # There is no solver table until there is a game.
    coach = cache(partial(coach_for_showing, store, tournament))

    def line(match: Match, number: int, choices: bytes) -> bytes:
        game = replayed_game(tournament, match.number, number, choices)
        return dump_json(graded_replay(tournament, match, number, game, coach())) + b"\n"

    if not _exports.acquire(blocking=False):
        raise Unavailable("busy", "Several exports are already running. Try again shortly.", retry_after=10)
    try:
        yield b""
        for match in store.results.each_match(tournament, first_match):
            first = first_game if match.number == first_match else 0
            for number, choices in islice(enumerate(store.results.games(tournament, match)), first, None):
                yield long_read(partial(line, match, number, choices))
    finally:
        _exports.release()


def graded_replay(
    tournament: Tournament, match: Match, number: int, game: RefereedGame, coach: Coach
) -> Replay:
    bots = [(tournament.entrants[entrant].id, tournament.entrants[entrant].name) for entrant in match.sides]
    match_id = tournament.match_id(match.number)
    heading = MatchHeading(tournament.id, match_id, match.number, bots, tournament.seed, tournament.ended)
    exact = coach.exact and game.seats == 2
    return replay_of(heading, number, game, grade(coach, game.steps, game.seats), exact)
