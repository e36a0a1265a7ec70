"""All wording for people of rules, moves, positions, events and faults, for pages and commands alike.

The words for each rule option are in that option's entry in `wire/rule_options.py`.
"""

from farkle_arena.wire.text import counted, faces

from .moves import move_words
from .positions import position_words
from .prose import in_words, listed
from .rules import rules_name, rules_words

__all__ = [
    "counted", "faces", "in_words", "listed", "move_words", "position_words", "rules_name", "rules_words",
]  # fmt: skip
