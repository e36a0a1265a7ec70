"""A tournament's changes of state. Each is one commit, guarded by the revision that it read."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from farkle_arena.engine import is_preset
from farkle_arena.settings import Settings
from farkle_arena.tournament.formats import next_pairings
from farkle_arena.tournament.match import Match
from farkle_arena.wire.words import in_words

from . import keys
from .bots import Bot
from .database import EVEN_IF_FULL, WAKE_SCHEDULER, Command, Database, Guard, Value, retried
from .errors import Conflict, OverLimit
from .owners import ADMIN
from .quotas import Quotas
from .records import Status, Tournament, pack_tournament
from .results import Results
from .schedules import adding_pairings
from .tasks import SOLVE

IDEMPOTENCY_SECONDS = 24 * 3600
MOST_BORROWED_GAMES = 1000  # Of one bot in one tournament.
_BATCH = 2000  # Even, for HSET's pairs. Redis's Lua unpacks fewer than 8,000 values at once.


class Idempotency(NamedTuple):
    """A client's key for one creation, and a digest of what it asked for."""

    key: str
    fingerprint: str


def _in_batches(command: Command, values: Sequence[Value]) -> list[Command]:
    """A command that takes any number of values, as few times as it needs. 128 bots play 8,128 matches."""
    return [(*command, *values[first : first + _BATCH]) for first in range(0, len(values), _BATCH)]


def _scheduling(tournament: Tournament) -> Command:
    return "ZADD", keys.SCHEDULED, tournament.starts_at or "+inf", tournament.id


def _borrowed_for_too_long(tournament: Tournament) -> str | None:
    """Why a bot that was taken from a ladder cannot play in it, if one cannot."""
    for entrant, bot in enumerate(tournament.entrants):
        if bot.id in tournament.borrowed:
            games = tournament.lineup.most_matches_of(entrant) * tournament.games_per_match
            if games > MOST_BORROWED_GAMES:
                return (
                    f"Another owner's bot from a ladder may be listed for {MOST_BORROWED_GAMES} games, and "
                    f"{bot.name!r} could play {games}. Play fewer games a match, or have fewer bots."
                )
    return None


class Change:
    """A tournament being edited, with what else must be written or must hold."""

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self.guards: list[Guard] = [(tournament.keys.head, "revision", tournament.revision or None)]
        self.commands: list[Command] = []

    def require(self, *statuses: Status, to: str) -> None:
        if (status := self.tournament.status) not in statuses:
            detail = f"The tournament is {status}, and must be {' or '.join(statuses)} to {to}."
            raise Conflict("wrong_status", detail)

    def set_games_total(self, total: int) -> None:
        self.tournament.games_total = total
        self.commands.append(("HSET", self.tournament.keys.head, "games_total", total))

    def end(self, status: Status, reason: str | None = None) -> None:
        """Workers stop by themselves: their next commit finds their task gone."""
        tournament = self.tournament
        tournament.status, tournament.reason, tournament.ended_at = status, reason, time.time()
        self.commands += [
            ("ZREM", keys.SCHEDULED, tournament.id),
            ("ZREM", keys.RUNNING, tournament.id),
            ("UNLINK", *tournament.keys.working()),
        ]
        if not tournament.ladder:
            self.commands.append(("HINCRBY", keys.owner(tournament.owner_id), "tournaments", -1))

    def saving(self) -> list[Command]:
        """All its commands, and one that stores the tournament at its next revision."""
        tournament, revision = self.tournament, self.tournament.revision + 1
        save = ("HSET", tournament.keys.head, "record", pack_tournament(tournament), "revision", revision)
        return [*self.commands, save]


