"""A ladder, its entries, their versions and its unended matches, with their stored forms."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from farkle_arena.engine import PRESETS, Rules
from farkle_arena.ladder import Candidate, Rating, Row, Totals, Version
from farkle_arena.store.core.codec import decode, encode, from_fields
from farkle_arena.store.core.keys import LadderKeys
from farkle_arena.store.notifications.records import Receiver
from farkle_arena.wire import rules_fragment, stored_rules

GameResult = Literal["won", "lost", "drew"]


@dataclass
class Ladder:
    """A ladder's terms. A standing ladder's are not stored, and its id is the name of its preset."""

    id: str
    name: str
    owner_id: str | None  # None for a standing ladder.
    rules: Rules
    created_at: float = 0.0
    closes_at: float | None = None
    entry_code: str | None = field(default=None, repr=False)
    receiver: Receiver | None = None  # Where its close is posted.
    roster_bytes: int = 0
    stopped: bool = False  # Its closing time has come, and its matches have since been called off.

    @property
    def keys(self) -> LadderKeys:
        return LadderKeys(self.id)

    @property
    def standing(self) -> bool:
        return self.owner_id is None

    @property
    def has_roster(self) -> bool:
        return self.roster_bytes > 0

    def is_closed(self, now: float) -> bool:
        return self.stopped or (self.closes_at is not None and self.closes_at <= now)


def standing_ladder(preset: str) -> Ladder:
    return Ladder(preset, f"The {preset} ladder", None, PRESETS[preset].rules)


class Entry(NamedTuple):
    """A bot on a ladder, with all that the standings and the matchmaker need of its versions."""

    bot_id: str
    name: str
    connected: bool
    entered_at: float
    labels: tuple[str, ...]  # Of the versions that are kept, the present one last.
    row: Row  # Of the version that counts, as if the bot were not paused.
    candidate: Candidate  # Of the present version.
    paused_at: float | None = None
    pauses: int = 0  # Since it last finished a match.
    deleted: bool = False  # Its bot is gone. The entry stays for its figures, and is paused for good.

    @property
    def label(self) -> str:
        return self.labels[-1]


class KeptVersion(NamedTuple):
    """A version, and what is kept of its games."""

    version: Version
    since: float
    played_at: float | None = None
    matches: tuple[str, ...] = ()  # The tournament ids of its latest matches, the latest last.
    opponent: str | None = None  # In the latest match.
    results: tuple[tuple[int, GameResult], ...] = ()  # That match's last games, as number and result.


class BotVersion(NamedTuple):
    """One version of one bot."""

    bot_id: str
    label: str


class OpenMatch(NamedTuple):
    """A match that has not ended. A `held` match is paused until both players can go on with it."""

    players: tuple[BotVersion, ...]
    held: bool = False
    counted: tuple[Totals, ...] = (Totals(), Totals())  # By side: the games already added to its version.


def pack_ladder(ladder: Ladder) -> bytes:
    return encode(vars(ladder) | {"rules": rules_fragment(ladder.rules)})


def unpack_ladder(packed: bytes) -> Ladder:
    fields = decode(packed)
    return from_fields(Ladder, fields | {"rules": stored_rules(fields["rules"])})


def pack_entry(entry: Entry) -> bytes:
    """One flat object, which holds the fields of the row and the candidate beside the entry's own."""
    fields = entry.candidate._asdict() | entry.row._asdict() | entry._asdict()
    fields["owner_id"] = fields.pop("owner")
    del fields["row"], fields["candidate"], fields["rank"]
    return encode(fields)


@lru_cache(maxsize=2048)  # A ladder is read whole, and few of its entries change between two readings.
def unpack_entry(packed: bytes) -> Entry:
    fields = decode(packed)
    fields["row"] = from_fields(Row, {"rank": None, "version": fields["labels"][-1]} | fields)
    fields["candidate"] = from_fields(Candidate, fields | {"owner": fields["owner_id"]})
    return from_fields(Entry, fields)


def pack_version(kept: KeptVersion) -> bytes:
    """One flat object, which holds the version's fields beside the others."""
    fields = kept.version._asdict() | kept._asdict()
    fields["calls"] = fields.pop("house_matches")
    fields["rating"] = kept.version.rating and kept.version.rating._asdict()
    del fields["version"]
    return encode(fields)


def unpack_version(packed: bytes) -> KeptVersion:
    fields = decode(packed)
    fields["rating"] = fields["rating"] and from_fields(Rating, fields["rating"])
    fields["version"] = from_fields(Version, fields | {"house_matches": fields["calls"]})
    return from_fields(KeptVersion, fields)


def pack_open_match(match: OpenMatch) -> bytes:
    return encode(match._asdict())


def unpack_open_match(packed: bytes) -> OpenMatch:
    return from_fields(OpenMatch, decode(packed))
