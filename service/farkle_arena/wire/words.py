"""The former home of `farkle_arena.words`."""

from farkle_arena.words import counted, faces, in_words, listed, move_words, rules_name, rules_words

__all__ = ["counted", "faces", "in_words", "listed", "move_words", "rules_name", "rules_words"]
