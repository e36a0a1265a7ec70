"""A bot's latest faults in each of its latest tournaments, for its owner to read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from farkle_arena.bots.faults import Fault
from farkle_arena.game.game import FaultKind
from farkle_arena.store.core import keys
from farkle_arena.store.core.codec import decode, encode, from_fields
from farkle_arena.store.core.database import Command, Database

FAULTS_KEPT = 50  # For a bot in one tournament, or on one ladder.
TOURNAMENTS_KEPT = 20  # For a bot: those in which it faulted last.


class KeptFault(NamedTuple):
    """A failed decision. `quote` and `reply` repeat what the server at the URL of `url_digest` sent."""

    kind: FaultKind
    detail: str
    quote: str
    at: float
    tournament_id: str
    match_id: str
    game: int
    request: Mapping[str, Any]
    status: int | None
    latency_ms: float
    reply: str | None  # None where it is withheld.
    url_digest: str
    ladder: str | None = None  # The ladder that its match belongs to.


def pack_fault(fault: KeptFault) -> bytes:
    return encode(fault._asdict())


def unpack_fault(packed: bytes) -> KeptFault:
    return from_fields(KeptFault, decode(packed))


def forgetting_faults(bot_id: str, tournament_id: str) -> list[Command]:
    return [("ZREM", keys.faulted_in(bot_id), tournament_id), ("UNLINK", keys.faults(bot_id, tournament_id))]


class Faults:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis

    def latest(self, bot_id: str, tournament_id: str | None = None) -> Iterator[KeptFault]:
        """Latest first. What a URL answered is withheld until it has shown that it is a bot."""
        # A ladder's matches are kept together, and so are loans.
        kept_with = [
            one for one in self._tournaments(bot_id) if tournament_id in (None, one) or not keys.is_id(one)
        ]
        return (
            fault for fault in self._read(bot_id, kept_with) if tournament_id in (None, fault.tournament_id)
        )

    def on_ladder(self, bot_id: str, rules: str) -> Iterator[KeptFault]:
        """As `latest`, for all the bot's versions on one ladder."""
        return self._read(bot_id, [keys.LadderKeys(rules).faults])

    def _read(self, bot_id: str, kept_with: Sequence[str]) -> Iterator[KeptFault]:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.smembers(keys.proven_urls(bot_id))
        for one in kept_with:
            pipeline.zrange(keys.faults(bot_id, one), 0, -1, withscores=True)
        proven, *by_tournament = pipeline.execute()
        # A connected bot has no URL, and its replies are its owner's own.
        proven.add(keys.digest("").encode())
        for _, packed in sorted(((at, one) for kept in by_tournament for one, at in kept), reverse=True):
            fault = unpack_fault(packed)
            yield fault if fault.url_digest.encode() in proven else fault._replace(quote="", reply=None)

    def proving(self, bot_id: str, url: str) -> list[Command]:
        """Commands that note a legal action from this URL."""
        return [("SADD", keys.proven_urls(bot_id), keys.digest(url))]

    def keeping(
        self,
        bot_id: str,
        url: str,
        tournament_id: str,
        match_id: str,
        faults: Sequence[Fault],
        ladder: str | None = None,
        shared_list: str | None = None,
    ) -> list[Command]:
        """Commands that keep a match's new faults, given oldest first, and drop those that they push out."""
        if not faults:
            return []
        kept_with = shared_list or tournament_id
        own, index = keys.faults(bot_id, kept_with), keys.faulted_in(bot_id)
        commands: list[Command] = [
            ("ZADD", own, fault.at, pack_fault(_kept(fault, url, tournament_id, match_id, ladder)))
            for fault in faults[-FAULTS_KEPT:]
        ]
        commands.append(("ZREMRANGEBYRANK", own, 0, -FAULTS_KEPT - 1))
        commands.append(("ZADD", index, "GT", faults[-1].at, kept_with))
        others = [other for other in self._tournaments(bot_id) if other != kept_with]
        for pushed_out in others[TOURNAMENTS_KEPT - 1 :]:
            commands += forgetting_faults(bot_id, pushed_out)
        return commands

    def forgetting(self, bot_id: str) -> list[Command]:
        """Commands that delete all that is kept here of a bot."""
        kept = [keys.faults(bot_id, tournament_id) for tournament_id in self._tournaments(bot_id)]
        return [("UNLINK", keys.faulted_in(bot_id), keys.proven_urls(bot_id), *kept)]

    def _tournaments(self, bot_id: str) -> list[str]:
        """The tournaments in which the bot has faults, the latest first."""
        return [one.decode() for one in self._redis.zrevrange(keys.faulted_in(bot_id), 0, -1)]


def _kept(fault: Fault, url: str, tournament_id: str, match_id: str, ladder: str | None) -> KeptFault:
    return KeptFault(
        kind=fault.failure.kind,
        detail=fault.failure.detail,
        quote=fault.failure.quote,
        at=fault.at,
        tournament_id=tournament_id,
        match_id=match_id,
        game=fault.game,
        request=fault.request,
        status=fault.status,
        latency_ms=round(fault.seconds * 1000, 2),
        reply=fault.reply.decode(errors="replace"),
        url_digest=keys.digest(url),
        ladder=ladder,
    )
