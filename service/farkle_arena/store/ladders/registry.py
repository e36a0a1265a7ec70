"""Reads ladders, and commits changes to them."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from farkle_arena.ladder import new_house
from farkle_arena.store.bots.presence import Presence
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Database, Result, retried
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.core.keys import LadderKeys
from farkle_arena.store.tournaments.results import Results

from .change import LadderChange, LadderState
from .records import Entry, KeptVersion, unpack_entry, unpack_open_match, unpack_version

# Each of these reads several keys at one moment. They are scripts because a full Redis refuses MULTI.
_READ_LADDER = """
return {
  redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HGET', KEYS[2], 'matches'),
  redis.call('HVALS', KEYS[3]), redis.call('HGETALL', KEYS[4]), redis.call('HGETALL', KEYS[5])
}
"""
_READ_CAREER = "return {redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HGETALL', KEYS[2])}"


class Summary(NamedTuple):
    entries: int
    games: int
    roster: bytes | None  # It changes whenever a row comes, goes, or changes its name, version or status.


class Ladders:
    def __init__(self, database: Database, offered: Sequence[str], results: Results) -> None:
        self._database, self._redis = database, database.redis
        self._offered, self._results = offered, results
        self._presence = Presence(database)
        self._read_ladder = database.redis.register_script(_READ_LADDER)
        self._read_career = database.redis.register_script(_READ_CAREER)
        # Changes take turns within a process, or many bots that enter at once would keep retrying.
        self._changing = threading.Lock()

    def revisions(self) -> dict[str, str]:
        """The revision of each ladder that this arena offers and that a bot has ever entered."""
        if not self._offered:
            return {}
        stored = self._redis.hmget(keys.LADDERS, self._offered)
        return {rules: one.decode() for rules, one in zip(self._offered, stored, strict=True) if one}

    def read(self, rules: str) -> LadderState:
        own = LadderKeys(rules)
        revision, started, entries, house, unended = self._read_ladder(
            keys=[keys.LADDERS, own.head, own.entries, own.house, own.open], args=[rules]
        )
        return LadderState(
            rules,
            revision and revision.decode(),
            {entry.bot_id: entry for entry in map(unpack_entry, entries)},
            _house(_as_hash(house)),
            {one.decode(): unpack_open_match(packed) for one, packed in _as_hash(unended).items()},
            int(started or 0),
        )

    def summary(self, rules: str) -> Summary:
        own = LadderKeys(rules)
        entries, (games, roster) = (
            self._redis.pipeline(transaction=False)
            .hlen(own.entries)
            .hmget(own.head, "games", "roster")
            .execute()
        )
        return Summary(entries, int(games or 0), roster)

    def entries(self, rules: str) -> list[Entry]:
        return [unpack_entry(packed) for packed in self._redis.hvals(LadderKeys(rules).entries)]

    def away(self, entries: Sequence[Entry]) -> set[str]:
        """A connected bot that nobody polls for is away, though the ladder pauses it only at its turn."""
        away = {entry.bot_id for entry in entries if entry.paused_at is not None}
        sightings = self._presence.of([entry.bot_id for entry in entries if entry.connected])
        return away | {bot_id for bot_id, seen in sightings.items() if seen.status == "away"}

    def house(self, rules: str) -> dict[str, KeptVersion]:
        return _house(self._redis.hgetall(LadderKeys(rules).house))

    def career(self, rules: str, bot: RegisteredBot) -> tuple[Entry | None, list[KeptVersion]]:
        """A bot's entry, which a house bot has none of, and its versions with the present one last."""
        if bot.house:
            return None, [self.house(rules)[bot.id]]
        own = LadderKeys(rules)
        packed, stored = self._read_career(keys=[own.entries, own.versions(bot.id)], args=[bot.id])
        if packed is None:
            raise not_entered(rules)
        entry, versions = unpack_entry(packed), _as_hash(stored)
        return entry, [unpack_version(versions[label.encode()]) for label in entry.labels]

    def entered(self, bot_id: str) -> list[str]:
        """Those of this arena's ladders that a bot has entered."""
        return self._having(bot_id, self._offered)

    def entered_anywhere(self, bot_id: str) -> list[str]:
        """Likewise, but including the ladders that this arena no longer offers."""
        return self._having(bot_id, [one.decode() for one in self._redis.hkeys(keys.LADDERS)])

    def was_rated(self, rules: str, entry: Entry) -> bool:
        """Whether any of the entry's versions has a rating."""
        if entry.row.rating is not None:
            return True
        versions = self._redis.hvals(LadderKeys(rules).versions(entry.bot_id))
        return any(unpack_version(packed).version.rating for packed in versions)

    def begin_change(self, ladder: LadderState, now: float) -> LadderChange:
        """For a caller that already has the ladder, and commits the change itself."""
        return LadderChange(self._database, self._results, ladder, now)

    def change(self, rules: str, edit: Callable[[LadderChange], Result]) -> Result:
        """Read, edit and commit a ladder. `edit` runs again whenever someone else commits first."""

        def attempt() -> Result:
            change = self.begin_change(self.read(rules), self._database.now())
            result = edit(change)
            change.commit(WAKE_SCHEDULER)
            return result

        with self._changing:
            return retried(attempt)

    def _having(self, bot_id: str, ladders: Collection[str]) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        for rules in ladders:
            pipeline.hexists(LadderKeys(rules).entries, bot_id)
        return [rules for rules, has in zip(ladders, pipeline.execute(), strict=True) if has]


def _as_hash(flat: list[bytes]) -> dict[bytes, bytes]:
    """A script returns a hash as a list in which fields and values alternate."""
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _house(stored: dict[bytes, bytes]) -> dict[str, KeptVersion]:
    unplayed = {bot_id: KeptVersion(version, 0.0) for bot_id, version in new_house(0.0).items()}
    return unplayed | {bot_id.decode(): unpack_version(packed) for bot_id, packed in stored.items()}


def not_entered(rules: str) -> NotFound:
    return NotFound("bot on this ladder", f"/v1/ladders/{rules}")
