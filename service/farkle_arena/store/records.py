"""A tournament, a match and a checkpoint, with their stored forms.

A field added within a format is read with a default. Any other change to a form needs a step in `upgrades`.
"""

import base64
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import orjson

from farkle_arena.engine import Rules
from farkle_arena.protocol.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.tournament.formats import Field, Format
from farkle_arena.tournament.match import Match, Tally
from farkle_arena.tournament.skill import Moments
from farkle_arena.tournament.standings import Figure, RankBy, ranked_by
from farkle_arena.wire import Json, rules_fragment, stored_rules

from .bots import Bot, bot_record, folded, read_bot_record
from .keys import TournamentKeys

Status = Literal["scheduled", "running", "finished", "cancelled", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)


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
    entrants: list[Bot]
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
    # Those of the `disqualified` that were borrowed, and struck out because they left the ladder.
    withdrawn: list[int] = field(default_factory=list)
    follows: str | None = None  # The id of the tournament that this is a later round of.
    entry_code: str | None = field(default=None, repr=False)  # Format 1 kept only its digest.
    # These three are stored beside the record, so that a commit can add to them.
    revision: int = 0
    games_done: int = 0
    games_total: int = 0

    @property
    def keys(self) -> TournamentKeys:
        return TournamentKeys(self.id)

    @property
    def ended(self) -> bool:
        return self.status not in ("scheduled", "running")

    @property
    def lineup(self) -> Field:
        size, disqualified = len(self.entrants), frozenset(self.disqualified)
        return Field(
            self.format, size, self.games_per_match, self.rounds, disqualified, self.players_per_game
        )

    @property
    def ranked_by(self) -> Figure:
        return ranked_by(self.lineup, self.rank_by)

    def timeout_ms_for(self, bot: Bot) -> int:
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
    return orjson.dumps(
        {
            "id": tournament.id,
            "name": tournament.name,
            "owner_id": tournament.owner_id,
            "rules": rules_fragment(tournament.rules),
            "format": tournament.format,
            "rounds": tournament.rounds,
            "games_per_match": tournament.games_per_match,
            "timeout_ms": tournament.timeout_ms,
            "rank_by": tournament.rank_by,
            "entry": tournament.entry,
            "entry_code_digest": tournament.entry_code_digest,
            "entry_code": tournament.entry_code,
            "seed": tournament.seed,
            "seed_chosen": tournament.seed_chosen,
            "entrants": [bot_record(bot) for bot in tournament.entrants],
            "created_at": tournament.created_at,
            "starts_at": tournament.starts_at,
            "started_at": tournament.started_at,
            "ended_at": tournament.ended_at,
            "status": tournament.status,
            "reason": tournament.reason,
            "disqualified": tournament.disqualified,
            "players_per_game": tournament.players_per_game,
            "exact_offers": tournament.exact_offers,
            "ladder": tournament.ladder,
            "borrowed": sorted(tournament.borrowed),
            "withdrawn": tournament.withdrawn,
            "follows": tournament.follows,
        }
    )


def unpack_tournament(head: dict[bytes, bytes]) -> Tournament:
    """From the fields of its hash. The caller may change what it gets."""
    shared = _unpack_record(head[b"record"])
    return replace(
        shared,
        entrants=list(shared.entrants),
        disqualified=list(shared.disqualified),
        withdrawn=list(shared.withdrawn),
        revision=int(head.get(b"revision", 0)),
        games_done=int(head.get(b"games_done", 0)),
        games_total=int(head.get(b"games_total", 0)),
    )


