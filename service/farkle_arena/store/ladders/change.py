"""The commands that change one ladder. `actions` decides which changes to make."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from farkle_arena.bots.terms import DEFAULT_VERSION
from farkle_arena.ladder import House, candidate, row
from farkle_arena.store.bots.faults import forgetting_faults
from farkle_arena.store.bots.presence import awaiting
from farkle_arena.store.bots.registry import RegisteredBot, unpack_bot
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import EVEN_IF_FULL, Command, Database, Guard
from farkle_arena.store.core.keys import LadderKeys
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.store.tournaments.results import Results

from .matches import forgetting_match
from .records import (
    BotVersion,
    Entry,
    KeptVersion,
    OpenMatch,
    pack_entry,
    pack_open_match,
    pack_version,
    unpack_version,
)


@dataclass
class LadderState:
    """A ladder at one revision. A `LadderChange` edits it in place, so read it again if the commit fails."""

    rules: str
    revision: str | None  # None until a bot first enters.
    entries: dict[str, Entry]
    house: dict[str, KeptVersion]
    open: dict[str, OpenMatch]  # By tournament id.
    matches_started: int

    @property
    def house_versions(self) -> House:
        return {bot_id: kept.version for bot_id, kept in self.house.items()}

    def is_present(self, player: BotVersion) -> bool:
        """Whether this is a house bot, or the present version of an entry."""
        entry = self.entries.get(player.bot_id)
        return entry.label == player.label if entry else player.bot_id in self.house

    def open_matches_of(self, player: BotVersion) -> list[str]:
        return [tournament_id for tournament_id, match in self.open.items() if player in match.players]


def label_of(bot: RegisteredBot) -> str:
    return bot.version or DEFAULT_VERSION


class LadderChange:
    """Gathers writes to a ladder and its matches for one commit, guarded by the revision that was read.

    Its reads see its own earlier writes.
    """

    def __init__(self, database: Database, results: Results, ladder: LadderState, now: float) -> None:
        self.ladder, self.results, self.now = ladder, results, now
        self._database, self._keys = database, LadderKeys(ladder.rules)
        self._guards: list[Guard] = [(keys.LADDERS, ladder.rules, ladder.revision)]
        self._commands: list[Command] = []
        self._versions: dict[BotVersion, KeptVersion | None] = {}
        self._matches: dict[str, TournamentChange] = {}  # By tournament id.
        self._released: set[str] = set()  # Matches to delete, unless some version still lists them.
        self._removes_entry = False

    def registered_bot(self, bot_id: str) -> RegisteredBot | None:
        """The bot as it is now. The commit fails if the bot changes before then."""
        record = self._database.redis.hget(keys.BOTS, bot_id)
        self._guards.append((keys.BOTS, bot_id, record))
        return unpack_bot(record) if record else None

    def put_entry(self, entry: Entry) -> None:
        old, self.ladder.entries[entry.bot_id] = self.ladder.entries.get(entry.bot_id), entry
        self._commands.append(("HSET", self._keys.entries, entry.bot_id, pack_entry(entry)))
        if old is None or _roster_fields(old) != _roster_fields(entry):
            self._change_roster()

    def await_return(self, bot_id: str) -> None:
        """Have the scheduler told when the bot next answers or polls."""
        self._commands += awaiting(bot_id)

    def remove_entry(self, bot_id: str) -> None:
        """This frees memory, so a full Redis allows it, and the released matches are deleted at once."""
        self._removes_entry = True
        self._commands.insert(0, EVEN_IF_FULL)
        del self.ladder.entries[bot_id]
        self._commands += [
            *forgetting_faults(bot_id, self._keys.faults),
            ("HDEL", self._keys.entries, bot_id),
        ]
        self._change_roster()

    def version(self, player: BotVersion) -> KeptVersion | None:
        if player.bot_id in self.ladder.house:
            return self.ladder.house[player.bot_id]
        if player not in self._versions:
            packed = self._database.redis.hget(self._keys.versions(player.bot_id), player.label)
            self._versions[player] = unpack_version(packed) if packed else None
        return self._versions[player]

    def put_version(self, bot_id: str, kept: KeptVersion) -> None:
        """An entry repeats the figures of its present version, so the entry is updated too."""
        player = BotVersion(bot_id, kept.version.label)
        if bot_id in self.ladder.house:
            if kept.version.status != self.ladder.house[bot_id].version.status:
                self._change_roster()
            self.ladder.house[bot_id] = kept
            self._commands.append(("HSET", self._keys.house, bot_id, pack_version(kept)))
            return
        self._versions[player] = kept
        self._commands.append(("HSET", self._keys.versions(bot_id), player.label, pack_version(kept)))
        if self.ladder.is_present(player):
            entry = self.ladder.entries[bot_id]
            waiting = candidate(bot_id, entry.candidate.owner, kept.version, self.ladder.house_versions)
            self.put_entry(entry._replace(row=row(bot_id, kept.version), candidate=waiting))

    def remove_version(self, player: BotVersion) -> None:
        if kept := self.version(player):
            self.release_matches(kept.matches)
        self._versions[player] = None
        self._commands.append(("HDEL", self._keys.versions(player.bot_id), player.label))

    def match(self, tournament_id: str) -> TournamentChange | None:
        """The change to a match's tournament, which joins this commit. None if the admin has deleted it."""
        if tournament_id not in self._matches and (tournament := self.results.find(tournament_id)):
            self._matches[tournament_id] = change = TournamentChange(tournament)
            # Games that a job saved between this read and the commit would never be counted.
            change.guards.append((tournament.keys.head, "games_done", tournament.games_done or None))
        return self._matches.get(tournament_id)

    def add_match(self, tournament: Tournament, match: OpenMatch) -> TournamentChange:
        self._matches[tournament.id] = change = TournamentChange(tournament)
        self.put_open_match(tournament.id, match)
        self.ladder.matches_started += 1
        self._commands.append(("HSET", self._keys.head, "matches", self.ladder.matches_started))
        return change

    def put_open_match(self, tournament_id: str, match: OpenMatch) -> None:
        self.ladder.open[tournament_id] = match
        self._commands.append(("HSET", self._keys.open, tournament_id, pack_open_match(match)))

    def remove_open_match(self, tournament_id: str) -> None:
        del self.ladder.open[tournament_id]
        self._commands.append(("HDEL", self._keys.open, tournament_id))

    def release_matches(self, tournament_ids: Iterable[str]) -> None:
        """The commit deletes those of these matches that have ended and that no version lists."""
        self._released.update(tournament_ids)

    def count_games(self, games: int) -> None:
        self._commands.append(("HINCRBY", self._keys.head, "games", games))

    def commit(self, more: Iterable[Command] = ()) -> bool:
        """Returns whether there was anything to write. Raises Stale if someone else committed first."""
        if not self._commands:
            return False
        for change in self._matches.values():
            self._guards += change.guards
            self._commands += change.saving()
        for tournament_id in self._released - self.ladder.open.keys():
            if not self._is_listed(tournament_id):
                self._commands += forgetting_match(tournament_id, at_once=self._removes_entry)
        revision = self.ladder.revision = secrets.token_hex(8)
        self._database.commit(
            self._guards, [*self._commands, ("HSET", keys.LADDERS, self.ladder.rules, revision), *more]
        )
        return True

    def _is_listed(self, tournament_id: str) -> bool:
        if (tournament := self.results.find(tournament_id)) is None:
            return False
        versions = [self.version(BotVersion(bot.id, label_of(bot))) for bot in tournament.entrants]
        return any(kept and tournament_id in kept.matches for kept in versions)

    def _change_roster(self) -> None:
        self._commands.append(("HSET", self._keys.head, "roster", secrets.token_hex(8)))


def _roster_fields(entry: Entry) -> tuple[object, ...]:
    """Readers see a change to these at once. The other figures in the standings may be a second old."""
    return entry.name, entry.label, entry.row.status, entry.paused_at
