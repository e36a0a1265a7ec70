"""Who sits where in each game of a match. Stored games depend on it, as they do on the dice.

In each rotation, as many games as there are seats, every side has every seat once. Over `seats - 1`
rotations every side also follows every other equally often, which matters where a bank leaves an offer.
"""

from farkle_arena.engine import MAX_PLAYERS, MIN_PLAYERS

MIN_SEATS, MAX_SEATS = MIN_PLAYERS, min(MAX_PLAYERS, 6)
Seating = tuple[int, ...]  # The side in each seat.


def _stepping(seats: int, rotation: int) -> list[Seating]:
    """For a prime number of seats: each side is followed by the one `rotation + 1` further on."""
    return [tuple((game + seat * (rotation + 1)) % seats for seat in range(seats)) for game in range(seats)]


def _zigzag(seats: int, rotation: int) -> list[Seating]:
    """For an even number: a Williams square, in which each side sits just after each other once.

    From the last seat round to the first, sides that are `seats / 2` apart follow each other once more. So
    each rotation gives that role to the pairs of another round of a round robin.
    """
    ring = [0, *range(rotation + 1, seats), *range(1, rotation + 1)]
    sides = ring[: seats // 2] + ring[::-1][: seats // 2]
    offsets = [(seat + 1) // 2 if seat % 2 else -(seat // 2) for seat in range(seats)]
    return [tuple(sides[(game + offset) % seats] for offset in offsets) for game in range(seats)]


def _cycle(seats: int) -> tuple[Seating, ...]:
    square = _stepping if seats % 2 else _zigzag
    games = [order for rotation in range(seats - 1) for order in square(seats, rotation)]
    return tuple(tuple(map(games[0].index, order)) for order in games)  # Game 0 seats the sides in order.


SEATINGS = {seats: _cycle(seats) for seats in range(MIN_SEATS, MAX_SEATS + 1)}  # They repeat from there.


def seating(game_number: int, seats: int = 2) -> Seating:
    """The side in each seat of a match's game."""
    cycle = SEATINGS[seats]
    return cycle[game_number % len(cycle)]


def usual_games(seats: int) -> int:
    """The length of a match unless one is asked for: the whole rotations nearest 100 games."""
    return round(100 / seats) * seats


def seat_of(side: int, game_number: int, seats: int = 2) -> int:
    """Where a side sits in a match's game. `seating` gives the side in each seat."""
    return seating(game_number, seats).index(side)
