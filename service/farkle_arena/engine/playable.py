"""Refuses rules under which a turn need never end, or no points can ever be banked."""

from .errors import UnplayableRules
from .rules import Rules
from .scoring import distinct_throws, score


def check_playable(rules: Rules) -> None:
    if _never_farkles(rules):
        raise UnplayableRules(
            "a player could avoid a farkle for ever; score fewer singles or combinations, "
            "so that some throw is a farkle"
        )
    most = _largest_bank(rules)
    if most == 0:
        raise UnplayableRules(
            f"a player could never bank: with {rules.dice} dice nothing scores, "
            "or every throw that scores has to be thrown on"
        )
    needed = max(rules.opening, rules.min_bank)
    if most < needed:
        raise UnplayableRules(
            f"a player could never bank: a turn reaches {most:.0f} points at most, "
            f"and the first bank needs {needed}; lower opening or min_bank"
        )


def _never_farkles(rules: Rules) -> bool:
    """Whether a careful player gets from all the dice back to all the dice, whatever is thrown."""
    safe: set[int] = set()
    for count in range(1, rules.dice + 1):
        if all(
            any(keep.hot_dice or keep.dice_left in safe for keep in score(rules, throw).keeps)
            for throw in distinct_throws(count)
        ):
            safe.add(count)
    return rules.dice in safe


def _largest_bank(rules: Rules) -> float:
    """The most that one turn can bank: 0 if nothing, and without bound once hot dice are possible."""
    reached = {rules.dice: 0}
    largest, hot_dice = 0, False
    for count in range(rules.dice, 0, -1):
        if count not in reached:
            continue
        for throw in distinct_throws(count):
            scored = score(rules, throw)
            for keep in scored.keeps:
                points = reached[count] + keep.points
                if not scored.must_roll:
                    largest = max(largest, points)
                if keep.hot_dice:
                    hot_dice = True
                else:
                    reached[keep.dice_left] = max(reached.get(keep.dice_left, 0), points)
            if largest and hot_dice:
                return float("inf")
    return largest
