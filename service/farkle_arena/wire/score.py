"""A throw's score as JSON."""

from collections import Counter
from functools import lru_cache

import orjson

from farkle_arena.engine import Dice, Rules, Score, score

from .values import Json


def dump_score(scored: Score) -> Json:
    best = scored.keeps[0] if scored.keeps else None
    return {
        "score": best.points if best else 0,
        "farkle": best is None,
        "hot_dice": any(keep.hot_dice for keep in scored.keeps),
        "unused": sorted((Counter(scored.dice) - Counter(best.dice if best else ())).elements()),
        "combinations": [combination._asdict() for combination in best.combinations] if best else [],
        "options": [
            {"keep": keep.dice, "points": keep.points, "dice_left": keep.dice_left, "hot_dice": keep.hot_dice}
            for keep in scored.keeps
        ],
    }


@lru_cache(maxsize=16_384)
def _sorted_score_json(rules: Rules, dice: Dice) -> bytes:
    return orjson.dumps(dump_score(score(rules, dice)))


def score_json(rules: Rules, dice: Dice) -> bytes:
    """`dump_score`, serialised once for each distinct throw."""
    return _sorted_score_json(rules, tuple(sorted(dice)))
