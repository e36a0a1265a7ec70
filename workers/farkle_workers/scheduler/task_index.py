"""A running tournament's open tasks, indexed so that a scheduler finds the next without reading them all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise

from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.work.tasks import SOLVE

FEWEST_AT_ONCE, MOST_AT_ONCE = 6, 12  # Matches of one bot in one tournament.
_GAMES_PER_DECISION = 8  # In play, for each decision that a bot can take at once.


class TaskIndex:
    """A scheduler's copy. It may list a match that is over: its job finds that out, and does nothing."""

    def __init__(
        self,
        revision: int,
        entrants: Sequence[RegisteredBot],
        games_per_match: int,
        tasks: Mapping[int, tuple[int, ...]],
    ) -> None:
        self.revision = revision
        self.tasks = dict(tasks)  # Each one's entrants.
        self.remote = {entrant: bot for entrant, bot in enumerate(entrants) if not bot.house}
        self.house = set(range(len(entrants))) - self.remote.keys()
        self.at_once = {entrant: _at_once(bot, games_per_match) for entrant, bot in self.remote.items()}
        self.away: Mapping[int, bool] = {}  # The entrants to wake, each with whether its patience is spent.
        self.house_matches: dict[int, None] = {}  # Those that call no bot, in schedule order.
        # For each remote entrant, its matches, each filed under one rival in it: the next of its sides.
        self.rivals: dict[int, dict[int, list[int]]] = {}
        self.left: Counter[int] = Counter()  # How many those are.
        for number, sides in tasks.items():
            if number != SOLVE and self.house.issuperset(sides):
                self.house_matches[number] = None
            for entrant, rival in self._filings(sides):
                self.rivals.setdefault(entrant, {}).setdefault(rival, []).append(number)
                self.left[entrant] += 1

    def _filings(self, sides: tuple[int, ...]) -> list[tuple[int, int]]:
        return [(entrant, rival) for entrant, rival in pairwise(sides + sides[:1]) if entrant in self.remote]

    def close(self, number: int) -> None:
        self.house_matches.pop(number, None)
        for entrant, rival in self._filings(self.tasks.pop(number, ())):
            filed = self.rivals[entrant]
            filed[rival].remove(number)
            self.left[entrant] -= 1
            if not filed[rival]:
                del filed[rival]
            if not filed:
                del self.rivals[entrant]

    def hopeless(self) -> list[int]:
        """The entrants whose patience is spent, once their matches are all that is left."""
        away = [entrant for entrant in self.away if entrant in self.rivals]
        if not all(self.away[entrant] for entrant in away):
            return []
        if sum(self.left[entrant] for entrant in away) < len(self.tasks):
            return []
        theirs = {number for entrant in away for number in chain(*self.rivals[entrant].values())}
        return away if len(theirs) == len(self.tasks) else []


def _at_once(bot: RegisteredBot, games_per_match: int) -> int:
    """Several matches keep a bot busy while one is down to its last games, or waits for a slow rival."""
    wanted = -(-_GAMES_PER_DECISION * bot.max_concurrency * bot.batch_size // games_per_match)
    return min(max(wanted, FEWEST_AT_ONCE), MOST_AT_ONCE)
