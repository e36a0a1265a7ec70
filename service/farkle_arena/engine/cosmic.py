"""What a throw of cosmic dice is worth. Every die that scores is kept; the sun is the only choice."""

from collections import Counter

from .dice import COSMIC_DICE, SUN, Dice
from .keeps import Combination, Keep, ScoredThrow, Special, Split, in_keep_order, in_split_order, points_of

FLASH_DICE = 3
_SINGLES = (5, 10)  # Each is worth its face.
_FIVE_ALIKE: dict[int, Special] = {6: "instant_win", 10: "supernova"}


def score_cosmic(dice: Dice, sun_die: int | None) -> ScoredThrow:
    """`dice` are sorted, and `sun_die` is the face on that die if it is among them."""
    shown = Counter(face for face in dice if face != SUN)
    if shown[dice[0]] == COSMIC_DICE:
        if special := _FIVE_ALIKE.get(dice[0]):
            return ScoredThrow(dice, (), False, special)
        splits: list[Split] = [(Combination("freight_train", dice, 100 * dice[0]),)]
    elif SUN not in dice:
        splits = [_split(shown)]
    elif pairs := [face for face, count in shown.items() if count == 2]:
        splits = [_split(shown + Counter([face])) for face in pairs]
    else:
        others = _split(shown)
        splits = [others, *((*others, Combination("sun", (face,), face)) for face in _SINGLES)]
    keeps = in_keep_order([_keep(dice, sun_die, split) for split in splits if split])
    return ScoredThrow(dice, keeps, bool(keeps) and all(keep.must_roll for keep in keeps))


def _split(shown: Counter[int]) -> Split:
    parts = []
    for face, count in shown.items():
        if count >= FLASH_DICE:
            parts.append(Combination("flash", (face,) * FLASH_DICE, 10 * face))
        if face in _SINGLES:
            parts += [Combination("single", (face,), face)] * (count % FLASH_DICE)
    return tuple(parts)


def _keep(dice: Dice, sun_die: int | None, split: Split) -> Keep:
    kept = tuple(sorted(face for part in split for face in part.dice))
    flash = next((part.dice[0] for part in split if part.name == "flash"), None)
    hot_dice = len(kept) == len(dice)
    if sun_die == SUN:
        left_over = not Counter(kept) - Counter(dice)  # A kept sun is written as a face that was not thrown.
    else:  # Of four alike, the sun die is the one that the flash leaves.
        left_over = sun_die is not None and kept.count(sun_die) < dice.count(sun_die)
    return Keep(
        dice=kept,
        points=points_of(split),
        dice_left=len(dice) - len(kept) or COSMIC_DICE,
        hot_dice=hot_dice,
        combinations=in_split_order(split),
        must_roll=hot_dice or flash is not None,
        flash=flash,
        sun_die_left=hot_dice or left_over,
    )
