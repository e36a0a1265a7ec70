"""Pairs one round of a Swiss: neighbours in the standings, and never two that have met.

With the bye taken for one more bot, a round is a perfect matching of the pairs that have not met. If what
it leaves splits wholly into such matchings, any bot without a bye can have the next, and so on to the end.
"""

import random
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import combinations

Pair = tuple[int, int]

BYE = -1
_LOOK_AHEAD_FROM = 10  # Opponents left to each bot. With more, a round leaves too much choice to go wrong.
_ROUNDS_TRIED = 200
_SPLITS_TRIED = 8


def pair_round(
    order: Sequence[int], byes: Sequence[int], met: Set[frozenset[int]], look_ahead: bool
) -> list[Pair]:
    """The pairs, best first. `order` is the standings, and `byes` counts each entrant's so far."""
    index = {entrant: position for position, entrant in enumerate(order)}
    due = sorted(order, key=lambda one: (byes[one], -index[one])) if len(order) % 2 else []
    unmet = [pair for pair in combinations(order, 2) if frozenset(pair) not in met]
    future = {*unmet, *((entrant, BYE) for entrant in due if not byes[entrant])}
    look_ahead = look_ahead and 2 * len(future) <= (_LOOK_AHEAD_FROM + 1) * (len(order) + len(order) % 2)

    def will_do(pairs: list[Pair]) -> bool:
        return not look_ahead or _splits_into_rounds(future.difference(pairs), len(pairs))

    closest = _from_the_top([entrant for entrant in order if entrant not in due[:1]], set(unmet))
    if closest is not None and will_do([*closest, *((entrant, BYE) for entrant in due[:1])]):
        return closest
    chance, tried = random.Random(0), []
    for attempt in range(_ROUNDS_TRIED):
        blur = attempt * len(order) ** 2 // 50  # Each attempt cares less how far apart two bots stand.
        costs = {pair: (index[pair[1]] - index[pair[0]]) ** 2 + chance.randint(0, blur) for pair in unmet}
        dearest = max(costs.values(), default=0) * len(order) + 1  # Nothing is worth passing a bye on.
        costs |= {(entrant, BYE): turn * dearest for turn, entrant in enumerate(due)}
        tried.append(_cheapest_matching(costs))
        if will_do(tried[-1]):
            break
    else:
        tried.append(tried[0])
    return sorted([pair for pair in tried[-1] if BYE not in pair], key=lambda pair: index[pair[0]])


def _from_the_top(order: Iterable[int], unmet: Set[Pair]) -> list[Pair] | None:
    """Each bot in turn meets the next that it can. None if that strands one."""
    pairs, waiting = [], list(order)
    while waiting:
        top = waiting.pop(0)
        opponent = next((other for other in waiting if (top, other) in unmet), None)
        if opponent is None:
            return None
        waiting.remove(opponent)
        pairs.append((top, opponent))
    return pairs


def _splits_into_rounds(pairs: Set[Pair], per_round: int) -> bool:
    """Whether full rounds, drawn at random, were found to use up all these pairs."""
    chance = random.Random(0)
    for _ in range(_SPLITS_TRIED):
        left = sorted(pairs)
        while left:
            drawn = set(_cheapest_matching({pair: chance.randrange(1000) for pair in left}))
            if len(drawn) < per_round:
                break
            left = [pair for pair in left if pair not in drawn]
        if not left:
            return True
        if len(left) == len(pairs):  # There is no full round at all.
            break
    return False


def _cheapest_matching(costs: Mapping[Pair, int]) -> list[Pair]:
    """Of the largest sets of pairs in which no bot comes twice, the one that costs least."""
    import rustworkx  # Only a scheduler that needs it gives it memory.

    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    ceiling = max(costs.values(), default=0) + 1
    graph.extend_from_weighted_edge_list(
        [(one - BYE, other - BYE, ceiling - cost) for (one, other), cost in costs.items()]
    )
    matched = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    pairs = [(one + BYE, other + BYE) for one, other in matched]
    return [pair if pair in costs else (pair[1], pair[0]) for pair in pairs]
