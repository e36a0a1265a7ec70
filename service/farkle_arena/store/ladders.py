"""Reads ladders, and makes the changes that owners ask for."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from farkle_arena.ladder import new_house
from farkle_arena.settings import Settings

from . import keys
from .bots import Bot, unpack_bot
from .database import WAKE_SCHEDULER, Database, Result, retried
from .errors import Conflict, NotFound
from .keys import LadderKeys
from .ladder_change import Ladder, LadderChange
from .ladder_records import Entry, KeptVersion, unpack_entry, unpack_open_match, unpack_version
from .owners import ADMIN
from .presence import Presence
from .results import Results

ABANDONED_SECONDS = (
    7 * 86_400
)  # A rated bot that has been paused so long may lose its place on a full ladder.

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
    def __init__(self, database: Database, settings: Settings, results: Results) -> None:
        self._database, self._redis = database, database.redis
        self._settings, self._results = settings, results
        self._presence = Presence(database)
        self._read_ladder = database.redis.register_script(_READ_LADDER)
        self._read_career = database.redis.register_script(_READ_CAREER)
        # A class that enters together would only spoil each other's commits.
        self._changing = threading.Lock()

    def revisions(self) -> dict[str, str]:
        """Of those of this arena's ladders that a bot has ever entered."""
        if not self._settings.ladders:
            return {}
        stored = self._redis.hmget(keys.LADDERS, self._settings.ladders)
        return {rules: one.decode() for rules, one in zip(self._settings.ladders, stored, strict=True) if one}

    def read(self, rules: str) -> Ladder:
        own = LadderKeys(rules)
        revision, started, entries, house, unended = self._read_ladder(
            keys=[keys.LADDERS, own.head, own.entries, own.house, own.open], args=[rules]
        )
        return Ladder(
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

    def career(self, rules: str, bot: Bot) -> tuple[Entry | None, list[KeptVersion]]:
        """A bot's entry, which a house bot has none of, and its versions with the present one last."""
        if bot.house:
            return None, [self.house(rules)[bot.id]]
        own = LadderKeys(rules)
        packed, stored = self._read_career(keys=[own.entries, own.versions(bot.id)], args=[bot.id])
        if packed is None:
            raise _not_entered(rules)
        entry, versions = unpack_entry(packed), _as_hash(stored)
        return entry, [unpack_version(versions[label.encode()]) for label in entry.labels]

    def entered(self, bot_id: str) -> list[str]:
        """Those of this arena's ladders that a bot has entered."""
        return self._having(bot_id, self._settings.ladders)

    def change(self, ladder: Ladder, now: float) -> LadderChange:
        return LadderChange(self._database, self._results, ladder, now)

    def enter(self, rules: str, bot_id: str) -> str | None:
        """Returns the id of the bot that was taken off to make room, if the ladder was full."""

        def edit(change: LadderChange) -> str | None:
            if (bot := self._registered(change, bot_id)) is None:
                raise NotFound("bot", "/v1/bots")
            if bot_id in change.ladder.entries:
                change.follow(bot_id, bot)
                change.forgive_pauses(bot_id)
                return None
            removed = self._make_room(change, bot)
            change.enter(bot)
            return removed

        return self._change(rules, edit)

    def leave(self, rules: str, bot_id: str) -> None:
        def edit(change: LadderChange) -> None:
            if bot_id not in change.ladder.entries:
                raise _not_entered(rules)
            change.leave(bot_id)

        self._change(rules, edit)

    def follow(self, bot_id: str) -> None:
        """Take up a bot's new name or version, or its deletion. After a crash, the scheduler does it."""

        def edit(change: LadderChange) -> None:
            change.follow(bot_id, self._registered(change, bot_id))

        for rules in self._having(bot_id, [one.decode() for one in self._redis.hkeys(keys.LADDERS)]):
            self._change(rules, edit)

    def _having(self, bot_id: str, ladders: Collection[str]) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        for rules in ladders:
            pipeline.hexists(LadderKeys(rules).entries, bot_id)
        return [rules for rules, has in zip(ladders, pipeline.execute(), strict=True) if has]

    def _change(self, rules: str, edit: Callable[[LadderChange], Result]) -> Result:
        def attempt() -> Result:
            change = self.change(self.read(rules), self._database.now())
            result = edit(change)
            change.commit(WAKE_SCHEDULER)
            return result

        with self._changing:
            return retried(attempt)

    def _registered(self, change: LadderChange, bot_id: str) -> Bot | None:
        record = self._redis.hget(keys.BOTS, bot_id)
        change.guards.append((keys.BOTS, bot_id, record))
        return unpack_bot(record) if record else None

    def _make_room(self, change: LadderChange, bot: Bot) -> str | None:
        ladder = change.ladder
        most, most_each = self._settings.max_ladder_entries, self._settings.max_ladder_entries_per_owner
        theirs = sum(entry.candidate.owner == bot.owner_id for entry in ladder.entries.values())
        if bot.owner_id != ADMIN and theirs >= most_each:
            detail = f"An owner may have {most_each} bots on a ladder. Take one off it first."
            raise Conflict("too_many_ladder_entries", detail)
        if len(ladder.entries) < most:
            return None
        if (dead := self._dead_entry(ladder)) is None:
            detail = f"A ladder here may have {most} entries, and this one is full. Ask the arena's admin."
            raise Conflict("ladder_full", detail)
        change.leave(dead.bot_id)
        return dead.bot_id

    def _dead_entry(self, ladder: Ladder) -> Entry | None:
        """Of the bots that are away, one that was never rated, or else one that is abandoned.

        A rated bot gets time to come back, or a stranger could delete its ratings by filling the ladder.
        """
        now = self._database.now()
        away = [ladder.entries[bot_id] for bot_id in self.away(list(ladder.entries.values()))]
        away.sort(key=lambda entry: entry.paused_at or now)
        unrated = (entry for entry in away if not self._was_rated(ladder.rules, entry))
        abandoned = (entry for entry in away if now - (entry.paused_at or now) >= ABANDONED_SECONDS)
        return next(unrated, None) or next(abandoned, None)

    def _was_rated(self, rules: str, entry: Entry) -> bool:
        """Whether any of its versions has a rating."""
        if entry.row.rating is not None:
            return True
        versions = self._redis.hvals(LadderKeys(rules).versions(entry.bot_id))
        return any(unpack_version(packed).version.rating for packed in versions)


def _as_hash(flat: list[bytes]) -> dict[bytes, bytes]:
    """A script returns a hash as a list in which fields and values alternate."""
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _house(stored: dict[bytes, bytes]) -> dict[str, KeptVersion]:
    unplayed = {bot_id: KeptVersion(version, 0.0) for bot_id, version in new_house(0.0).items()}
    return unplayed | {bot_id.decode(): unpack_version(packed) for bot_id, packed in stored.items()}


def _not_entered(rules: str) -> NotFound:
    return NotFound("bot on this ladder", f"/v1/ladders/{rules}")
