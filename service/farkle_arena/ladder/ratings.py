"""A version's Bradley-Terry rating, from its luck-adjusted results against the house bots.

Anyone can enter bots that play well, except that they lose to one friend. No test can tell that from a true
weakness, so what another entry gives away is never evidence. The house bots cannot be bribed. A rating thus
depends on no other entry, and is a fit of one number.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import hypot, log10

from farkle_arena.rating.skill import Moments, estimate_skill, pooled

from .records import ANCHOR, ANCHOR_RATING, House, Rating, Sample

LOWEST, HIGHEST = 0.0, 3000.0  # Losing or winning every game would otherwise be infinite.
FAR_WEAKER = 300.0  # Elo. Nearly every good bot beats such an opponent, so the score cannot tell them apart.
# Under every other preset, `solver` plays perfectly.
ESTIMATED_PRESETS = ("zilch", "dice-10000", "thousand", "dix-mille")
_PRECISION = 0.01


def chance(rating: float, opponent: float) -> float:
    """How often one rating beats another."""
    return float(1 / (1 + 10 ** ((opponent - rating) / 400)))


def rating_for(score: float, opponent: float) -> float:
    """The rating that beats this one so often, held to the scale."""
    if not 0 < score < 1:
        return LOWEST if score <= 0 else HIGHEST
    return min(max(opponent + 400 * log10(score / (1 - score)), LOWEST), HIGHEST)


def house_ratings(house: House) -> dict[str, Rating]:
    """Of the house bots that have one."""
    return {bot: version.rating for bot, version in house.items() if version.rating}


def capped(rating: Rating, preset: str) -> Rating:
    """Nothing is stronger than perfect play, so a figure above a perfect `solver`'s is noise."""
    if preset in ESTIMATED_PRESETS:
        return rating
    value, low, high = (min(figure, ANCHOR_RATING) for figure in (rating.value, *rating.interval))
    return Rating(value, (low, high), rating.games)


def rate(samples: Sequence[Sample], house: House) -> Rating | None:
    """The fit to these samples, except that games against a far weaker opponent cannot raise it."""
    known = house_ratings(house)
    samples = [sample for sample in samples if sample.opponent in known]
    if (rating := _fit(samples, known)) is None:
        return None
    weakest = min((sample.opponent for sample in samples), key=lambda bot: known[bot].value)
    limit = known[weakest].value + FAR_WEAKER
    if weakest == ANCHOR or rating.value <= limit:
        return rating
    if without := rate([sample for sample in samples if sample.opponent != weakest], house):
        return min(rating, without, key=lambda one: one.value)
    # The interval is left open above, so the bot's next opponent is `solver`.
    return Rating(limit, (min(rating.interval[0], limit), HIGHEST), rating.games)


def _fit(samples: Sequence[Sample], known: Mapping[str, Rating]) -> Rating | None:
    """The rating at which the expected score is the one made, and likewise for the ends of its interval.

    The interval is then widened by those of the opponents, as if they all erred the same way.
    """
    strata = by_opponent(samples)
    if (estimate := estimate_skill(list(strata.values()))) is None:
        return None
    field = [(known[bot], pairs.pairs) for bot, pairs in strata.items()]
    skill, (least, most) = estimate
    opponents = [(rating.value, pairs) for rating, pairs in field]
    value, low, high = (_scoring(score, opponents) for score in (skill, least, most))
    lower, higher = (
        _scoring(skill, [(rating.interval[end], pairs) for rating, pairs in field]) for end in (0, 1)
    )
    low, high = value - hypot(value - low, value - lower), value + hypot(high - value, higher - value)
    return Rating(value, (max(low, LOWEST), min(high, HIGHEST)), 2 * sum(pairs for _, pairs in field))


def by_opponent(samples: Iterable[Sample]) -> dict[str, Moments]:
    """The samples against each opponent, as one."""
    matches: dict[str, list[Moments]] = {}
    for sample in samples:
        matches.setdefault(sample.opponent, []).append(sample.pairs)
    return {bot: _together(its) for bot, its in matches.items()}


def _together(matches: Sequence[Moments]) -> Moments:
    """Matches pooled. Faults come in runs, so whole matches may show a wider spread than pairs do."""
    whole = pooled(matches)
    if len(matches) < 2:
        return whole
    between = sum(match.pairs * (match.mean - whole.mean) ** 2 for match in matches) / (len(matches) - 1)
    return whole._replace(squares=max(whole.squares, between * (whole.pairs - 1)))


def _scoring(score: float, opponents: Sequence[tuple[float, int]]) -> float:
    """The rating that expects this mean score from so many pairs against each of these ratings."""
    points = score * sum(pairs for _, pairs in opponents)
    bounds = [rating_for(score, rating) for rating, _ in opponents]
    low, high = min(bounds), max(bounds)
    while high - low > _PRECISION:
        middle = (low + high) / 2
        if sum([pairs * chance(middle, rating) for rating, pairs in opponents]) < points:
            low = middle
        else:
            high = middle
    return (low + high) / 2
