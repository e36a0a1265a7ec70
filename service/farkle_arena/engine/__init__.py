"""The rules of Farkle as pure functions of immutable values: no I/O, clock or randomness."""

from .consistency import check_state
from .dice import COSMIC, DICE_SETS, FACES, SIDES, STANDARD, SUN, Dice, DiceSet, Throw, distinct_throws
from .errors import IllegalMove, ImpossibleState, ImpossibleThrow, UnplayableRules
from .events import Event
from .keeps import Keep, ScoredThrow
from .moves import find_move, legal_moves, matching_move, must_bank
from .penalties import score_after_penalty, score_after_undo
from .play import advance, after_lost_turn, after_move, lose_turn, play
from .playable import check_playable
from .presets import COSMIC_WIMPOUT, DEFAULT_RULES, PRESETS, is_preset
from .rules import (
    MAX_DICE,
    MAX_PLAYERS,
    MIN_DICE,
    MIN_PLAYERS,
    Crosses,
    CustomCombination,
    FarkleStreak,
    Pit,
    Rules,
    Scoring,
)
from .scoring import score
from .state import (
    Action,
    ActionType,
    Move,
    Offer,
    Phase,
    Player,
    State,
    Step,
    first_bank,
    is_last_turn,
    leader,
    least_bank,
    new_game,
    on_barrel,
    pit_at,
    room_left,
    seat_after,
    seats_in,
)
from .table import after_leave, join, leave, record

__all__ = [
    "COSMIC", "COSMIC_WIMPOUT", "DEFAULT_RULES", "DICE_SETS", "FACES", "MAX_DICE", "MAX_PLAYERS", "MIN_DICE",
    "MIN_PLAYERS", "PRESETS", "SIDES", "STANDARD", "SUN",
    "Action", "ActionType", "Crosses", "CustomCombination", "Dice", "DiceSet", "Event", "FarkleStreak",
    "IllegalMove", "ImpossibleState", "ImpossibleThrow", "Keep", "Move", "Offer", "Phase", "Pit", "Player",
    "Rules", "ScoredThrow", "Scoring", "State", "Step", "Throw", "UnplayableRules",
    "advance", "after_leave", "after_lost_turn", "after_move", "check_playable", "check_state",
    "distinct_throws", "find_move", "first_bank", "is_last_turn", "is_preset", "join", "leader",
    "least_bank", "leave", "legal_moves", "lose_turn", "matching_move", "must_bank", "new_game",
    "on_barrel", "pit_at", "play", "record", "room_left", "score", "score_after_penalty", "score_after_undo",
    "seat_after", "seats_in",
]  # fmt: skip
