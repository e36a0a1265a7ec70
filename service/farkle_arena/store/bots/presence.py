"""What the arena last saw of each bot, and the pings that ask it to look."""

import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson

from farkle_arena.bots.attendance import BotStatus
from farkle_arena.bots.faults import Fault
from farkle_arena.game.game import FaultKind
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.core import keys
from farkle_arena.store.core.codec import decode, encode, from_fields
from farkle_arena.store.core.database import WAKE_SCHEDULER, Command, Database

PING_SECONDS = 20.0  # How long a bot has to answer a ping.

# One reply for all the bots, since a tournament's view has up to 128.
_READ = """
local time = redis.call('TIME')
local found = {time[1] + time[2] / 1e6}
for at, key in ipairs(KEYS) do
  found[at + 1] = redis.call('HMGET', key, 'status', 'seen_at', 'polled_until', 'handed_back', 'fault')
end
return cjson.encode(found)
"""


class PingFault(NamedTuple):
    """Why a ping failed. `quote` and `reply` repeat the server, so they are kept only from a proven URL."""

    kind: FaultKind
    detail: str
    quote: str
    status: int | None
    reply: str | None


class Sighting(NamedTuple):
    status: BotStatus = "unknown"
    seen_at: float | None = None  # When it last answered a call, rightly or not, or polled.
    fault: PingFault | None = None  # Why its latest practice call failed, until it plays a legal action.


UNSEEN = Sighting()


class PingResult(NamedTuple):
    latency_ms: float | None  # None without an answer.
    fault: PingFault | None


def ping_result(seconds: float | None, fault: Fault | None, url_proven: bool) -> PingResult:
    latency_ms = None if seconds is None else round(seconds * 1000, 2)
    if fault is None:
        return PingResult(latency_ms, None)
    quote, reply = (fault.failure.quote, fault.reply.decode(errors="replace")) if url_proven else ("", None)
    return PingResult(
        latency_ms, PingFault(fault.failure.kind, fault.failure.detail, quote, fault.status, reply)
    )


def _sighting(
    now: float,
    status: BotStatus | None,
    seen_at: str | None,
    polled_until: str | None,
    handed_back: str | None,
    fault: str | None,
) -> Sighting:
    """A bot that polls is there for as long as it does so, unless its relay handed its latest call back."""
    if polled_until:
        status = (
            "away" if handed_back or float(polled_until) < now else "failing" if status == "failing" else "up"
        )
    return Sighting(
        status or "unknown",
        float(seen_at) if seen_at else None,
        from_fields(PingFault, decode(fault)) if fault else None,
    )


def awaiting(bot_id: str) -> list[Command]:
    """Commands that have a bot's return noted: the next practice call that it answers, or its next poll."""
    return [("SREM", keys.RETURNED, bot_id), ("SADD", keys.AWAITED, bot_id)]


def noting_return(bot_id: str) -> Command:
    return "SMOVE", keys.AWAITED, keys.RETURNED, bot_id


class Presence:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis
        self._read = database.redis.register_script(_READ)

    def of(self, bot_ids: Sequence[str]) -> dict[str, Sighting]:
        """House bots are always up."""
        remote = [bot_id for bot_id in bot_ids if bot_id not in HOUSE_BOTS]
        seen: dict[str, Sighting] = {}
        if remote:
            now, *records = orjson.loads(self._read(keys=[keys.presence(one) for one in remote]))
            seen = {bot_id: _sighting(now, *record) for bot_id, record in zip(remote, records, strict=True)}
        return {bot_id: seen.get(bot_id, Sighting("up")) for bot_id in bot_ids}

    def scheduled_tournaments(self) -> list[str]:
        """The ids of the tournaments that have not started."""
        return [one.decode() for one in self._redis.zrange(keys.SCHEDULED, 0, -1)]

    def noting(
        self, bot_id: str, status: BotStatus, now: float, fault: PingFault | None = None
    ) -> list[Command]:
        """Commands that note what a bot's latest call showed. `fault` is that of a practice call."""
        if status == "unknown":
            return []
        answered = () if status == "away" else ("seen_at", now, "handed_back", "")
        commands: list[Command] = [("HSET", keys.presence(bot_id), "status", status, *answered)]
        if fault:
            commands.append(("HSET", keys.presence(bot_id), "fault", encode(fault._asdict())))
        elif status == "up":
            commands.append(("HDEL", keys.presence(bot_id), "fault"))
        return commands

    def is_proven(self, bot_id: str, url: str) -> bool:
        """Whether this URL has played a legal action, so that its owner may see what it replies.

        A connected bot has no URL, and its replies are its owner's own.
        """
        return not url or bool(self._redis.sismember(keys.proven_urls(bot_id), keys.digest(url)))

    def request_pings(self, bot_ids: Sequence[str]) -> list[str]:
        """Have workers ping these bots, and return the pings' ids. A ping under way is not repeated."""
        if not bot_ids:
            return []
        pipeline = self._redis.pipeline()
        for bot_id in bot_ids:
            pipeline.hsetnx(keys.PINGS, bot_id, secrets.token_hex(8))
        for command in WAKE_SCHEDULER:
            pipeline.execute_command(*command)
        return [ping_id.decode() for ping_id in pipeline.hmget(keys.PINGS, bot_ids).execute()[-1]]

    def probe(self, bot_ids: Sequence[str]) -> None:
        """Ping bots that are awaited. Those that answer will be among the `returned`."""
        if bot_ids:
            self._redis.sadd(keys.AWAITED, *bot_ids)
            self.request_pings(bot_ids)

    def hasten_probe(self, bot_id: str) -> None:
        """Ping a bot now, if it is awaited."""
        if self._redis.sismember(keys.AWAITED, bot_id):
            self.request_pings([bot_id])

    def returned(self) -> set[str]:
        return {bot_id.decode() for bot_id in self._redis.smembers(keys.RETURNED)}

    def welcome(self, bot_ids: Collection[str]) -> None:
        """Forget that these bots have returned."""
        if bot_ids:
            self._redis.srem(keys.RETURNED, *bot_ids)

    def stop_awaiting(self, bot_id: str) -> None:
        self._database.commit([], [("SREM", key, bot_id) for key in (keys.AWAITED, keys.RETURNED)])

    def answering_ping(self, bot_id: str, ping_id: str, result: PingResult) -> Command:
        record = encode(result._asdict() | {"fault": result.fault and result.fault._asdict()})
        return "SET", keys.ping(bot_id, ping_id), record, "EX", 60

    def ping_answer(self, bot_id: str, ping_id: str) -> tuple[bool, PingResult | None]:
        """Whether the ping is still to end, and its result if it has one."""
        # A worker saves the result and ends the ping in one commit, so the result must be read second.
        pipeline = self._redis.pipeline(transaction=False)
        under_way, packed = pipeline.hget(keys.PINGS, bot_id).get(keys.ping(bot_id, ping_id)).execute()
        if packed is None:
            # This writes nothing, but raises if Redis is full. No worker could then make the ping.
            self._redis.set(keys.PROBE, "", xx=True)
            return under_way == ping_id.encode(), None
        fields = decode(packed)
        fields["fault"] = fields["fault"] and from_fields(PingFault, fields["fault"])
        return False, from_fields(PingResult, fields)
