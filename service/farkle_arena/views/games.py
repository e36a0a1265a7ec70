"""A tournament's stored games, played again from their choices in slices."""

import threading
from collections.abc import Iterator

import orjson

from farkle_arena.engine import Step
from farkle_arena.lab.replays import MatchHeading, Replay, replay_of
from farkle_arena.solver.coach import Coach
from farkle_arena.solver.grading import grading
from farkle_arena.solver.slices import finish
from farkle_arena.store import Store
from farkle_arena.store.coaches import fetching_coach, takes_offers
from farkle_arena.store.errors import Unavailable
from farkle_arena.store.records import Tournament
from farkle_arena.system.pacing import give_way, in_pieces, let_go
from farkle_arena.tournament.dice import GameDice
from farkle_arena.tournament.game import Game
from farkle_arena.tournament.match import Match

from .sharing import shared

MOST_EXPORTS = 4  # At once in a process. Each may last for minutes, so they have a bound of their own.
_PIECE = 64  # Choices or steps.
_exports = threading.BoundedSemaphore(MOST_EXPORTS)


def stored_game(store: Store, tournament: Tournament, match: int, number: int) -> Game:
    """A match's finished game."""
    return _played(tournament, match, number, store.results.game(tournament, match, number))


def _played(tournament: Tournament, match: int, number: int, choices: bytes) -> Game:
    give_way()
    game = Game(tournament.rules, GameDice(tournament.seed, match, number), seats=tournament.players_per_game)
    for piece in in_pieces(choices, _PIECE):
        game.follow(bytes(piece))
    return game


def steps_of(game: Game) -> list[Step]:
    while not game.build_steps(_PIECE):
        give_way()
    return game.steps


def stored_step(store: Store, tournament: Tournament, match: int, number: int, index: int) -> Step:
    """One step of a finished game, which is played no further than it must be: every choice makes a step."""
    game = _played(tournament, match, number, store.results.game(tournament, match, number)[: index + 1])
    steps = steps_of(game)
    step = steps[index]
    let_go(steps)
    return step


def step_of_decision(store: Store, tournament: Tournament, match: int, number: int, decision: int) -> int:
    """The index of the step in which a finished game's decision was made. Forced moves are steps too."""
    game = _played(tournament, match, number, store.results.game(tournament, match, number)[:decision])
    steps = steps_of(game)
    index = len(steps)
    let_go(steps)
    return index


def coach_of(store: Store, tournament: Tournament) -> Coach:
    return finish(fetching_coach(store, tournament), give_way)


def replay_view(store: Store, tournament: Tournament, match: Match, number: int) -> Replay:
    game = stored_game(store, tournament, match.number, number)
    return graded_replay(tournament, match, number, game, coach_of(store, tournament))


def replay_json(store: Store, tournament: Tournament, match: Match, number: int) -> bytes:
    """A finished game's replay, shared by all who ask for it."""
    # One that was graded before this machine had the offers must not outlast their coming.
    exact = takes_offers(tournament) and coach_of(store, tournament).exact
    return shared(
        tournament.id,
        ("replay", match.number, number, tournament.ended, exact),
        lambda: b"".join(_json_pieces(replay_view(store, tournament, match, number))),
        size=len,
    )


def export(store: Store, tournament: Tournament) -> Iterator[bytes]:
    """Every finished game's replay, a line each. It counts as running until it ends or is closed."""
    lines = _exporting(store, tournament)
    next(lines)  # Any refusal comes now, while it can still be the reply.
    return lines


def _exporting(store: Store, tournament: Tournament) -> Iterator[bytes]:
    if not _exports.acquire(blocking=False):
        raise Unavailable("busy", "Several exports are already running. Try again shortly.", retry_after=10)
    try:
        yield b""
        coach = None
        for match in store.results.each_match(tournament):
            for number, choices in enumerate(store.results.games(tournament, match)):
                coach = coach or coach_of(store, tournament)  # The rules are solved once there is a game.
                game = _played(tournament, match.number, number, choices)
                yield from _json_pieces(graded_replay(tournament, match, number, game, coach), end=b"\n")
    finally:
        _exports.release()


def graded_replay(tournament: Tournament, match: Match, number: int, game: Game, coach: Coach) -> Replay:
    """This uses up the game's steps."""
    bots = [(tournament.entrants[entrant].id, tournament.entrants[entrant].name) for entrant in match.sides]
    match_id = tournament.match_id(match.number)
    heading = MatchHeading(tournament.id, match_id, match.number, bots, tournament.seed, tournament.ended)
    steps = steps_of(game)
    grade = finish(grading(coach, steps, game.seats), give_way)
    replay = replay_of(heading, number, game, grade, coach.exact and game.seats == 2, give_way)
    let_go(steps)
    let_go(grade.steps)
    return replay


def _json_pieces(replay: Replay, end: bytes = b"") -> Iterator[bytes]:
    """A replay's JSON, which for a long game is megabytes. This uses the replay up."""
    rest = orjson.dumps({name: value for name, value in replay.items() if name != "steps"})
    piece = rest.removesuffix(b"}") + b',"steps":['
    for index, steps in enumerate(in_pieces(replay["steps"], 4 * _PIECE)):
        if index:
            yield piece
            piece = b","
        piece += orjson.dumps(steps)[1:-1]
    let_go(replay["steps"])
    yield piece + b"]}" + end
