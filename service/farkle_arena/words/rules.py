"""A set of rules in one line: its preset, and how it differs from the preset."""

from collections.abc import Iterator

from farkle_arena.engine import FACES, PRESETS, Rules, is_preset
from farkle_arena.wire.option_kinds import Option
from farkle_arena.wire.rule_options import RULES, SCORING


def rules_name(rules: Rules) -> str:
    return rules.base if is_preset(rules) else f"custom {rules.base}"


def rules_words(rules: Rules) -> str:
    """A preset's name, followed by each change to it, so that the reader can spot a mistyped option."""
    base = PRESETS[rules.base].rules
    changes: list[str] = []
    for option in (*RULES.by_name.values(), *SCORING.by_name.values()):
        if option.noun:
            changes += _scoring_changes(option, base, rules)
        elif option.clause and option.clause(rules) != option.clause(base):
            changes.append(option.clause(rules))
    return f"{rules.base}, but {'; '.join(changes)}" if changes else rules.base


def _scoring_changes(combination: Option, base: Rules, rules: Rules) -> Iterator[str]:
    noun = combination.noun
    old, new = getattr(base.scoring, combination.name), getattr(rules.scoring, combination.name)
    if new == old:
        return
    if isinstance(new, int) or len(set(new)) == 1:
        yield _scores(noun, new if isinstance(new, int) else new[0])
        return
    for face, before, points in zip(FACES, old, new, strict=True):
        if points != before:
            yield _scores(f"{noun} {face}" if combination.name == "single" else f"{noun} in {face}s", points)


def _scores(combination: str, points: int) -> str:
    return f"{combination} scores {points:,}" if points else f"{combination} is no combination"
