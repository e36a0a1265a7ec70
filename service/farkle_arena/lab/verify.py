"""Verifies an export: holds the games to their seed and to each other, and adds up each bot's results."""

from dataclasses import dataclass, field
from typing import IO, TypedDict

from farkle_arena.game.dice import seed_hash
from farkle_arena.game.game import FAULTS_TO_FORFEIT_GAME, RefereedGame
from farkle_arena.game.seating import seat_of
from farkle_arena.tournament.match import Match
from farkle_arena.wire import BadValue
from farkle_arena.words import counted

from .errors import CannotJudge, SeedHidden
from .exports import ExportedGame, Unreadable, read_replay, records
from .progress import Progress, unwatched
from .replaying import Mismatch, play_again

PROBLEMS_KEPT = 20


class BotTotals(TypedDict):
    """A bot's results in the games that hold, to compare with the standings."""

    bot_id: str
    name: str
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    faults: int


class ExportProblem(TypedDict):
    """Something wrong with an export, and where it first shows."""

    line: int | None
    match_number: int | None
    game: int | None
    step: int | None
    problem: str
    times: int


class VerifyReport(TypedDict):
    verified: bool
    tournament_id: str | None
    seed_hash: str
    seed_hash_pinned: bool  # It was held to one that the caller gave.
    matches: int
    games: int
    games_verified: int
    throws: int
    bots: list[BotTotals]
    problem_count: int
    mismatch_count: int  # Problems that show a record to be wrong. The rest only keep it from being checked.
    problems: list[ExportProblem]  # The first few of each sort, mismatches first.
    notes: list[str]


def verify(
    file: IO[bytes],
    seed: str | None = None,
    published_hash: str | None = None,
    size: int = 0,
    progress: Progress = unwatched,
) -> VerifyReport:
    """Play every game of an export again. `size` is the file's, if known, and serves `progress` alone."""
    audit, bytes_read = _Audit(seed, published_hash), 0
    for line, text in records(file):
        audit.add(line, text)
        bytes_read += len(text)
        progress(bytes_read / size if size else 0, counted(audit.games, "game"))
    return audit.report()


@dataclass
class _MatchSeen:
    """Which games of a match the file has shown. In their numbered order they take no memory."""

    line: int
    match_id: str | None
    sides: tuple[str, ...]
    unbroken: int = 0  # Every game below this number has been seen.
    beyond: set[int] = field(default_factory=set)

    @property
    def missing(self) -> int:
        """How many games are absent below the last one seen."""
        return max(self.beyond) + 1 - self.unbroken - len(self.beyond) if self.beyond else 0

    def see(self, game: int) -> None:
        if game < self.unbroken or game in self.beyond:
            raise Mismatch("this game is in the file twice")
        self.beyond.add(game)
        while self.unbroken in self.beyond:
            self.beyond.remove(self.unbroken)
            self.unbroken += 1


class _Problems:
    """Counts problems, and keeps the first few that differ."""

    def __init__(self) -> None:
        self.count = 0
        self.kept: dict[str, ExportProblem] = {}

    def note(
        self,
        problem: str,
        line: int | None,
        match: int | None = None,
        game: int | None = None,
        step: int | None = None,
    ) -> None:
        self.count += 1
        if problem in self.kept:
            self.kept[problem]["times"] += 1
        elif len(self.kept) < PROBLEMS_KEPT:
            self.kept[problem] = ExportProblem(
                line=line, match_number=match, game=game, step=step, problem=problem, times=1
            )