@lru_cache(maxsize=64)  # Every poll and every job reads the record, which seldom changes.
def _unpack_record(packed: bytes) -> Tournament:
    record = orjson.loads(packed)
    return Tournament(
        id=record["id"],
        name=record["name"],
        owner_id=record["owner_id"],
        rules=stored_rules(record["rules"]),
        format=record["format"],
        rounds=record["rounds"],
        games_per_match=record["games_per_match"],
        timeout_ms=record["timeout_ms"],
        rank_by=record["rank_by"],
        entry=record["entry"],
        entry_code_digest=record["entry_code_digest"],
        entry_code=record.get("entry_code"),
        seed=record["seed"],
        seed_chosen=record["seed_chosen"],
        entrants=[read_bot_record(bot) for bot in record["entrants"]],
        created_at=record["created_at"],
        starts_at=record["starts_at"],
        started_at=record["started_at"],
        ended_at=record["ended_at"],
        status=record["status"],
        reason=record["reason"] and _in_plain_words(record["reason"]),
        disqualified=record["disqualified"],
        players_per_game=record.get("players_per_game", 2),
        exact_offers=record.get("exact_offers", False),
        ladder=record.get("ladder"),
        borrowed=frozenset(record.get("borrowed", ())),
        withdrawn=record.get("withdrawn", []),
        follows=record.get("follows"),
    )


def _in_plain_words(reason: str) -> str:
    """Visitors read a reason, and those that earlier releases stored name fields of the API."""
    reason = reason.replace("entered at starts_at.", "entered by the start time.")
    return reason.replace("Lower games_per_match,", "Play fewer games a match,")


def pack_match(match: Match) -> bytes:
    return orjson.dumps(
        {
            "number": match.number,
            "round": match.round,
            "sides": match.sides,
            "length": match.length,
            "plays_on": match.plays_on,
            "by_skill": match.by_skill,
            "games": match.games,
            "tallies": [_tally_record(tally) for tally in match.tallies],
        },
        option=orjson.OPT_NON_STR_KEYS,
    )


def unpack_match(packed: bytes) -> Match:
    record = orjson.loads(packed)
    seats = len(record["sides"])
    return Match(
        number=record["number"],
        round=record["round"],
        sides=tuple(record["sides"]),
        length=record["length"],
        plays_on=record["plays_on"],
        by_skill=record.get("by_skill", False),
        games=record["games"],
        tallies=tuple([_read_tally_record(tally, seats) for tally in record["tallies"]]),
    )


def _tally_record(tally: Tally) -> dict[str, object]:
    return {
        "wins": tally.wins,
        "draws": tally.draws,
        "forfeits": tally.forfeits,
        "faults": tally.faults,
        "decisions": tally.decisions,
        "best_moves": tally.best_moves,
        "errors": tally.errors,
        "pairs": [tally.pairs.pairs, tally.pairs.mean, tally.pairs.squares],
        "unpaired": tally.unpaired,
        "latency": tally.latency,
        "versions": tally.versions,
    }


def _read_tally_record(record: Json, seats: int) -> Tally:
    pairs, mean, squares = record["pairs"]
    return Tally(
        wins=record["wins"],
        draws=record["draws"],
        forfeits=record["forfeits"],
        faults=record["faults"],
        decisions=record["decisions"],
        best_moves=record.get("best_moves", None if record["decisions"] else 0),
        errors=record["errors"],
        pairs=Moments(pairs=pairs, mean=mean, squares=squares),
        unpaired=record["unpaired"],
        latency={int(bucket): count for bucket, count in record["latency"].items()},
        seats=seats,
        versions=tuple(record.get("versions", ())),
    )


class Checkpoint(NamedTuple):
    """What a match needs, beyond its saved games, to go on where it stopped."""

    games: dict[int, bytes]  # The choices so far, by game number.
    failures: tuple[int, ...] = (0, 0)  # Each side's failed calls in a row.


def pack_checkpoint(checkpoint: Checkpoint) -> bytes:
    games = [(number, base64.b64encode(choices).decode()) for number, choices in checkpoint.games.items()]
    return orjson.dumps({"games": games, "failures": checkpoint.failures})


def unpack_checkpoint(packed: bytes | None, seats: int = 2) -> Checkpoint:
    if packed is None:
        return Checkpoint({}, (0,) * seats)
    record = orjson.loads(packed)
    games = {number: base64.b64decode(choices) for number, choices in record["games"]}
    return Checkpoint(games=games, failures=tuple(record["failures"]))
