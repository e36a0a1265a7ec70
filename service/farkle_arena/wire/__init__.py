"""The engine's values as JSON. The API, the bot protocol and the commands all read and write through here."""

from .actions import MoveJson, dump_move, moves_fragment, read_action
from .option_kinds import read_preset
from .rules import RulesJson, dump_rules, read_rules, rules_fragment, stored_rules
from .rules_file import read_rules_file
from .score import ScoreJson, checked_score, dump_score, score_json
from .state import StateJson, dump_state, read_state
from .times import read_time
from .values import BadValue, Json, dump_json, parse_json, read_dice

__all__ = [
    "BadValue", "Json", "MoveJson", "RulesJson", "ScoreJson", "StateJson",
    "checked_score", "dump_json", "dump_move", "dump_rules", "dump_score", "dump_state", "moves_fragment",
    "parse_json", "read_action", "read_dice", "read_preset", "read_rules", "read_rules_file", "read_state",
    "read_time", "rules_fragment", "score_json", "stored_rules",
]  # fmt: skip
