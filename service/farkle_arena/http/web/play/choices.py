"""What each selection of the dice on the table would do, or why it does nothing. The engine is asked."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from farkle_arena.engine import Dice, Move, Rules, State, after_move, legal_moves
from farkle_arena.http.web.words import marked
from farkle_arena.solver.coach import coach_for
from farkle_arena.wire import MoveJson, dump_move
from farkle_arena.words.moves import refusal_words, selection_words


class Button(NamedTuple):
    move: MoveJson
    risk: float  # The chance of a farkle, after any void throws have been made again.
    refusal: str | None = None  # Why it is not legal.
    score: int | None = None  # What a bank leaves the player, after any barrel or dump truck.


class PlayableSelection(NamedTuple):
    """A selection that may be played. One with the sun may stand for several."""

    picked: Dice  # Sorted, as the dice show.
    places: tuple[int, ...]  # One set of dice that makes it, by their places in the roll.
    options: list[Button]
    sun_as: int | None = None


class Choices(NamedTuple):
    # In keep order. Where there is nothing to keep, the one selection is of no dice.
    legal: list[PlayableSelection]
    refusals: dict[Dice, str]
    given: PlayableSelection | None  # The one to select for the player, who has no other or little else.


def choices_in(state: State) -> Choices:
    moves = legal_moves(state)
    risks = coach_for(state.rules).farkle_chances(state, moves)
    options = {
        move.action: Button(
            dump_move(move), risk / _chance_not_void(state.rules, move), score=_score_after(state, move)
        )
        for move, risk in zip(moves, risks, strict=True)
    }
    if state.phase != "keep" or state.flash:
        return Choices([PlayableSelection((), (), list(options.values()))], {}, None)
    legal = []
    for keep, move in {move.keep: move for move in sorted(moves, key=lambda move: -move.points)}.items():
        both = (move._replace(type="roll"), move._replace(type="bank"))
        pair = [
            options.get(one.action) or Button(dump_move(one), 0, refusal_words(state, one)) for one in both
        ]
        places = tuple(place for place, die in enumerate(marked(state.roll, keep, state.sun_die)) if die[1])
        picked = tuple(sorted(state.roll[place] for place in places))
        legal.append(
            PlayableSelection(picked, places, pair, next(iter(Counter(keep) - Counter(picked)), None))
        )
    allowed = [choice.picked for choice in legal]
    refusals = {
        picked: selection_words(state, picked, allowed)
        for picked in _selections(state)
        if picked not in allowed
    }
    given = legal[0] if len(legal) == 1 or state.rules.dice_set == "cosmic" else None
    return Choices(legal, refusals, given)


def _score_after(state: State, move: Move) -> int | None:
    return after_move(state, move).players[state.current].score if move.type == "bank" else None


def _chance_not_void(rules: Rules, move: Move) -> float:
    """The chance that a move's throw counts. After a flash, a throw that shows the flash's face does not."""
    if not move.flash:
        return 1
    throws = rules.cubes.throws(move.throws, move.sun_die_left)
    clearing = sum(throw.ways for throw in throws if move.flash not in throw.dice)
    return clearing / sum(throw.ways for throw in throws)


def _selections(state: State) -> Iterator[Dice]:
    for size in range(1, len(state.roll) + 1):
        yield from dict.fromkeys(combinations(sorted(state.roll), size))
