"""The commands that change one tournament. `actions` decides which changes are allowed."""

import time
from collections.abc import Sequence

from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import EVEN_IF_FULL, Command, Guard, Value
from farkle_arena.store.notifications.outbox import announcing
from farkle_arena.store.work.tasks import SOLVE
from farkle_arena.tournament.formats import Pairing

from .policy import policy_of
from .records import Status, Tournament, pack_tournament
from .schedules import adding_pairings

_BATCH = 2000  # Even, for HSET's pairs. Redis's Lua unpacks fewer than 8,000 values at once.


def in_batches(command: Command, values: Sequence[Value]) -> list[Command]:
    """Repeat a command until it has taken all the values. There are many: 128 bots play 8,128 matches."""
    return [(*command, *values[first : first + _BATCH]) for first in range(0, len(values), _BATCH)]


class TournamentChange:
    """A tournament being edited, with the guards and commands of the one commit that will store it.

    The first guard is the revision that was read, so the commit fails if someone else changed it first.
    """

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self.guards: list[Guard] = [(tournament.keys.head, "revision", tournament.revision or None)]
        self.commands: list[Command] = []

    def even_if_full(self) -> None:
        """Let the commit through when Redis is out of memory. Use it where the tournament does not grow."""
        self.commands.insert(0, EVEN_IF_FULL)

    def add(self) -> None:
        """List a new tournament as scheduled, and count it among its owner's."""
        tournament = self.tournament
        tournament.status = "scheduled"
        self.commands += [
            ("ZADD", keys.TOURNAMENT_ORDER, tournament.created_at, tournament.id),
            ("ZADD", keys.owner_tournaments(tournament.owner_id), tournament.created_at, tournament.id),
            ("HINCRBY", keys.owner(tournament.owner_id), "tournaments", 1),
        ]
        self.schedule()

    def schedule(self) -> None:
        """Have the scheduler start it at its `starts_at`, if it has one."""
        tournament = self.tournament
        self.commands.append(("ZADD", keys.SCHEDULED, tournament.starts_at or "+inf", tournament.id))

    def set_entrants(self, entrants: list[RegisteredBot]) -> None:
        tournament, earlier = self.tournament, self.tournament.entrants
        tournament.entrants = entrants
        tournament.borrowed &= {bot.id for bot in entrants}
        # This goes before the removals, because a full Redis allows any commit that begins with a removal.
        self.set_games_total(tournament.lineup.match_count * tournament.games_per_match)
        self.commands += [("ZREM", keys.bot_tournaments(bot.id), tournament.id) for bot in earlier]
        self.commands += [
            ("ZADD", keys.bot_tournaments(bot.id), tournament.created_at, tournament.id) for bot in entrants
        ]

    def unlist_from(self, bot_id: str) -> None:
        """Take the tournament off the list of those that a bot has entered."""
        self.commands.append(("ZREM", keys.bot_tournaments(bot_id), self.tournament.id))

    def count_loan(self, owner_id: str) -> None:
        """Add one to an owner's `loans`, which fails any other commit that relied on the old count."""
        self.commands.append(("HINCRBY", keys.owner(owner_id), "loans", 1))

    def set_games_total(self, total: int) -> None:
        self.tournament.games_total = total
        self.commands.append(("HSET", self.tournament.keys.head, "games_total", total))

    def start(self) -> None:
        tournament = self.tournament
        tournament.status, tournament.started_at = "running", time.time()
        self.commands += [("ZREM", keys.SCHEDULED, tournament.id), ("ZADD", keys.RUNNING, 0, tournament.id)]

    def mark_away(self, entrant: int) -> None:
        """The entrant must answer a practice call before it plays."""
        self.commands.append(("HSET", self.tournament.keys.away, entrant, 0))

    def add_solve_task(self) -> None:
        self.commands.append(("HSET", self.tournament.keys.open, SOLVE, "-"))

    def add_matches(self, first_number: int, pairings: list[Pairing]) -> None:
        """Add the matches to the schedule, and open a task for each."""
        tasks: list[Value] = []
        for number, pairing in enumerate(pairings, first_number):
            tasks += (number, " ".join(map(str, pairing.sides)))
        self.commands.append(adding_pairings(self.tournament, first_number, pairings))
        self.commands += in_batches(("HSET", self.tournament.keys.open), tasks)

    def end(self, status: Status, reason: str | None = None) -> None:
        """Workers stop by themselves, since their next commit finds that their task is gone."""
        tournament = self.tournament
        tournament.status, tournament.reason, tournament.ended_at = status, reason, time.time()
        self.commands += [
            ("ZREM", keys.SCHEDULED, tournament.id),
            ("ZREM", keys.RUNNING, tournament.id),
            ("UNLINK", *tournament.keys.working()),
        ]
        if policy_of(tournament).counted:
            self.commands.append(("HINCRBY", keys.owner(tournament.owner_id), "tournaments", -1))
        if tournament.receiver:
            self.commands += announcing(tournament.id)

    def saving(self) -> list[Command]:
        """All its commands, and one that stores the tournament at its next revision."""
        tournament, revision = self.tournament, self.tournament.revision + 1
        save = ("HSET", tournament.keys.head, "record", pack_tournament(tournament), "revision", revision)
        return [*self.commands, save]
