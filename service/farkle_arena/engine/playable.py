"""Refuses rules under which a turn need never end, no points can be banked, or the target is out of reach."""

from dataclasses import fields
from math import gcd, inf

from .dice import distinct_throws
from .errors import UnplayableRules
from .presets import COSMIC_WIMPOUT
from .rules import Rules
from .scoring import score
from .state import first_bank

_FREE_WITH_COSMIC_DICE = ("base", "target", "opening", "ending")


def check_playable(rules: Rules) -> None:
    if rules.dice_set == "cosmic":
        _check_cosmic(rules)
        return
    _check_places(rules)
    custom = tuple(combination.dice for combination in rules.scoring.custom)
    for option, sets in (
        ("instant_win", rules.instant_win),
        ("toxic", rules.toxic),
        ("scoring.custom", custom),
    ):
        if len(longest := max(sets, key=len, default=())) > rules.dice:
            raise UnplayableRules(f"{option} has {list(longest)}, which {rules.dice} dice cannot show")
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
    needed = first_bank(rules)
    if most < needed:
        raise UnplayableRules(
            f"a player could never bank: a turn reaches {most:.0f} points at most, "
            f"and the first bank needs {needed}; lower opening or min_bank"
        )
    if most < inf:
        _check_limited_turns(rules, int(most))
    if rules.finish == "exact":
        _check_exact_finish(rules)


def _check_places(rules: Rules) -> None:
    """Pits, the barrel and the dump truck lie on the way to the target. Beyond it they would mean nothing."""
    places = {"barrel": rules.barrel, "dump_truck": rules.dump_truck}
    beyond = [f"{option} at {place}" for option, place in places.items() if place and place >= rules.target]
    beyond += [f"pits up to {high}" for _, high in rules.pits[-1:] if high > rules.target]
    if beyond:
        raise UnplayableRules(
            f"the target of {rules.target} is too low for {' and '.join(beyond)}; "
            f"raise the target, or lower or turn off {'each of those' if len(beyond) > 1 else 'that option'}"
        )


def _check_limited_turns(rules: Rules, most: int) -> None:
    """Without hot dice, no turn banks more than `most`. That must be enough to get on from any score."""
    limit = f"these rules have no hot dice, so a turn reaches {most} points at most"
    for low, high in rules.pits:
        if high - low > most:
            raise UnplayableRules(f"a player could never leave the pit [{low}, {high}]: {limit}")
    if rules.barrel is not None and rules.target - rules.barrel > most:
        raise UnplayableRules(f"a player could never leave the barrel at {rules.barrel}: {limit}")
    if rules.dump_truck is not None:
        raise UnplayableRules(f"a player might have no way past dump_truck: {limit}")


def _check_cosmic(rules: Rules) -> None:
    fixed = [field.name for field in fields(Rules) if field.name not in _FREE_WITH_COSMIC_DICE]
    if changed := [name for name in fixed if getattr(rules, name) != getattr(COSMIC_WIMPOUT.rules, name)]:
        raise UnplayableRules(
            f"cosmic dice bring their own rules, and these differ in {', '.join(changed)}; "
            f"start from the base {COSMIC_WIMPOUT.rules.base}, and change only target, opening or ending"
        )


def _check_exact_finish(rules: Rules) -> None:
    """From every score that a player can come to, there must be a way to land on the target."""
    keeps = [
        (count, keep)
        for count in range(1, rules.dice + 1)
        for throw in distinct_throws(count)
        for keep in score(rules, throw).keeps
    ]
    step = gcd(*(keep.points for _, keep in keeps))
    streak_penalty = rules.farkle_streak.penalty if rules.farkle_streak else 0
    amounts = {
        "target": rules.target,
        "crosses.penalty": rules.crosses.penalty if rules.crosses else 0,
        "farkle_streak.penalty": 0 if streak_penalty == "last_bank" else streak_penalty,
        "full_farkle_penalty": rules.full_farkle_penalty,
        "barrel": rules.barrel or 0,
        "overtake_penalty": rules.overtake_penalty,
    }
    for option, points in amounts.items():
        if points % step:
            raise UnplayableRules(
                f"an exact finish could become impossible: every keep is a multiple of {step}, "
                f"so {option} must be one too, not {points}"
            )
    smallest = [(count, keep) for count, keep in keeps if keep.points == step]
    needs_large_banks = first_bank(rules) > step or rules.pits or rules.barrel or rules.dump_truck
    if not needs_large_banks and any(count == rules.dice and not keep.must_roll for count, keep in smallest):
        return  # A player can bank one step in each turn.
    # The counts of dice from which a turn can go on for ever, gaining one step with each throw.
    can_step = set(range(1, rules.dice + 1))
    for _ in range(rules.dice):
        can_step = {count for count, keep in smallest if keep.dice_left in can_step}
    if rules.dice not in can_step:
        raise UnplayableRules(
            f"an exact finish could become impossible: scores move in steps of {step}, and a player cannot "
            f"always gain just {step}; let a single die score that, or make every combination a multiple "
            "of the lowest single"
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
            for keep in score(rules, throw).keeps:
                points = reached[count] + keep.points
                if not keep.must_roll:
                    largest = max(largest, points)
                if keep.hot_dice:
                    hot_dice = True
                else:
                    reached[keep.dice_left] = max(reached.get(keep.dice_left, 0), points)
            if largest and hot_dice:
                return inf
    return largest
