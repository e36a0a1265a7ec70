"""What a throw is worth, and every way to keep from it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, permutations

from .cosmic import score_cosmic
from .dice import FACES, SUN, Dice
from .errors import IllegalMove
from .keeps import Combination, Keep, ScoredThrow, Split, in_keep_order, in_split_order, points_of
from .rules import MAX_DICE, Rules, Scoring


def _combinations(scoring: Scoring) -> Iterator[tuple[str, Dice, int]]:
    for face in FACES:
        yield "single", (face,), scoring.single[face - 1]
        yield "three_of_a_kind", (face,) * 3, scoring.three_of_a_kind[face - 1]
        yield "four_of_a_kind", (face,) * 4, scoring.four_of_a_kind[face - 1]
        yield "five_of_a_kind", (face,) * 5, scoring.five_of_a_kind[face - 1]
        yield "six_of_a_kind", (face,) * 6, scoring.six_of_a_kind[face - 1]
    for faces in combinations(FACES, 3):
        yield "three_pairs", faces * 2, scoring.three_pairs
    for two_faces in combinations(FACES, 2):
        yield "two_triplets", two_faces * 3, scoring.two_triplets
    for face, pair in permutations(FACES, 2):
        yield "four_and_pair", (face,) * 4 + (pair,) * 2, scoring.four_and_pair
        yield "full_house", (face,) * 3 + (pair,) * 2, scoring.full_house[face - 1]
    yield "straight", FACES, scoring.straight
    yield "low_straight", FACES[:5], scoring.low_straight
    yield "high_straight", FACES[1:], scoring.high_straight
    for custom in scoring.custom:
        yield "custom", custom.dice, custom.points


@lru_cache(maxsize=64)
def _best_splits(scoring: Scoring) -> dict[Dice, Split]:
    """The best split of every set of dice that has one: most points, then fewest combinations."""
    pieces = [
        Combination(name, tuple(sorted(dice)), points)
        for name, dice, points in _combinations(scoring)
        if points
    ]
    best: dict[Dice, Split] = {(): ()}
    for size in range(MAX_DICE):
        fitting = [piece for piece in pieces if size + len(piece.dice) <= MAX_DICE]
        for dice, split in [item for item in best.items() if len(item[0]) == size]:
            for piece in fitting:
                more, longer = tuple(sorted(dice + piece.dice)), (*split, piece)
                known = best.get(more, ())
                if (points_of(longer), -len(longer)) > (points_of(known), -len(known)):
                    best[more] = in_split_order(longer)
    return best


def set_must_roll(rules: Rules, kept: Dice) -> bool:
    """Whether `after_set` forbids a bank of these dice."""
    return rules.after_set == "must_roll" and any(kept.count(face) >= 3 for face in kept)


def _score_standard(rules: Rules, dice: Dice) -> ScoredThrow:
    best = _best_splits(rules.scoring)
    parts = {part for size in range(1, len(dice) + 1) for part in combinations(dice, size)}
    if not parts.isdisjoint(rules.instant_win):
        return ScoredThrow(dice, (), False, "instant_win")
    if not parts.isdisjoint(rules.toxic):
        return ScoredThrow(dice, (), False)
    splits = {part: best[part] for part in parts if part in best}
    if not splits and rules.scoring.no_score and len(dice) == rules.dice:
        splits[dice] = (Combination("no_score", dice, rules.scoring.no_score),)
    all_must_roll = rules.hot_dice == "must_roll" and dice in splits
    found = []
    for kept, split in splits.items():
        dice_left, must_roll = (
            len(dice) - len(kept) or rules.dice,
            all_must_roll or set_must_roll(rules, kept),
        )
        found.append(Keep(kept, points_of(split), dice_left, kept == dice, split, must_roll))
    keeps = in_keep_order(found)
    if keeps and rules.keep == "best":
        keeps = (max(keeps, key=lambda keep: (keep.points, len(keep.dice))),)
    return ScoredThrow(dice, keeps, bool(keeps) and all(keep.must_roll for keep in keeps))


@lru_cache(maxsize=16_384)
def _score_sorted(rules: Rules, dice: Dice, sun_die: int | None) -> ScoredThrow:
    if rules.dice_set == "cosmic":
        return score_cosmic(dice, SUN if SUN in dice else sun_die)
    return _score_standard(rules, dice)


def score(rules: Rules, dice: Dice, sun_die: int | None = None) -> ScoredThrow:
    """Score a throw given in any order. `sun_die` is the face on that die, and changes no points."""
    if not 0 < len(dice) <= rules.dice:
        raise IllegalMove(
            "wrong_dice_count", f"A throw under these rules has 1 to {rules.dice} dice, not {len(dice)}."
        )
    return _score_sorted(rules, tuple(sorted(dice)), sun_die)