class _Audit:
    """What an export has shown so far."""

    def __init__(self, seed: str | None, published_hash: str | None) -> None:
        self._seed, self._published_hash = seed, published_hash
        self._first: tuple[int, ExportedGame] | None = None
        self._matches: dict[tuple[int, str | None], _MatchSeen] = {}
        self._bots: dict[str, BotTotals] = {}
        self._mismatches, self._unreadable = _Problems(), _Problems()
        self._lost_games = 0  # Unreadable lines that may have been games.
        self.games = self._verified = self._throws = self._walkovers = 0

    def add(self, line: int, text: bytes) -> None:
        try:
            replay = read_replay(text, line)
        except Unreadable as error:
            self._lost_games += error.may_be_game
            return self._unreadable.note(str(error), error.line)
        except BadValue as error:
            self.games += 1
            return self._mismatches.note(str(error), line)
        self.games += 1
        try:
            self._hold_to_the_others(line, replay)
            self._count(replay, play_again(replay, self._seed_of(line, replay)))
        except Mismatch as mismatch:
            self._mismatches.note(str(mismatch), line, replay.match_number, replay.game, mismatch.step)
        return None

    def _hold_to_the_others(self, line: int, replay: ExportedGame) -> None:
        first_line, first = self._first = self._first or (line, replay)
        seats = len(replay.bots)
        sides = tuple(replay.bots[seat_of(side, replay.game, seats)] for side in range(seats))
        # The matches of `farkle tournament --against` share one number, since they share their dice.
        key = replay.match_number, None if replay.tournament_id else replay.match_id
        match = self._matches.setdefault(key, _MatchSeen(line, replay.match_id, sides))
        if replay.tournament_id != first.tournament_id:
            raise Mismatch(f"the tournament is not that of line {first_line}; verify one at a time")
        match.see(replay.game)
        if replay.seed_hash != first.seed_hash:
            raise Mismatch(f"seed_hash is not that of line {first_line}")
        if replay.rules != first.rules:
            raise Mismatch(f"the rules are not those of line {first_line}")
        if seats != len(first.bots):
            raise Mismatch(f"the game has {seats} seats, but that of line {first_line} has {len(first.bots)}")
        if len(set(sides)) < seats:
            raise Mismatch(f"one bot has {'both' if seats == 2 else 'two'} seats")
        if sides != match.sides and set(sides) == set(match.sides):
            due = "the other bot throws first" if seats == 2 else "the bots sit in another order"
            raise Mismatch(f"the seats are swapped: going by line {match.line}, {due}")
        if (sides, replay.match_id) != (match.sides, match.match_id):
            raise Mismatch(f"the bots or match_id are not those of the same match on line {match.line}")
        for bot, name in zip(replay.bots, replay.names, strict=True):
            unplayed = BotTotals(
                bot_id=bot, name=name, games=0, wins=0, losses=0, draws=0, forfeits=0, faults=0
            )
            if self._bots.setdefault(bot, unplayed)["name"] != name:
                raise Mismatch(f"bot {bot[:40]} had another name earlier in the file")

    def _seed_of(self, line: int, replay: ExportedGame) -> str:
        if self._published_hash not in (None, replay.seed_hash):
            raise Mismatch("seed_hash is not the one given with --seed-hash")
        if replay.seed is not None and seed_hash(replay.seed) != replay.seed_hash:
            raise Mismatch("the seed does not hash to seed_hash")
        if self._seed is None:
            self._seed = replay.seed
        if self._seed is None:
            raise SeedHidden(f"Line {line} has no seed, which is shown only once the tournament has ended.")
        if seed_hash(self._seed) != replay.seed_hash:
            raise Mismatch("the seed given with --seed does not hash to seed_hash")
        return self._seed

    def _count(self, replay: ExportedGame, game: RefereedGame) -> None:
        assert game.outcome is not None
        self._verified += 1
        self._throws += sum(bool(step.dice) for step in game.steps)
        self._walkovers += any(game.faults[seat] < FAULTS_TO_FORFEIT_GAME for seat in game.outcome.forfeited)
        # Games come in any order, so each is tallied, ungraded, as a match of one whose sides are its seats.
        match = Match(replay.match_number, 1, tuple(range(game.seats)), length=1)
        nothing = [0] * game.seats
        match.add(game, nothing, nothing, nothing)
        for bot, tally in zip(replay.bots, match.tallies, strict=True):
            row = self._bots[bot]
            row["games"] += match.games
            row["wins"] += tally.wins
            row["losses"] += match.games - tally.wins - tally.draws
            row["draws"] += tally.draws
            row["forfeits"] += tally.forfeits
            row["faults"] += tally.faults

    def report(self) -> VerifyReport:
        if self._first is None:
            found = "".join(f" Line {one['line']}: {one['problem']}." for one in self._problems()[:1])
            raise CannotJudge(f"There are no games to check in this file.{found}")
        _, first = self._first
        seats = len(first.bots)
        if self.games > 1:  # A single replay may have any number.
            self._note_gaps()
        problem_count = self._mismatches.count + self._unreadable.count
        return {
            "verified": not problem_count,
            "tournament_id": first.tournament_id,
            "seed_hash": first.seed_hash,
            "seed_hash_pinned": self._published_hash is not None,
            "matches": len(self._matches),
            "games": self.games,
            "games_verified": self._verified,
            "throws": self._throws,
            "bots": sorted(self._bots.values(), key=lambda row: -row["wins"] - row["draws"] / seats),
            "problem_count": problem_count,
            "mismatch_count": self._mismatches.count,
            "problems": self._problems(),
            "notes": self._notes(seats),
        }

    def _problems(self) -> list[ExportProblem]:
        return [*self._mismatches.kept.values(), *self._unreadable.kept.values()]

    def _note_gaps(self) -> None:
        """A missing game is a mismatch, unless it may be on a line that cannot be read."""
        missing = sum(match.missing for match in self._matches.values())
        problems = self._mismatches if missing > self._lost_games else self._unreadable
        for (number, _), match in self._matches.items():
            if match.missing:
                more = f", with {match.missing - 1:,} more" if match.missing > 1 else ""
                problems.note(f"this game of match {number} is missing{more}", None, number, match.unbroken)

    def _notes(self, seats: int) -> list[str]:
        """What an honest export may show too, and the file alone cannot settle."""
        notes = []
        lengths = {max(match.beyond, default=match.unbroken - 1) + 1 for match in self._matches.values()}
        numbers = {number for number, _ in self._matches}
        absent = max(numbers) + 1 - len(numbers)
        if self.games > 1 and (absent or len(lengths) > 1 or min(lengths) % seats):
            cut = "odd in length" if seats == 2 else f"no multiple of {seats} in length"
            notes.append(
                f"Some matches are shorter than others, {cut} or absent. Unless the tournament was "
                "unfinished, or a knockout's tie played on, games are missing: compare with the standings."
            )
        if len(numbers) < len(self._matches):
            notes.append("Several matches had the same dice, as they do in `farkle tournament --against`.")
        if self._walkovers:
            notes.append(
                f"{counted(self._walkovers, 'game')} ended with a bot down, which the dice cannot show."
            )
        return notes
