"""The stored forms of a tournament, a match and a game. Changing one means a new format version."""

import base64
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import orjson

from farkle_arena.engine import Rules
from farkle_arena.tournament.formats import Field, Format
from farkle_arena.tournament.match import Match, Tally
from farkle_arena.tournament.skill import Moments
from farkle_arena.tournament.standings import RankBy
from farkle_arena.wire import Json, read_rules, rules_fragment

from .bots import Bot, folded
from .keys import TournamentKeys

Status = Literal["scheduled", "running", "finished", "cancelled", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)
COUNTS = ("revision", "games_done", "games_total")  # Beside the record, so that a commit can add to them.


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
        return Field(
            self.format, len(self.entrants), self.games_per_match, self.rounds, frozenset(self.disqualified)
        )

    def place_of(self, id_or_name: str) -> int | None:
        for place, bot in enumerate(self.entrants):
            if id_or_name == bot.id or folded(id_or_name) == folded(bot.name):
                return place
        return None

    def match_id(self, number: int) -> str:
        return f"match_{self.id.partition('_')[2]}_{number}"


def split_match_id(match_id: str) -> tuple[str, int] | None:
    """The tournament's id and the match's number."""
    kind, _, rest = match_id.partition("_")
    digits, _, number = rest.partition("_")
    valid = kind == "match" and number.isascii() and number.isdigit() and len(number) < 10
    return (f"tournament_{digits}", int(number)) if valid else None


def pack_tournament(tournament: Tournament) -> bytes:
    record = {name: value for name, value in vars(tournament).items() if name not in COUNTS}
    return orjson.dumps(record | {"rules": rules_fragment(tournament.rules)})


def unpack_tournament(head: dict[bytes, bytes]) -> Tournament:
    record = orjson.loads(head[b"record"])
    record["rules"] = read_rules(record["rules"])
    record["entrants"] = [Bot(**bot) for bot in record["entrants"]]
    record |= {name: int(head.get(name.encode(), 0)) for name in COUNTS}
    return Tournament(**record)


def pack_match(match: Match) -> bytes:
    return orjson.dumps(match, default=list, option=orjson.OPT_NON_STR_KEYS)


def _unpack_tally(tally: Json) -> Tally:
    latency = {int(bucket): count for bucket, count in tally["latency"].items()}
    tally |= {"pairs": Moments(*tally["pairs"]), "latency": latency}
    return Tally(**tally)


def unpack_match(packed: bytes) -> Match:
    record = orjson.loads(packed)
    tallies = tuple(map(_unpack_tally, record["tallies"]))
    return Match(**record | {"sides": tuple(record["sides"]), "tallies": tallies})


class Checkpoint(NamedTuple):
    """What a match needs, beyond its saved games, to go on where it stopped."""

    games: dict[int, bytes]  # The choices so far, by game number.
    failures: tuple[int, int] = (0, 0)  # Each side's failed calls in a row.


def pack_checkpoint(checkpoint: Checkpoint) -> bytes:
    games = [(number, base64.b64encode(choices).decode()) for number, choices in checkpoint.games.items()]
    return orjson.dumps({"games": games, "failures": checkpoint.failures})


def unpack_checkpoint(packed: bytes | None) -> Checkpoint:
    if packed is None:
        return Checkpoint({})
    record = orjson.loads(packed)
    games = {number: base64.b64decode(choices) for number, choices in record["games"]}
    return Checkpoint(games, tuple(record["failures"]))


class Mistake(NamedTuple):
    """Where to find a costly decision."""

    cost: float
    match: int
    game: int
    step: int
