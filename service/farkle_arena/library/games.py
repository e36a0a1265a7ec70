"""Scoring, refereeing and advice. Only `advise` loads the solver."""

from collections.abc import Iterable
from typing import Any, get_args

import orjson

from farkle_arena import engine
from farkle_arena.engine import MAX_PLAYERS, MIN_PLAYERS, Event, ImpossibleThrow, State, legal_moves
from farkle_arena.game import referee
from farkle_arena.wire import (
    BadValue,
    Json,
    checked_score,
    dump_json,
    dump_state,
    moves_fragment,
    parse_json,
    read_action,
    read_dice,
    read_state,
)
from farkle_arena.wire.python import RulesLike, plain, rules_of
from farkle_arena.wire.state import MAX_PLAYER_NAME
from farkle_arena.wire.values import read_face, read_int, read_list, read_name, read_word

from .loading import load_solver
from .results import Result, result

DiceLike = Iterable[int] | str
GameLike = Json | State  # A `Game`, a bot's request, or a state alone.


class Score(Result):
    """A throw's best keep, as `POST /v1/score` gives it. `points` is its `score`."""

    points: int
    farkle: bool
    hot_dice: bool
    options: list[Result]


class Game(Result):
    """A position, as `POST /v1/games/advance` gives it."""

    state: Result
    legal_actions: list[Result]
    events: list[Result]


class Advice(Result):
    """Every legal action with its `value`, best first, as `POST /v1/advice` gives them."""

    objective: str
    exact: bool
    actions: list[Result]


def score(dice: DiceLike, rules: RulesLike = None, sun_die: int | None = None) -> Score:
    """What a throw is worth.

    >>> score([1, 5, 5], rules="five-dice").points
    200
    >>> [option.keep for option in score("1 5 3").options]
    [[1, 5], [1], [5]]
    >>> score([1, 7])
    Traceback (most recent call last):
    farkle_arena.wire.values.BadValue: dice: must be a whole number from 1 to 6, not 7
    """
    read = rules_of(rules)
    try:
        scored = checked_score(read, read_dice(plain(dice, "dice"), "dice", cubes=read.cubes), _face(sun_die))
    except ImpossibleThrow as error:
        raise BadValue(error.field, error.problem) from None
    return result(Score, {"points": scored["score"], **scored})


def new_game(players: Iterable[str], rules: RulesLike = None, first: int = 0) -> Game:
    """A game between players of these names. `first` is the seat that begins.

    >>> new_game(["Ann", "Bob"]).state.players[1].name
    'Bob'
    >>> new_game(["Ann"])
    Traceback (most recent call last):
    farkle_arena.wire.values.BadValue: players: must be a list of 2 to 20, not a list of 1
    """
    given = read_list(plain(players, "players"), "players", MIN_PLAYERS, MAX_PLAYERS)
    names = [read_name(name, f"players.{seat}", MAX_PLAYER_NAME) for seat, name in enumerate(given)]
    seat = read_int(plain(first, "first"), "first", 0, len(names) - 1)
    return _game(engine.new_game(rules_of(rules), names, seat), [])


def advance(
    game: GameLike, action: Json | str, dice: DiceLike | None = None, sun_die: int | None = None
) -> Game:
    """The game after an action. `dice` is what its throw showed; without it, they are thrown here.

    The action is one of `legal_actions`, a dict with its `type` and `keep`, or a type alone.

    >>> game = advance(new_game(["Ann", "Bob"]), "roll", dice=[5, 2, 1, 3, 3, 6])
    >>> game = advance(game, {"type": "roll", "keep": (5, 1)}, dice=[2, 3, 4, 6])
    >>> [event.type for event in game.events], game.state.current
    (['kept', 'rolled', 'farkled'], 1)
    >>> advance(game, "bank")
    Traceback (most recent call last):
    farkle_arena.engine.errors.IllegalMove: In phase start the action is roll, not bank.
    """
    state = _state(game)
    asked = read_action({"type": action} if isinstance(action, str) else plain(action, "action"))
    thrown = None if dice is None else read_dice(plain(dice, "dice"), "dice", cubes=state.rules.cubes)
    try:
        return _game(*referee.play_action(state, asked, thrown, _face(sun_die)))
    except ImpossibleThrow as error:
        raise BadValue(error.field, error.problem) from None


def advise(game: GameLike, objective: str | None = None, hand: Json | None = None) -> Advice:
    """The value of each legal action: `win_probability`, or under house rules `expected_points`.

    With a `hand`, at the start of a turn, it values banking its `points` and throwing its `dice_left`.

    >>> advice = advise({"players": [{"score": 600}, {"score": 0}], "turn": {"roll": [1, 5, 2, 3, 3, 6]}})
    >>> advice.actions[0].type, advice.actions[0].keep, advice.exact
    ('roll', [1], True)
    >>> advise(new_game(["Ann", "Bob"]), hand={"points": 600, "dice_left": 2}).actions[0].type
    'bank'
    """
    load_solver()
    from farkle_arena.lab.advice import advice_json, read_hand
    from farkle_arena.solver.coach import Objective, built_coach

    wanted = None if objective is None else read_word(objective, "objective", get_args(Objective))
    held = None if hand is None else read_hand(plain(hand, "hand"), "hand")
    advice = advice_json(_state(game), wanted, held, lambda rules, seats: built_coach(rules, seats=seats))
    return result(Advice, advice)


def to_json(game: GameLike) -> Json:
    """A game's whole state as plain dicts and lists: all that need be stored, and what the API takes.

    >>> to_json(new_game(["Ann", "Bob"], rules={"target": 5000}))["rules"]["target"]
    5000
    """
    state: Json = orjson.loads(dump_json(dump_state(_state(game))))
    return state


def from_json(stored: Json | str | bytes) -> Game:
    """The game that a state describes, parsed or as text. All but the players' scores may be left out.

    >>> import json
    >>> game = new_game(["Ann", "Bob"])
    >>> from_json(json.dumps(to_json(game))) == game
    True
    """
    if not isinstance(stored, str | bytes):
        return _game(_state(stored), [])
    try:
        parsed = parse_json(stored.encode(errors="replace") if isinstance(stored, str) else stored)
    except orjson.JSONDecodeError as error:
        raise BadValue("state", f"is not JSON: {error}") from None
    return _game(_state(parsed), [])


def _face(sun_die: Any) -> int | None:
    return None if sun_die is None else read_face(plain(sun_die, "sun_die"), "sun_die")


def _state(game: GameLike) -> State:
    if isinstance(game, State):
        return game
    return read_state(plain(game["state"] if isinstance(game, dict) and "state" in game else game, "state"))


def _game(state: State, events: list[Event]) -> Game:
    moves = moves_fragment(legal_moves(state))
    return result(Game, {"state": dump_state(state), "legal_actions": moves, "events": events})
