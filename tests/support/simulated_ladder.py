"""A ladder on a clock of its own: the real matchmaker and ratings, and bots of known strength."""

import heapq
from collections import Counter
from dataclasses import dataclass

import numpy as np

from farkle_arena import ladder
from farkle_arena.ladder.ratings import chance
from farkle_arena.rating.skill import Moments
from farkle_arena.tournament.match import Match, Tally

HOUSE = {"solver": 2000, "max-score": 1975, "cautious": 1905, "bold": 1850, "random": 1200}
HOUR = 3600


def normal_noise(one, other, pairs, random):
    """About as much as two sensible bots' luck-adjusted pairs have."""
    return random.normal(0, 0.05, pairs)


@dataclass
class Player:
    """A bot as it truly is."""

    strength: float
    owner: str = ""
    forfeits: float = 0.0  # The share of its games.
    loses_to: str = ""  # On purpose.
    edge: float = 0.0  # Elo that it gains against all but `solver`, by exploiting them.


class SimulatedLadder:
    """Plays `slots` matches at a time, each for `seconds`. `on_match(bots, match)` is told of each."""

    def __init__(self, seed=0, noise=normal_noise, house=HOUSE, slots=4, seconds=5):
        self.random, self.noise, self.slots, self.seconds = np.random.default_rng(seed), noise, slots, seconds
        self.players = {bot: Player(strength) for bot, strength in house.items()}
        self.house, self.versions, self.candidates = ladder.new_house(0.0), {}, {}
        self.now, self.started, self.playing, self.matches = 0.0, 0, [], Counter()
        self.on_match = lambda bots, match: None

    def enter(self, bot, player, label="1"):
        """A new entry, or a new version of one."""
        self.players[bot] = player
        self._keep(bot, ladder.Version(label, self.now))

    def rating(self, bot):
        return (self.house if bot in self.house else self.versions)[bot].rating

    def run(self, seconds, until=lambda: False):
        end = self.now + seconds
        while not until():
            self._start_matches()
            times = [self.playing[0][0]] if self.playing else []
            if len(self.playing) < self.slots and (due := self._next_due()) is not None:
                times.append(due)
            self.now = min([*times, end])
            while self.playing and self.playing[0][0] <= self.now:
                self._finish(*heapq.heappop(self.playing)[2:])
            if self.now == end:
                return

    def _next_due(self):
        due = ladder.next_due(list(self.candidates.values()), self.house)
        # One that is due and was not started is playing, so the others are asked for again in a while.
        return due if due is None or due > self.now else self.now + self.seconds

    def _start_matches(self):
        busy = {bot for _, _, bots, _ in self.playing for bot in bots if bot not in self.house}
        if any(bots[0] in self.house for _, _, bots, _ in self.playing):
            busy.add(ladder.HOUSE_MATCH)
        free, candidates = self.slots - len(self.playing), list(self.candidates.values())
        for bots in ladder.next_matches(candidates, self.house, busy, self.now, free, self.started):
            self.started += 1
            labels = [(self.house.get(bot) or self.versions[bot]).label for bot in bots]
            heapq.heappush(self.playing, (self.now + self.seconds, self.started, bots, labels))

    def _finish(self, bots, labels):
        match = self._play(bots)
        self.matches.update(bots)
        if bots[0] in self.house:
            self.house = ladder.after_house_match(self.house, bots, match, self.now)
        for side, bot in enumerate(bots):
            if bot in self.versions and self.versions[bot].label == labels[side]:
                meeting = ladder.Meeting(bots[1 - side], labels[1 - side], ladder.Totals.of(match, side))
                self._keep(bot, ladder.after_match(self.versions[bot], meeting, self.house, self.now))
        self.on_match(bots, match)

    def _keep(self, bot, version):
        self.versions[bot] = version
        self.candidates[bot] = ladder.candidate(bot, self.players[bot].owner or bot, version, self.house)

    def _play(self, bots):
        """Wins are drawn at the same rate as the adjusted results, so that both have one truth."""
        one, other = (self.players[bot] for bot in bots)
        games, random = ladder.MATCH_GAMES, self.random
        rate = 0 if one.loses_to == bots[1] else 1 if other.loses_to == bots[0] else None
        edge = 0 if bots[1] == "solver" else one.edge - other.edge
        rate = chance(one.strength + edge, other.strength) if rate is None else rate
        adjusted = rate + self.noise(one.strength, other.strength, games // 2, random).repeat(2)
        won = random.random(games) < rate
        first_fails = random.random(games) < one.forfeits
        second_fails = (random.random(games) < other.forfeits) & ~first_fails
        adjusted[first_fails], won[first_fails] = 0, False
        adjusted[second_fails], won[second_fails] = 1, True
        pairs, wins = adjusted.reshape(-1, 2).mean(axis=1), int(won.sum())
        moments = Moments(len(pairs), float(pairs.mean()), float(len(pairs) * pairs.var()))
        tallies = (
            Tally(wins, forfeits=int(first_fails.sum()), pairs=moments),
            Tally(
                games - wins, forfeits=int(second_fails.sum()), pairs=moments._replace(mean=1 - moments.mean)
            ),
        )
        return Match(0, 0, (0, 1), games, games=games, tallies=tallies)
