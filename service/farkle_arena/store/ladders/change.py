"""The commands that change one ladder. `actions` decides which changes to make."""

import secrets
from collections.abc import Iterable

from farkle_arena.bots.terms import DEFAULT_VERSION
from farkle_arena.ladder import Version, candidate, counted_version, row
from farkle_arena.store.bots.faults import forgetting_faults
from farkle_arena.store.bots.presence import awaiting
from farkle_arena.store.bots.registry import RegisteredBot, unpack_bot
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import EVEN_IF_FULL, Command, Database, Guard, only_before
from farkle_arena.store.notifications.outbox import announcing, forgetting_delivery
from farkle_arena.store.tournaments.change import TournamentChange, in_batches
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.store.tournaments.results import Results

from .estimates import ladder_bytes
from .matches import forgetting_match, listing_match
from .records import (
    BotVersion,
    Entry,
    KeptVersion,
    OpenMatch,
    pack_entry,
    pack_ladder,
    pack_open_match,
    pack_version,
    unpack_version,
)
from .state import LadderState
from .timetable import due_now


def label_of(bot: RegisteredBot) -> str:
    return bot.version or DEFAULT_VERSION


class LadderChange:
    """Gathers writes to a ladder and its matches for one commit, guarded by the revision that was read.

    Its reads see its own earlier writes.
    """

    def __init__(self, database: Database, results: Results, ladder: LadderState, now: float) -> None:
        self.ladder, self.results, self.now = ladder, results, now
        self._database, self._keys = database, ladder.record.keys
        self._guards: list[Guard] = [(keys.LADDERS, ladder.id, ladder.revision)]
        if ladder.record.closes_at and not ladder.record.is_closed(now):
            # What was decided for an open ladder must not reach a closed one, however late the commit is.
            self._guards.append(only_before(ladder.record.closes_at))
        self._commands: list[Command] = []
        self._versions: dict[BotVersion, KeptVersion | None] = {}
        self._matches: dict[str, TournamentChange] = {}  # By tournament id.
        self._released: set[str] = set()  # Matches to delete, unless some version still lists them.
        self._removes_entry = self._saves_record = self._erases_ladder = False

    def even_if_full(self) -> None:
        """Let the commit through when Redis is out of memory. Use it where the ladder does not grow."""
        self._commands.insert(0, EVEN_IF_FULL)

    def rely_on(self, guard: Guard) -> None:
        self._guards.append(guard)

    def add(self) -> None:
        """List a new ladder."""
        record = self.ladder.record
        self.save_record(*(("ZADD", index, record.created_at, record.id) for index in self._indexes()))

    def save_record(self, *more: Command) -> None:
        """The commit stores `ladder.record` as it is by then, and runs these commands too."""
        self._saves_record = True
        self._commands += more
        self._change_rows()

    def rename(self, name: str) -> None:
        self.ladder.record.name = name
        self.save_record(("INCR", keys.RENAMES))

    def announce(self) -> None:
        """Have a notification posted to the ladder's receiver."""
        self._commands += announcing(self.ladder.id)

    def count_opening(self) -> None:
        """Add one to the creator's `ladders_opened`, which fails any commit that relied on the old count."""
        self._commands.append(("HINCRBY", keys.owner(str(self.ladder.record.owner_id)), "ladders_opened", 1))

    def registered_bot(self, bot_id: str) -> RegisteredBot | None:
        """The bot as it is now. The commit fails if the bot changes before then."""
        record = self._database.redis.hget(keys.BOTS, bot_id)
        self._guards.append((keys.BOTS, bot_id, record))
        return unpack_bot(record) if record else None

    def put_entry(self, entry: Entry) -> None:
        old, self.ladder.entries[entry.bot_id] = self.ladder.entries.get(entry.bot_id), entry
        self._commands.append(("HSET", self._keys.entries, entry.bot_id, pack_entry(entry)))
        if old is None and not self.ladder.record.standing:
            self._commands += self._indexing("SADD", entry)
        if old is None or _fields_shown_at_once(old) != _fields_shown_at_once(entry):
            self._change_rows()

    def await_return(self, bot_id: str) -> None:
        """Have the scheduler told when the bot next answers or polls."""
        self._commands += awaiting(bot_id)

    def remove_entry(self, bot_id: str) -> None:
        """This frees memory, so a full Redis allows it, and the released matches are deleted at once."""
        self._removes_entry = True
        self.even_if_full()
        self._commands += [
            *self._indexing("SREM", self.ladder.entries.pop(bot_id)),
            *forgetting_faults(bot_id, self._keys.faults),
            ("HDEL", self._keys.entries, bot_id),
        ]
        self._change_rows()

    def disown_entry(self, bot_id: str, name: str) -> None:
        """Keep an entry's figures under this name, with nothing that leads to its bot's owner."""
        entry = self.ladder.entries[bot_id]
        self.even_if_full()
        self._commands += self._indexing("SREM", entry)
        self.put_entry(entry._replace(name=name, candidate=entry.candidate._replace(owner="")))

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
            self._put_house_version(bot_id, kept)
            return
        self._versions[player] = kept
        self._commands.append(("HSET", self._keys.versions(bot_id), player.label, pack_version(kept)))
        if self.ladder.is_present(player):
            entry = self.ladder.entries[bot_id]
            waiting = candidate(bot_id, entry.candidate.owner, kept.version, self.ladder.house_versions)
            counted = kept.version if self.ladder.record.standing else self._counted_version(entry)
            self.put_entry(entry._replace(row=row(bot_id, counted), candidate=waiting))

    def _put_house_version(self, bot_id: str, kept: KeptVersion) -> None:
        house = self.ladder.house
        if kept.version.status != house[bot_id].version.status:
            self._change_rows()
        house[bot_id], self.ladder.was_entered = kept, True
        provisional = sum(one.version.status == "provisional" for one in house.values())
        self._commands += [
            ("HSET", self._keys.house, bot_id, pack_version(kept)),
            ("HSET", self._keys.head, "provisional_house", provisional),
        ]

    def _counted_version(self, entry: Entry) -> Version:
        latest_first = (self.version(BotVersion(entry.bot_id, label)) for label in reversed(entry.labels))
        return counted_version(kept.version for kept in latest_first if kept)

    def remove_version(self, player: BotVersion) -> None:
        if kept := self.version(player):
            self.release_matches(kept.matches)
        self._versions[player] = None
        self._commands.append(("HDEL", self._keys.versions(player.bot_id), player.label))

    def match(self, tournament_id: str, counting: bool = True) -> TournamentChange | None:
        """The change to a match's tournament, which joins this commit. None if the admin has deleted it."""
        if tournament_id not in self._matches and (tournament := self.results.find(tournament_id)):
            self._matches[tournament_id] = change = TournamentChange(tournament)
            if counting:  # Games that a job saved between this read and the commit would never be counted.
                change.guards.append((tournament.keys.head, "games_done", tournament.games_done or None))
        return self._matches.get(tournament_id)

    def add_match(self, tournament: Tournament, match: OpenMatch) -> TournamentChange:
        self._matches[tournament.id] = change = TournamentChange(tournament)
        self.put_open_match(tournament.id, match)
        self.ladder.matches_started += 1
        self._commands.append(("HSET", self._keys.head, "matches", self.ladder.matches_started))
        self._commands += listing_match(self._keys, tournament.id, self.now)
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
        self.ladder.games += games
        self._commands.append(("HINCRBY", self._keys.head, "games", games))

    def erase_matches(self, tournament_ids: Iterable[str]) -> None:
        """Delete matches that have ended, even if versions list them."""
        for tournament_id in tournament_ids:
            self._commands += forgetting_match(self._keys, tournament_id, self.now, at_once=True)

    def erase_ladder(self) -> None:
        """Delete all that is left of a ladder once its matches are erased."""
        self._erases_ladder, ladder = True, self.ladder
        self._commands += in_batches(("UNLINK",), self._keys.all(ladder.entries))
        for entry in ladder.entries.values():
            self._commands += self._indexing("SREM", entry)
            self._commands += forgetting_faults(entry.bot_id, self._keys.faults)
        indexes = (*self._indexes(), keys.CLOSED_LADDERS, keys.LADDERS_DUE)
        self._commands += [("ZREM", index, ladder.id) for index in indexes]
        self._commands += [("HDEL", keys.LADDERS, ladder.id), *forgetting_delivery(ladder.id)]
        self._commands.append(
            ("HINCRBY", keys.owner(str(ladder.record.owner_id)), "storage", -ladder.storage)
        )

    def commit(self, more: Iterable[Command] = ()) -> bool:
        """Returns whether there was anything to write. Raises Stale if someone else committed first."""
        if not self._commands:
            return False
        for change in self._matches.values():
            self._guards += change.guards
            self._commands += change.saving()
        for tournament_id in self._released - self.ladder.open.keys():
            if not self._is_listed(tournament_id):
                self._commands += forgetting_match(self._keys, tournament_id, self.now, self._removes_entry)
        saving = [] if self._erases_ladder else self._saving()
        self._database.commit(self._guards, [*self._commands, *saving, *more])
        return True

    def _saving(self) -> list[Command]:
        """Commands that raise the revision, and bring the record and its creator's storage up to date."""
        ladder, record = self.ladder, self.ladder.record
        ladder.revision = secrets.token_hex(8)
        commands: list[Command] = [("HSET", keys.LADDERS, ladder.id, ladder.revision), due_now(ladder.id)]
        if self._saves_record:
            commands.append(("HSET", self._keys.head, "record", pack_ladder(record)))
            commands.append(("ZREM", keys.CLOSED_LADDERS, ladder.id))
            if record.stopped and record.closes_at:
                commands.append(("ZADD", keys.CLOSED_LADDERS, record.closes_at, ladder.id))
        if record.owner_id and (growth := ladder_bytes(record, len(ladder.entries)) - ladder.storage):
            ladder.storage += growth
            commands += [
                ("HINCRBY", key, "storage", growth) for key in (self._keys.head, keys.owner(record.owner_id))
            ]
        return commands

    def _indexes(self) -> tuple[str, str]:
        return keys.LADDER_ORDER, keys.owner_ladders(str(self.ladder.record.owner_id))

    def _indexing(self, verb: str, entry: Entry) -> list[Command]:
        """There are too many organisers' ladders to search for a bot's entries, so those are indexed."""
        return [
            (verb, keys.bot_ladders(entry.bot_id), self.ladder.id),
            (verb, keys.owner_entries(entry.candidate.owner), f"{entry.bot_id} {self.ladder.id}"),
        ]

    def _is_listed(self, tournament_id: str) -> bool:
        if (tournament := self.results.find(tournament_id)) is None:
            return False
        versions = [self.version(BotVersion(bot.id, label_of(bot))) for bot in tournament.entrants]
        return any(kept and tournament_id in kept.matches for kept in versions)

    def _change_rows(self) -> None:
        self._commands.append(("HSET", self._keys.head, "rows", secrets.token_hex(8)))


def _fields_shown_at_once(entry: Entry) -> tuple[object, ...]:
    """Readers see a change to these at once. The other figures in the standings may be a second old."""
    return entry.name, entry.label, entry.row.version, entry.row.status, entry.paused_at
