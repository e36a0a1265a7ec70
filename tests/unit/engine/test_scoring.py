"""Scoring against a brute-force scorer that shares nothing with the engine, not even the presets' numbers."""

import json
from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

import pytest

from farkle_arena.engine import score
from farkle_arena.wire import read_rules
from tests.support.positions import STANDARD_PRESETS

CASES = Path(__file__).parents[4] / "shared" / "cases"


def triple(face):
    return 1000 if face == 1 else 100 * face


BASIC = {"1": lambda face: {1: 100, 5: 50}.get(face, 0), "3": triple}
ADDING = BASIC | {str(size): lambda face, size=size: (size - 2) * triple(face) for size in (4, 5, 6)}
DOUBLING = BASIC | {str(size): lambda face, size=size: 2 ** (size - 3) * triple(face) for size in (4, 5, 6)}
FARKLE = BASIC | {"3": lambda face: 100 * face, "4": 1000, "5": 2000, "6": 3000, "222": 1500, "33": 2500}
FARKLE |= {"123456": 1500}
THOUSAND = {
    size: lambda face, times=times: times * (10 if face == 1 else face)
    for size, times in (("3", 10), ("4", 20), ("5", 100))
} | {"1": lambda face: {1: 10, 5: 5}.get(face, 0)}
# A key is how many there are of each face, the faces of a straight, or the dice of a custom combination.
SCORECARDS = {
    "farkle": FARKLE,
    "five-dice": BASIC,
    "basic": BASIC,
    "playmonster": FARKLE | {"42": 1500},
    "greed": BASIC,
    "zilch": DOUBLING | {"123456": 1500, "222": 1500, "42": 1500, "nothing": 500},
    "zonk": ADDING | {"123456": 1000, "222": 750},
    "squelch": BASIC | {"123456": 1500, "222": 750, "42": 750, "6": 750},
    "hot-dice": DOUBLING | {"123456": 2000},
    "dice-10000": DOUBLING | {"123456": 1500, "222": 750},
    "dice-5000": BASIC | {"123456": 1500},
    "dice-1000": THOUSAND,
    "thousand": THOUSAND | {"12345": 150, "23456": 250},
    "dix-mille": DOUBLING,
    "kingdom-come": DOUBLING | {"12345": 500, "23456": 750, "123456": 1500},
    "full-house": FARKLE | {"32": lambda face: 250 + 100 * face},
    "custom": FARKLE | {(4, 5, 6): 300, (3, 5): 150, (2, 2): 50, (1, 1, 1): 250, (1, 2, 3, 4): 450},
}
CUSTOM = [
    {"dice": dice, "points": points} for dice, points in SCORECARDS["custom"].items() if type(dice) is tuple
]
HOUSE_RULES = {
    "full-house": {"scoring": {"full_house": {str(face): 250 + 100 * face for face in range(1, 7)}}},
    "custom": {"scoring": {"custom": CUSTOM}},
}


@cache
def as_one_combination(name, group):
    card = SCORECARDS[name]
    if group in card:
        return card[group]
    counts = Counter(group).most_common()
    distinct = len(group) == len(counts) > 1
    worth = card.get("".join(map(str, group if distinct else (count for _, count in counts))), 0)
    if distinct and len(group) < 5:
        return 0
    return worth(counts[0][0]) if callable(worth) else worth


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [(items[0],), *rest]
        for index, group in enumerate(rest):
            yield [*rest[:index], (items[0], *group), *rest[index + 1 :]]


@cache
def distinct_partitions(kept):
    return {tuple(sorted(split)) for split in partitions(kept)}


@cache
def worth(name, kept):
    splits = ([as_one_combination(name, group) for group in split] for split in distinct_partitions(kept))
    return max((sum(points) for points in splits if all(points)), default=0)


def brute_force_keeps(name, throw):
    subsets = {kept for size in range(1, len(throw) + 1) for kept in combinations(throw, size)}
    keeps = {kept: worth(name, kept) for kept in subsets if worth(name, kept)}
    if not keeps and len(throw) == 6 and "nothing" in SCORECARDS[name]:
        return {throw: SCORECARDS[name]["nothing"]}
    return keeps


@pytest.mark.parametrize("name", [*STANDARD_PRESETS, *HOUSE_RULES])
def test_every_throw_agrees_with_brute_force(name):
    rules = read_rules(HOUSE_RULES.get(name, {"base": name, "keep": "any"}))
    for count in range(1, rules.dice + 1):
        for throw in combinations_with_replacement(range(1, 7), count):
            keeps = score(rules, throw).keeps
            expected = sorted(brute_force_keeps(name, throw).items(), key=lambda k: (-k[1], len(k[0]), k[0]))
            assert [(keep.dice, keep.points) for keep in keeps] == expected, throw
            for keep in keeps:
                assert sum(part.points for part in keep.combinations) == keep.points
                assert tuple(sorted(die for part in keep.combinations for die in part.dice)) == keep.dice
                assert keep.dice_left == (count - len(keep.dice) or rules.dice)
        for throw in product(range(1, 7), repeat=count):
            assert score(rules, throw) == score(rules, tuple(sorted(throw)))


@pytest.mark.parametrize(
    ("preset", "count", "farkles"),
    [*(("farkle", 6 - less, n) for less, n in enumerate((1080, 600, 204, 60, 16, 4))), ("basic", 6, 1440)],
)
def test_farkles_among_all_throws(preset, count, farkles):
    throws = product(range(1, 7), repeat=count)
    assert sum(not score(read_rules(preset), throw).keeps for throw in throws) == farkles


@pytest.mark.skipif(
    not CASES.is_dir(), reason="the cases from public test suites are not beside the checkout"
)
def test_cases_from_public_test_suites():
    suites = [json.loads(path.read_text()) for path in CASES.glob("*.json")]
    assert suites
    for suite in suites:
        for case in suite["cases"]:
            keeps = score(read_rules(suite["rules"]), tuple(case["dice"])).keeps
            assert (keeps[0].points if keeps else 0) == case["score"], (suite["source"], case)
