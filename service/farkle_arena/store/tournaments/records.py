"""A tournament, a match and a checkpoint, with their stored forms."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.engine import Rules
from farkle_arena.store.bots.registry import OLD_BOT_DEFAULTS, RegisteredBot, folded
from farkle_arena.store.core.codec import decode, encode, from_fields
from farkle_arena.store.core.keys import LadderKeys, TournamentKeys
from farkle_arena.store.notifications.records import Receiver
from farkle_arena.tournament.formats import Format, Lineup, RankBy
from farkle_arena.tournament.match import Match
from farkle_arena.tournament.standings import Figure, ranked_by
from farkle_arena.wire import rules_fragment, stored_rules

Status = Literal["scheduled", "running", "finished", "cancelled", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)
# These are fields of the tournament's hash, beside its record, so that a commit can add to them.
_COUNTERS = ("revision", "games_done", "games_total")


@dataclass
class Tournament:
    """`entrants` are copies of the bots as they were at the start, in seed order."""

    id: str
    name: str
    owner_id: str
    rules: Rules
    format: Format
    rounds: int | None
    games_per_match: int
    timeout_ms: int
    rank_by: RankBy
    entry: Literal["closed", "open"]
    entry_code_digest: str | None
    seed: str = field(repr=False)
    seed_chosen: bool
    entrants: list[RegisteredBot]
    created_at: float
    starts_at: float | None
    started_at: float | None = None
    ended_at: float | None = None
    status: Status = "scheduled"
    reason: str | None = None
    disqualified: list[int] = field(default_factory=list)
    players_per_game: int = 2
    exact_offers: bool = True  # False for one that was made when `five-dice` could only be estimated.
    ladder: str | None = None  # The ladder that this is one match of.
    borrowed: frozenset[str] = frozenset()  # The ids of the entrants that its creator took from a ladder.
    # The borrowed entrants that are among the `disqualified` only because they left the ladder.
    withdrawn: list[int] = field(default_factory=list)
    follows: str | None = None  # The id of the tournament that this is a later round of.
    entry_code: str | None = field(default=None, repr=False)  # Format 1 kept only its digest.
    roster_bytes: int = 0
    receiver: Receiver | None = None  # Where its end is posted.
    revision: int = 0
    games_done: int = 0
    games_total: int = 0

    @property
    def keys(self) -> TournamentKeys:
        return TournamentKeys(self.id)

    @property
    def table_key(self) -> str:
        """Where its solved house rules are kept. A ladder's matches share one table."""
        return LadderKeys(self.ladder).table if self.ladder else self.keys.table

    @property
    def has_roster(self) -> bool:
        return self.roster_bytes > 0

    @property
    def ended(self) -> bool:
        return self.status not in ("scheduled", "running")

    @property
    def lineup(self) -> Lineup:
        size, disqualified = len(self.entrants), frozenset(self.disqualified)
        return Lineup(
            self.format, size, self.games_per_match, self.rounds, disqualified, self.players_per_game
        )

    @property
    def ranked_by(self) -> Figure:
        return ranked_by(self.lineup, self.rank_by)

    def timeout_ms_for(self, bot: RegisteredBot) -> int:
        """A borrowed bot's owner agreed to the ladder's deadline, and to no shorter one."""
        return max(self.timeout_ms, DEFAULT_TIMEOUT_MS) if bot.id in self.borrowed else self.timeout_ms

    def entrant_named(self, id_or_name: str) -> int | None:
        """The index among the entrants of the bot with this id or name."""
        name = folded(id_or_name)
        for entrant, bot in enumerate(self.entrants):
            if id_or_name == bot.id or name == folded(bot.name):
                return entrant
        return None

    def match_id(self, number: int) -> str:
        return match_id_of(self.id, number)


def match_id_of(tournament_id: str, number: int) -> str:
    return f"match_{tournament_id.partition('_')[2]}_{number}"


def split_match_id(match_id: str) -> tuple[str, int] | None:
    """The tournament's id and the match's number."""
    kind, _, rest = match_id.partition("_")
    digits, _, number = rest.partition("_")
    valid = kind == "match" and number.isascii() and number.isdigit() and len(number) < 10
    return (f"tournament_{digits}", int(number)) if valid else None


def pack_tournament(tournament: Tournament) -> bytes:
    fields = {name: value for name, value in vars(tournament).items() if name not in _COUNTERS}
    return encode(fields | {"rules": rules_fragment(tournament.rules)})


def unpack_tournament(head: dict[bytes, bytes]) -> Tournament:
    """From the fields of its hash. The caller may change what it gets."""
    cached = _unpack_record(head[b"record"])
    counters: dict[str, Any] = {name: int(head.get(name.encode(), 0)) for name in _COUNTERS}
    return replace(
        cached,
        entrants=list(cached.entrants),
        disqualified=list(cached.disqualified),
        withdrawn=list(cached.withdrawn),
        **counters,
    )


@lru_cache(maxsize=64)  # Every poll and every job reads the record, which seldom changes.
def _unpack_record(packed: bytes) -> Tournament:
    fields = decode(packed)
    fields.setdefault("exact_offers", False)
    fields["rules"] = stored_rules(fields["rules"])
    fields["entrants"] = [{**OLD_BOT_DEFAULTS, "version": None, **bot} for bot in fields["entrants"]]
    fields["reason"] = fields["reason"] and _in_plain_words(fields["reason"])
    return from_fields(Tournament, fields)


def _in_plain_words(reason: str) -> str:
    """Visitors read a reason, and those that earlier releases stored name fields of the API."""
    reason = reason.replace("entered at starts_at.", "entered by the start time.")
    return reason.replace("Lower games_per_match,", "Play fewer games a match,")


def pack_match(match: Match) -> bytes:
    return encode(match)


def unpack_match(packed: bytes) -> Match:
    fields = decode(packed)
    for tally in fields["tallies"]:  # Earlier releases did not store these two.
        tally.setdefault("seats", len(fields["sides"]))
        tally.setdefault("best_moves", None if tally["decisions"] else 0)
    return from_fields(Match, fields)


class Checkpoint(NamedTuple):
    """What a match needs, beyond its saved games, to go on where it stopped."""

    games: dict[int, bytes]  # The choices so far, by game number.
    failures: tuple[int, ...] = (0, 0)  # Each side's failed calls in a row.


def pack_checkpoint(checkpoint: Checkpoint) -> bytes:
    return encode(checkpoint._asdict() | {"games": list(checkpoint.games.items())})


def unpack_checkpoint(packed: bytes | None, seats: int = 2) -> Checkpoint:
    if packed is None:
        return Checkpoint({}, (0,) * seats)
    fields = decode(packed)
    return from_fields(Checkpoint, fields | {"games": dict(fields["games"])})