class Lifecycle:
    def __init__(self, database: Database, settings: Settings, results: Results) -> None:
        self._database, self._redis = database, database.redis
        self._settings, self._results = settings, results
        self._quotas = Quotas(database, settings, results)

    def made_before(self, owner_id: str, once: Idempotency) -> Tournament | None:
        """The tournament that this owner's key has already made, if it still exists."""
        return self._noted(owner_id, once)[0]

    def create(self, tournament: Tournament, once: Idempotency | None = None) -> Tournament:
        """Store a new tournament, and start it if nothing is to be waited for."""

        def attempt() -> Tournament:
            tournament.status = "scheduled"
            change = Change(tournament)
            if once:
                earlier, unchanged = self._noted(tournament.owner_id, once)
                if earlier:
                    return earlier
                note = keys.idempotency(tournament.owner_id, once.key)
                change.guards.append(unchanged)
                change.commands.append(("HSET", note, "id", tournament.id, "request", once.fingerprint))
                change.commands.append(("EXPIRE", note, IDEMPOTENCY_SECONDS))
            change.guards.append(self._room_for(tournament.owner_id))
            change.commands += [
                ("ZADD", keys.TOURNAMENT_ORDER, tournament.created_at, tournament.id),
                ("ZADD", keys.owner_tournaments(tournament.owner_id), tournament.created_at, tournament.id),
                _scheduling(tournament),
                ("HINCRBY", keys.owner(tournament.owner_id), "tournaments", 1),
            ]
            self._seat(change, tournament.entrants)
            if tournament.entry == "closed" and tournament.starts_at is None:
                self._start(change)
            return self._save(change)

        return retried(attempt)

    def update(self, tournament_id: str, revise: Callable[[Tournament], list[Bot]]) -> Tournament:
        """Change a scheduled tournament. `revise` sets its terms, and returns its entrants."""

        def edit(change: Change) -> None:
            change.require("scheduled", to="be changed")
            self._seat(change, revise(change.tournament))
            change.commands.append(_scheduling(change.tournament))

        return self._change(tournament_id, edit)

    def enter(self, tournament_id: str, bot: Bot, one_per_owner: bool) -> Tournament:
        def edit(change: Change) -> None:
            change.require("scheduled", to="take entries")
            entrants = change.tournament.entrants
            if any(entrant.id == bot.id for entrant in entrants):
                raise Conflict("already_entered", "This bot is already entered.")
            if one_per_owner and any(entrant.owner_id == bot.owner_id for entrant in entrants):
                raise Conflict("already_entered", "Each owner may enter one bot. Withdraw the other first.")
            self._seat(change, [*entrants, bot])

        return self._change(tournament_id, edit)

    def remove(self, tournament_id: str, bot_id: str, may_disqualify: bool) -> Tournament:
        """Withdraw a bot before the start, or disqualify it after."""

        def edit(change: Change) -> None:
            tournament = change.tournament
            if tournament.status == "scheduled":
                self._seat(change, [bot for bot in tournament.entrants if bot.id != bot_id], check=False)
                return
            if not may_disqualify:
                change.require("scheduled", to="withdraw from it; ask its creator to disqualify the bot")
            entrant = tournament.entrant_named(bot_id)
            if entrant is not None and entrant not in tournament.disqualified:
                self._disqualify(change, entrant)

        return self._change(tournament_id, edit)

    def end_loan(self, tournament_id: str, bot_id: str) -> Tournament:
        """Strike out a borrowed bot's matches, as if it were disqualified."""

        def edit(change: Change) -> None:
            change.require("running", to="end a loan")
            entrant = change.tournament.entrant_named(bot_id)
            if entrant is not None and entrant not in change.tournament.disqualified:
                change.tournament.withdrawn.append(entrant)
                self._disqualify(change, entrant)

        return self._change(tournament_id, edit)

    def start(self, tournament_id: str, or_cancel: bool = False) -> Tournament:
        def edit(change: Change) -> None:
            change.require("scheduled", to="start")
            entrants = change.tournament.entrants
            self._seat(change, entrants, check=False)
            seats = change.tournament.players_per_game
            if excess := _borrowed_for_too_long(change.tournament):  # A withdrawal can change who plays most.
                if not or_cancel:
                    raise Conflict("too_many_games", excess)
                change.end("cancelled", excess)
            elif len(entrants) >= seats:
                self._start(change)
            elif or_cancel:
                change.end("cancelled", f"Fewer than {in_words(seats)} bots had entered by the start time.")
            else:
                detail = f"It takes {in_words(seats)} bots to start, and {len(entrants)} entered."
                raise Conflict("too_few_bots", detail)

        return self._change(tournament_id, edit)

    def end(self, tournament_id: str, status: Status, reason: str | None = None) -> Tournament:
        def edit(change: Change) -> None:
            change.require("scheduled", "running", to="be stopped")
            change.end(status, reason)

        return self._change(tournament_id, edit)

    def next_round(self, tournament_id: str) -> Tournament:
        """Once no match is open: pair the next round, or finish."""

        def edit(change: Change) -> None:
            change.require("running", to="go on")
            if self._redis.exists(change.tournament.keys.open):
                return
            played = self._results.matches(change.tournament)
            if not self._pair(change, played):
                change.set_games_total(sum(match.games for match in played))
                change.end("finished")

        return self._change(tournament_id, edit)

    def delete(self, tournament_id: str) -> None:
        def attempt() -> None:
            change = Change(tournament := self._results.tournament(tournament_id))
            if not tournament.ended:
                change.end("cancelled")
            own = tournament.keys
            change.commands.append(("ZREM", keys.TOURNAMENT_ORDER, tournament.id))
            change.commands.append(("ZREM", keys.owner_tournaments(tournament.owner_id), tournament.id))
            change.commands.append(("UNLINK", own.head, own.schedule, own.matches, own.table))
            lists = [own.games(match) for match in range(self._results.match_count(tournament))]
            lists += [own.mistakes(entrant) for entrant in range(len(tournament.entrants))]
            lists += [own.leaks(entrant) for entrant in range(len(tournament.entrants))]
            change.commands += _in_batches(("UNLINK",), lists)
            change.commands += [
                ("ZREM", keys.bot_tournaments(bot.id), tournament.id) for bot in tournament.entrants
            ]
            self._database.commit(change.guards, [*change.commands, *self._quotas.releasing(tournament)])

        retried(attempt)

    def _noted(self, owner_id: str, once: Idempotency) -> tuple[Tournament | None, Guard]:
        """What the key has made, and the guard that it still has."""
        note = keys.idempotency(owner_id, once.key)
        noted_id, fingerprint = self._redis.hmget(note, "id", "request")
        earlier = self._results.find(noted_id.decode()) if noted_id else None
        if earlier and fingerprint.decode() != once.fingerprint:
            detail = "This Idempotency-Key was used for a different request. Send a new key."
            raise Conflict("idempotency_conflict", detail)
        return earlier, (note, "id", noted_id)

    def _change(self, tournament_id: str, edit: Callable[[Change], None]) -> Tournament:
        def attempt() -> Tournament:
            change = Change(self._results.tournament(tournament_id))
            edit(change)
            return self._save(change)

        return retried(attempt)

    def _save(self, change: Change) -> Tournament:
        counting = [] if change.tournament.ladder else self._quotas.counting(change.tournament)
        self._database.commit(change.guards, [*change.saving(), *counting, *WAKE_SCHEDULER])
        change.tournament.revision += 1
        return change.tournament

    def _room_for(self, owner_id: str) -> Guard:
        count = self._redis.hget(keys.owner(owner_id), "tournaments")
        most = self._settings.max_tournaments_per_owner
        if owner_id != ADMIN and int(count or 0) >= most:
            detail = f"An owner may have {most} tournaments scheduled or running. Cancel one, or wait."
            raise Conflict("too_many_tournaments", detail)
        return keys.owner(owner_id), "tournaments", count

    def _seat(self, change: Change, entrants: list[Bot], check: bool = True) -> None:
        """Without `check`, the tournament does not grow, so neither a limit nor a full Redis refuses it."""
        tournament, earlier = change.tournament, change.tournament.entrants
        tournament.entrants = entrants
        tournament.borrowed &= {bot.id for bot in entrants}
        games = tournament.lineup.match_count * tournament.games_per_match
        if check:
            self._check_limits(tournament, games)
            change.guards += self._quotas.room_for(tournament)
        else:
            change.commands.append(EVEN_IF_FULL)
        change.set_games_total(games)
        change.commands += [("ZREM", keys.bot_tournaments(bot.id), tournament.id) for bot in earlier]
        change.commands += [
            ("ZADD", keys.bot_tournaments(bot.id), tournament.created_at, tournament.id) for bot in entrants
        ]

    def _check_limits(self, tournament: Tournament, games: int) -> None:
        limits = self._settings
        if len(tournament.entrants) > limits.max_entrants:
            raise OverLimit("too_many_entrants", f"A tournament may have {limits.max_entrants} bots.")
        if max(games, tournament.games_per_match) > limits.max_games_per_tournament:
            detail = (
                f"A tournament may have {limits.max_games_per_tournament} games, and this would have "
                f"{max(games, tournament.games_per_match)}. Lower games_per_match, or have fewer bots."
            )
            raise OverLimit("too_many_games", detail)
        if excess := _borrowed_for_too_long(tournament):
            raise OverLimit("too_many_games", excess)

    def _start(self, change: Change) -> None:
        tournament = change.tournament
        tournament.status, tournament.started_at = "running", time.time()
        change.commands += [("ZREM", keys.SCHEDULED, tournament.id), ("ZADD", keys.RUNNING, 0, tournament.id)]
        for entrant, bot in enumerate(tournament.entrants):
            if not bot.house:  # It must be woken anyway, and so no match has to find that out.
                change.commands.append(("HSET", tournament.keys.away, entrant, 0))
        if not is_preset(tournament.rules):
            change.commands.append(("HSET", tournament.keys.open, SOLVE, "-"))
        self._pair(change, [])

    def _pair(self, change: Change, played: list[Match]) -> bool:
        tournament = change.tournament
        pairings = next_pairings(tournament.lineup, played, rank_by=tournament.rank_by)
        tasks: list[Value] = []
        for number, pairing in enumerate(pairings, len(played)):
            tasks += (number, " ".join(map(str, pairing.sides)))
        if pairings:
            change.commands.append(adding_pairings(tournament, len(played), pairings))
        change.commands += _in_batches(("HSET", tournament.keys.open), tasks)
        return bool(pairings)

    def _disqualify(self, change: Change, entrant: int) -> None:
        own = change.tournament.keys
        change.tournament.disqualified.append(entrant)
        change.commands.append(EVEN_IF_FULL)
        for number, sides in self._redis.hgetall(own.open).items():
            if b"%d" % entrant in sides.split():
                # The guard is read first, so that it fails if a worker saves the match in between.
                change.guards.append((own.matches, number, self._redis.hget(own.matches, number)))
                (match,) = self._results.some_matches(change.tournament, int(number), 1)
                change.commands.append(("HDEL", own.open, number))
                change.commands.append(("HINCRBY", own.head, "games_total", match.games - match.games_wanted))
