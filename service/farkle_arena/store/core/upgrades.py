"""The steps that take stored data from each format to the next.

A step reads Redis and yields small commits. `Database` runs each one only while the data is still of the
step's format, and raises the version after the last. So a step may be cut short, run again, or run by several
processes at once, provided that:

- running a commit a second time changes nothing;
- a commit deletes something before it adds anything, since only then does a full Redis run it;
- the step spells out its keys and records itself, since `keys` and the codecs move on with later formats.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import inf, nextafter
from typing import Any

import orjson

from farkle_arena.store.tournaments.estimates import estimated_bytes
from farkle_arena.wire import dump_json

from .ladder_upgrade import lower_inflated_ratings

Step = Callable[[Any], Iterator[Sequence[Sequence[str | bytes | float]]]]


def _keep_faults_by_tournament(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """A bot's one list of 50 faults becomes a sorted set for each tournament. A commit moves one bot's."""
    for bot_id, _ in redis.hscan_iter("farkle:bots"):
        bot = f"farkle:bot:{bot_id.decode()}"
        commands: list[Sequence[str | bytes | float]] = []
        order = inf
        for packed in redis.lrange(f"{bot}:faults", 0, -1):
            fault = orjson.loads(packed)
            # The list is in the order of saving, which is kept where the faults' times disagree with it.
            order = min(fault["at"], nextafter(order, 0))
            commands.append(("ZADD", f"{bot}:faults:{fault['tournament_id']}", order, packed))
            commands.append(("ZADD", f"{bot}:faulted-in", "GT", order, fault["tournament_id"]))
        if commands:
            yield [("UNLINK", f"{bot}:faults"), *commands]
    yield [("UNLINK", "farkle:pools")]  # Heartbeats, which format 2 keeps for each worker process.


def _list_entries_by_bot(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """A bot's list of tournaments gains those that have not started. A commit adds one tournament."""
    for tournament_id in redis.zrange("farkle:scheduled", 0, -1):
        packed = redis.hget(b"farkle:tournament:" + tournament_id, "record")
        record = orjson.loads(packed) if packed else {"entrants": []}
        lists = [
            f"farkle:bot:{bot['id']}:tournaments"
            for bot in record["entrants"]
            if bot["url"] is None or redis.hexists("farkle:bots", bot["id"])
        ]
        if lists:
            adding = [("ZADD", key, record["created_at"], tournament_id) for key in lists]
            yield [("ZREM", lists[0], tournament_id), *adding]


def _index_by_owner(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """Each owner gains a sorted set of their bots, and one of their tournaments."""
    bots = (packed for _, packed in redis.hscan_iter("farkle:bots"))
    tournaments = (
        redis.hget(f"farkle:tournament:{tournament_id.decode()}", "record")
        for tournament_id, _ in redis.zscan_iter("farkle:tournament-order")
    )
    for kind, stored in (("bots", bots), ("tournaments", tournaments)):
        additions = (
            ("ZADD", f"farkle:owner:{record['owner_id']}:{kind}", record["created_at"], record["id"])
            for record in map(orjson.loads, filter(None, stored))
        )
        while some := list(islice(additions, 500)):
            yield [("UNLINK", "farkle:probe"), *some]


def _from_format_1(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    yield from _keep_faults_by_tournament(redis)
    yield from _list_entries_by_bot(redis)
    yield from _index_by_owner(redis)


def _estimate_in_format_2(redis: Any, tournament_id: bytes) -> int:
    head = b"farkle:tournament:" + tournament_id
    pipeline = redis.pipeline(transaction=False).hmget(head, "record", "games_done", "games_total")
    (packed, done, total), matches, table = (
        pipeline.hlen(head + b":matches").strlen(head + b":table").execute()
    )
    if packed is None:  # Another process has finished the step, and the tournament has since been deleted.
        return 0
    record, games = orjson.loads(packed), int(done or 0)
    if record["ended_at"] is None:
        games = int(total or 0)
        matches = max(matches, games // record["games_per_match"])
    entrants, seats = len(record["entrants"]), record.get("players_per_game", 2)
    return estimated_bytes(
        entrants=entrants, seats=seats, paired=matches, recorded=matches, games=games, table=table
    )


def _count_storage(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """Each owner's tournaments are counted towards their storage. A commit counts one owner's."""
    for owner_id in [b"admin", *redis.hkeys("farkle:owners")]:
        owner = b"farkle:owner:" + owner_id
        ids = redis.zrange(owner + b":tournaments", 0, -1)
        if sizes := {one: _estimate_in_format_2(redis, one) for one in ids}:
            yield [
                ("UNLINK", owner + b":storage"),
                *(("ZADD", owner + b":storage", size, one) for one, size in sizes.items()),
                ("HSET", owner, "storage", sum(sizes.values())),
            ]


def _drop_positions_from_mistakes(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """A mistake no longer stores its position, which the replay gives. A commit rewrites one entrant's."""
    for key in redis.scan_iter("farkle:tournament:*:mistakes:*", count=1000):
        stored = redis.zrange(key, 0, -1, withscores=True)
        shortened = [(_without_position(member), cost) for member, cost in stored]
        if shortened != stored and redis.ttl(key) == -1:  # Rewriting a key would cancel its expiry.
            yield [("UNLINK", key), *(("ZADD", key, cost, member) for member, cost in shortened)]


def _without_position(member: bytes) -> bytes:
    numbers, _, packed = member.partition(b" ")
    if not packed:
        return member
    record = orjson.loads(packed)
    return b"%b %b" % (numbers, dump_json({"best": record["best"], "exact": record["exact"]}))


def _from_format_2(redis: Any) -> Iterator[list[Sequence[str | bytes | float]]]:
    """Format 3 also stores no record for an unplayed match. Those that format 2 stored stay as they are."""
    yield from _drop_positions_from_mistakes(redis)
    yield from _count_storage(redis)
    yield from lower_inflated_ratings(redis)


STEPS: dict[int, Step] = {1: _from_format_1, 2: _from_format_2}  # By the format that each starts from.
FORMAT_VERSION = max(STEPS) + 1
