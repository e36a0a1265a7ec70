"""Plays an exported game again from the seed and its recorded choices, and holds the record to that."""

from collections.abc import Mapping
from typing import Any

import orjson

from farkle_arena.engine import IllegalMove, find_move
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import FAULT_KINDS, RefereedGame
from farkle_arena.game.replays import result_facts, step_facts
from farkle_arena.wire import BadValue, Json, dump_json, read_action
from farkle_arena.wire.values import shown

from .exports import ExportedGame

_ABSENT_FROM_OLD_RECORDS = {"sun_die_left": False}  # Any other field that they lack reads as null.


class Mismatch(Exception):
    """Something that a record has wrong, and the index of its step if it is in one."""

    def __init__(self, problem: str, step: int | None = None) -> None:
        super().__init__(problem)
        self.step = step


def play_again(replay: ExportedGame, seed: str) -> RefereedGame:
    """The finished game, or a Mismatch at the first thing that the record has wrong."""
    record, dice = replay.record, GameDice(seed, replay.match_number, replay.game)
    game, steps = RefereedGame(replay.rules, dice, seats=len(replay.bots)), record.get("steps")
    if not isinstance(steps, list):
        raise Mismatch(f"steps must be a list, not {shown(steps)}")
    for index, step in enumerate(steps):
        if not isinstance(step, dict):
            raise Mismatch(f"a step must be an object, not {shown(step)}", index)
        if index == len(game.steps):
            _decide(game, step, index)
        _compare(step_facts(game.steps[index]), step, index)
    # Bots that are down forfeit where the game stands. If all are, that can follow a third fault.
    forfeited = record.get("forfeited")
    if isinstance(forfeited, list) and (game.outcome is None or game.outcome.ending == "forfeit"):
        game.forfeit(tuple(seat for seat in game.still_in if seat in forfeited))
    if len(steps) < len(game.steps) or game.outcome is None:
        raise Mismatch("the record stops here, but the game goes on", len(steps))
    result = result_facts(game)
    winner_id = None if result["winner"] is None else replay.bots[result["winner"]]
    _compare({**result, "winner_id": winner_id, "game_id": dice.game_id()}, record, None)
    return game


def _decide(game: RefereedGame, step: Json, index: int) -> None:
    if game.outcome:
        raise Mismatch("the game is over, but the record goes on", index)
    if step.get("fault") in FAULT_KINDS:
        game.fault(step["fault"])
        return
    if step.get("action") is None and step.get("player") in game.still_in and len(game.still_in) > 2:
        game.forfeit((int(step["player"]),))
        return
    try:
        game.choose(find_move(game.state, read_action(step.get("action"))))
    except BadValue as error:
        raise Mismatch(str(error), index) from None
    except IllegalMove as error:
        raise Mismatch(f"the action is not legal. {error}".removesuffix("."), index) from None


def _compare(facts: Mapping[str, object], record: Json, step: int | None) -> None:
    for field, fact in orjson.loads(dump_json(facts)).items():
        if field not in record:
            raise Mismatch(f"{field} is missing", step)
        if record[field] != fact and (difference := _difference(fact, record[field], field)):
            raise Mismatch(difference, step)


def _difference(fact: Any, recorded: Any, field: str) -> str | None:
    """Fields that only the record has make no difference."""
    if isinstance(fact, dict) and isinstance(recorded, dict):
        recorded = _ABSENT_FROM_OLD_RECORDS | recorded
        parts = [(item, recorded.get(key), f"{field}.{key}") for key, item in fact.items()]
    elif field == "events" and isinstance(recorded, list) and len(recorded) == len(fact):
        parts = [(event, recorded[index], f"{field}.{index}") for index, event in enumerate(fact)]
    elif fact == recorded:
        return None
    else:
        source = "the seed" if field in ("dice", "game_id") else "playing it again"
        return f"the file has {field} {_quoted(recorded)}, but {source} gives {_quoted(fact)}"
    return next(filter(None, (_difference(*part) for part in parts)), None)


def _quoted(value: Any) -> str:
    numbers = isinstance(value, list) and len(value) <= 12 and all(type(item) is int for item in value)
    return str(value) if numbers else shown(value)
