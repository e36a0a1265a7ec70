"""How much of Redis's memory a tournament takes, by estimate. The figures were measured with `farkle`."""

_TOURNAMENT = 4000
_ENTRANT = 600
_MISTAKES_OF_AN_ENTRANT = 5400
_SCHEDULE_ROW = 8
# These are for each seat.
_MATCH_RECORD = 300
_GAME = 45
_LEAKS_OF_A_GAME, _LEAKS_OF_A_MATCH = 400, 1800
_MISTAKES_OF_A_GAME = 800


USUAL_TABLE = 250_000  # The solver's, for house rules that are yet to be solved.


def estimated_bytes(*, entrants: int, seats: int, paired: int, recorded: int, games: int, table: int) -> int:
    """Of the matches that are `paired`, those that are `recorded` have more than a row in the schedule."""
    matches = paired * _SCHEDULE_ROW + recorded * seats * _MATCH_RECORD
    leaks = seats * min(games * _LEAKS_OF_A_GAME, recorded * _LEAKS_OF_A_MATCH)
    mistakes = min(games * seats * _MISTAKES_OF_A_GAME, entrants * _MISTAKES_OF_AN_ENTRANT)
    return _TOURNAMENT + entrants * _ENTRANT + matches + games * seats * _GAME + leaks + mistakes + table
