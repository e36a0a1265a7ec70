"""A ladder's entries, their versions and its unended matches, with their stored forms."""

from functools import lru_cache
from typing import Literal, NamedTuple

from farkle_arena.ladder import Candidate, Rating, Row, Totals, Version
from farkle_arena.store.core.codec import decode, encode, from_fields

GameResult = Literal["won", "lost", "drew"]


class Entry(NamedTuple):
    """A bot on a ladder, with all that the standings and the matchmaker need of its present version."""

    bot_id: str
    name: str
    connected: bool
    entered_at: float
    labels: tuple[str, ...]  # Of the versions that are kept, the present one last.
    row: Row  # As if it were not paused.
    candidate: Candidate
    paused_at: float | None = None
    pauses: int = 0  # Since it last finished a match.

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


def pack_entry(entry: Entry) -> bytes:
    """One flat object, which holds the fields of the row and the candidate beside the entry's own."""
    fields = entry.candidate._asdict() | entry.row._asdict() | entry._asdict()
    fields["owner_id"] = fields.pop("owner")
    del fields["row"], fields["candidate"], fields["rank"], fields["version"]
    return encode(fields)


@lru_cache(maxsize=2048)  # A ladder is read whole, and few of its entries change between two readings.
def unpack_entry(packed: bytes) -> Entry:
    fields = decode(packed)
    fields["row"] = from_fields(Row, fields | {"rank": None, "version": fields["labels"][-1]})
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
