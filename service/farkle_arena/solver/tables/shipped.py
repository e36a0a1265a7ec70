"""Where a rule set's table comes from: the package for presets, and a solve for the rest."""

from functools import cache
from importlib.resources import files

from farkle_arena.engine import PRESETS, Rules

from .solving import TooLarge, solve, why_too_large
from .table import Table, without_base

__all__ = ["Table", "TooLarge", "needs_solving", "preset_like", "shipped_table", "solve"]

_PRESET_NAMES = {without_base(preset.rules): name for name, preset in PRESETS.items()}


def preset_like(rules: Rules) -> str | None:
    """The preset that these rules equal, whatever their `base`."""
    return _PRESET_NAMES.get(without_base(rules))


@cache
def shipped_table(preset: str) -> Table:
    return Table.from_bytes((files("farkle_arena.solver") / "presets" / f"{preset}.table").read_bytes())


def needs_solving(rules: Rules) -> bool:
    """Whether no table ships for these rules, and one can be solved within the limits."""
    return preset_like(rules) is None and why_too_large(rules) is None
