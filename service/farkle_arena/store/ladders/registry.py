"""Reads ladders, and commits changes to them."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

from farkle_arena.engine import PRESETS
from farkle_arena.ladder.records import HOUSE_ORDER
from farkle_arena.store.bots.presence import Presence
from farkle_arena.store.bots.registry import Bots
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Database, Result, retried
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.core.keys import LadderKeys
from farkle_arena.store.tournaments.results import Results
from farkle_arena.wire.values import find_word

from .change import LadderChange
from .records import (
    Entry,
    KeptVersion,
    Ladder,
    standing_ladder,
    unpack_entry,
    unpack_ladder,
    unpack_open_match,
    unpack_version,
)
from .state import LadderState, unplayed_house

# Each of these reads several keys at one moment. They are scripts because a full Redis refuses MULTI.
_READ_LADDER = """
return {
  redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HMGET', KEYS[2], 'record', 'matches', 'games', 'storage'),
  redis.call('HVALS', KEYS[3]), redis.call('HGETALL', KEYS[4]), redis.call('HGETALL', KEYS[5])
}
"""
_READ_SUMMARY = """
return {
  redis.call('TIME'), redis.call('HMGET', KEYS[1], 'record', 'games', 'rows', 'provisional_house'),
  redis.call('HLEN', KEYS[2]), redis.call('EXISTS', KEYS[3]), redis.call('EXISTS', KEYS[4])
}
"""
_READ_ENTRY = "return {redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HGETALL', KEYS[2])}"


class Summary(NamedTuple):
    """What can be said of a ladder without reading its entries."""

    record: Ladder
    closed: bool
    entries: int
    games: int
    was_entered: bool
    has_table: bool
    provisional_house: int  # How many house bots are not yet ranked.
    # It changes with the record, and whenever a row comes, goes, or changes its name, version or status.
    rows_revision: tuple[bytes | None, bool]


class Ladders:
    def __init__(self, database: Database, offered: Sequence[str], bots: Bots, results: Results) -> None:
        self._database, self._redis = database, database.redis
        self._offered, self._bots, self._results = offered, bots, results
        self._presence = Presence(database)
        self._read_ladder = database.redis.register_script(_READ_LADDER)
        self._read_summary = database.redis.register_script(_READ_SUMMARY)
        self._read_entry = database.redis.register_script(_READ_ENTRY)
        # A ladder's changes take turns within a process, or many bots that enter at once would keep retrying.
        self._locks: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def find(self, reference: str) -> Ladder | None:
        """By its id, or by the preset of a standing ladder as it was typed."""
        if keys.is_id(reference):
            return next(iter(self._organised([reference])), None)
        preset = find_word(reference, self._offered)
        return standing_ladder(preset) if preset else None

    def get(self, reference: str) -> Ladder:
        if ladder := self.find(reference):
            return ladder
        if keys.is_id(reference):
            raise _deleted()
        raise NotFound(f"ladder; this arena has {', '.join(self._offered) or 'none'}", "/v1/ladders")

    def page(self, before: float | None, count: int, owner_id: str | None = None) -> list[Ladder]:
        """Organisers' ladders, newest first. A `count` of -1 gives them all."""
        index = keys.LADDER_ORDER if owner_id is None else keys.owner_ladders(owner_id)
        newest = "+inf" if before is None else f"({before!r}"
        ids = self._redis.zrevrangebyscore(index, newest, "-inf", start=0, num=count)
        return self._organised(_decoded(ids))

    def closed_before(self, time: float, count: int) -> list[str]:
        """The ids of up to `count` ladders that closed before then."""
        return _decoded(self._redis.zrangebyscore(keys.CLOSED_LADDERS, "-inf", time, start=0, num=count))

    def read(self, ladder_id: str) -> LadderState:
        own = LadderKeys(ladder_id)
        revision, (record, *counts), entries, house, unended = self._read_ladder(
            keys=[keys.LADDERS, own.head, own.entries, own.house, own.open], args=[ladder_id]
        )
        matches_started, games, storage = (int(count or 0) for count in counts)
        return LadderState(
            _record(ladder_id, record),
            revision and revision.decode(),
            {entry.bot_id: entry for entry in map(unpack_entry, entries)},
            _house(_as_hash(house)),
            {one.decode(): unpack_open_match(packed) for one, packed in _as_hash(unended).items()},
            was_entered=bool(house),
            matches_started=matches_started,
            games=games,
            storage=storage,
        )

    def summary(self, ladder_id: str) -> Summary:
        own = LadderKeys(ladder_id)
        (seconds, microseconds), (packed, games, rows, provisional), entries, house, table = (
            self._read_summary(keys=[own.head, own.entries, own.house, own.table])
        )
        record = _record(ladder_id, packed)
        closed = record.is_closed(int(seconds) + int(microseconds) / 1e6)
        return Summary(
            record,
            closed,
            entries,
            games=int(games or 0),
            was_entered=bool(house),
            has_table=bool(table),
            provisional_house=int(provisional or 0),
            rows_revision=(rows or games, closed),  # Format 2 kept no revision of the rows.
        )

    def entries(self, ladder_id: str) -> list[Entry]:
        return [unpack_entry(packed) for packed in self._redis.hvals(LadderKeys(ladder_id).entries)]

    def away(self, entries: Sequence[Entry]) -> set[str]:
        """A connected bot that nobody polls for is away, though the ladder pauses it only at its turn."""
        away = {entry.bot_id for entry in entries if entry.paused_at is not None}
        sightings = self._presence.of([entry.bot_id for entry in entries if entry.connected])
        return away | {bot_id for bot_id, seen in sightings.items() if seen.status == "away"}

    def house(self, ladder_id: str) -> dict[str, KeptVersion]:
        return _house(self._redis.hgetall(LadderKeys(ladder_id).house))

    def bot_on(self, ladder_id: str, reference: str) -> str | None:
        """The id of the house bot or entry with this id or name. An entry may outlive its bot."""
        bot = self._bots.find(reference)
        bot_id = bot.id if bot else reference
        return bot_id if bot_id in HOUSE_ORDER or self._having(bot_id, [ladder_id]) else None

    def entry_and_versions(self, ladder_id: str, bot_id: str) -> tuple[Entry | None, list[KeptVersion]]:
        """A bot's entry, which a house bot has none of, and its versions with the present one last."""
        if bot_id in HOUSE_ORDER:
            return None, [self.house(ladder_id)[bot_id]]
        own = LadderKeys(ladder_id)
        packed, stored = self._read_entry(keys=[own.entries, own.versions(bot_id)], args=[bot_id])
        if packed is None:
            raise not_entered(ladder_id)
        entry, versions = unpack_entry(packed), _as_hash(stored)
        return entry, [unpack_version(versions[label.encode()]) for label in entry.labels]

    def entered(self, bot_id: str) -> list[str]:
        """The standing ladders that a bot has entered. Only those lend it to other people's tournaments."""
        return self._having(bot_id, self._offered)

    def ladders_of(self, bot_id: str) -> list[Ladder]:
        """The standing ladders that a bot is on, and then the organisers', open or closed."""
        organised = sorted(self._organised(self._organised_ids_of(bot_id)), key=lambda one: one.created_at)
        return [*map(standing_ladder, self.entered(bot_id)), *organised]

    def entered_anywhere(self, bot_id: str) -> list[str]:
        """The ids of those, and of the standing ladders that this arena no longer offers."""
        return [*self._having(bot_id, PRESETS), *self._organised_ids_of(bot_id)]

    def entered_last(self, bot_id: str, ladder_ids: Sequence[str]) -> str:
        """The one of these ladders that the bot entered last. For a house bot it is the first of them."""
        pipeline = self._redis.pipeline(transaction=False)
        for ladder_id in ladder_ids:
            pipeline.hget(LadderKeys(ladder_id).entries, bot_id)
        times = [unpack_entry(packed).entered_at if packed else 0.0 for packed in pipeline.execute()]
        return ladder_ids[times.index(max(times))]

    def bots_of_owner(self, owner_id: str) -> set[str]:
        """The ids of the owner's bots that are on an organiser's ladder, including deleted bots."""
        return {pair.split()[0] for pair in _decoded(self._redis.smembers(keys.owner_entries(owner_id)))}

    def match_ids(self, ladder_id: str, count: int = 0) -> list[str]:
        """The tournament ids of its stored matches: up to `count`, or else all. Some may have expired."""
        return _decoded(self._redis.zrange(LadderKeys(ladder_id).matches, 0, count - 1))

    def was_rated(self, ladder_id: str, entry: Entry) -> bool:
        """Whether any of the entry's versions has a rating."""
        if entry.row.rating is not None:
            return True
        versions = self._redis.hvals(LadderKeys(ladder_id).versions(entry.bot_id))
        return any(unpack_version(packed).version.rating for packed in versions)

    def begin_change(self, ladder: LadderState, now: float) -> LadderChange:
        """For a caller that already has the ladder, and commits the change itself."""
        return LadderChange(self._database, self._results, ladder, now)

    def add(self, record: Ladder, edit: Callable[[LadderChange], None]) -> None:
        """Store a new ladder. `edit` runs again whenever one of the guards that it added fails."""

        def attempt() -> None:
            change = self.begin_change(LadderState(record), record.created_at)
            change.add()
            edit(change)
            change.commit(WAKE_SCHEDULER)

        retried(attempt)

    def change(self, ladder_id: str, edit: Callable[[LadderChange], Result]) -> Result:
        """Read, edit and commit a ladder. `edit` runs again whenever someone else commits first."""

        def attempt() -> Result:
            change = self.begin_change(self.read(ladder_id), self._database.now())
            result = edit(change)
            change.commit(WAKE_SCHEDULER)
            return result

        lock = self._locks.setdefault(ladder_id, threading.Semaphore())
        with lock:
            return retried(attempt)

    def _organised(self, ids: Sequence[str]) -> list[Ladder]:
        """Those of the ladders that still exist."""
        pipeline = self._redis.pipeline(transaction=False)
        for ladder_id in ids:
            pipeline.hget(LadderKeys(ladder_id).head, "record")
        return [unpack_ladder(packed) for packed in pipeline.execute() if packed]

    def _organised_ids_of(self, bot_id: str) -> list[str]:
        return _decoded(self._redis.smembers(keys.bot_ladders(bot_id)))

    def _having(self, bot_id: str, ladder_ids: Collection[str]) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        for ladder_id in ladder_ids:
            pipeline.hexists(LadderKeys(ladder_id).entries, bot_id)
        return [one for one, has in zip(ladder_ids, pipeline.execute(), strict=True) if has]


def _decoded(values: Collection[bytes]) -> list[str]:
    return [value.decode() for value in values]


def _record(ladder_id: str, packed: bytes | None) -> Ladder:
    if not keys.is_id(ladder_id):
        return standing_ladder(ladder_id)
    if packed is None:
        raise _deleted()
    return unpack_ladder(packed)


def _as_hash(flat: list[bytes]) -> dict[bytes, bytes]:
    """A script returns a hash as a list in which fields and values alternate."""
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _house(stored: dict[bytes, bytes]) -> dict[str, KeptVersion]:
    return unplayed_house() | {bot_id.decode(): unpack_version(packed) for bot_id, packed in stored.items()}


def _deleted() -> NotFound:
    return NotFound("ladder; it may have been deleted", "the link that its organiser gave you")


def not_entered(ladder_id: str) -> NotFound:
    return NotFound("bot on this ladder", f"/v1/ladders/{ladder_id}")
