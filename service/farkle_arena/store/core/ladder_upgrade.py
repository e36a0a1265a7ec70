"""The upgrade step that lowers the ratings that format 2 allowed to rise too high.

It keeps to the rules in `upgrades`. A bot that is away plays no match that would correct its rating.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from farkle_arena.ladder import House, Rating, Sample, Version, capped, row
from farkle_arena.ladder.ratings import FAR_WEAKER, rate
from farkle_arena.rating.skill import Moments
from farkle_arena.wire import dump_json

_Commands = list[Sequence[str | bytes | float]]


def lower_inflated_ratings(redis: Any) -> Iterator[_Commands]:
    """A commit rewrites one bot's records on one ladder. Records that were right stay as they are."""
    for preset in (one.decode() for one in redis.hkeys("farkle:ladders")):
        ladder = f"farkle:ladder:{preset}"
        records = {bot.decode(): orjson.loads(one) for bot, one in redis.hgetall(f"{ladder}:house").items()}
        house = {bot_id: _read(record) for bot_id, record in records.items()}
        for bot_id, record in records.items():
            if _lowered(record, house, preset):
                yield _deleting_first([("HSET", f"{ladder}:house", bot_id, dump_json(record))])
        for _, packed in redis.hscan_iter(f"{ladder}:entries"):
            if commands := _rewriting_entry(redis, preset, orjson.loads(packed), house):
                yield _deleting_first(commands)


def _rewriting_entry(redis: Any, preset: str, entry: Any, house: House) -> _Commands:
    ladder, bot_id = f"farkle:ladder:{preset}", entry["bot_id"]
    versions = f"{ladder}:versions:{bot_id}"
    commands: _Commands = []
    for record in map(orjson.loads, redis.hvals(versions)):
        if (version := _lowered(record, house, preset)) is None:
            continue
        commands.append(("HSET", versions, version.label, dump_json(record)))
        if version.label == entry["labels"][-1]:
            shown = row(bot_id, version)
            entry.update(status=shown.status, rating=shown.rating, rating_interval=shown.rating_interval)
            commands.append(("HSET", f"{ladder}:entries", bot_id, dump_json(entry)))
    return commands


def _lowered(record: Any, house: House, preset: str) -> Version | None:
    """Correct the rating in a version's record, and return the version. None if the rating was right."""
    version = _read(record)
    if (rating := version.rating) is None:
        return None
    opponents = (house[sample.opponent].rating for sample in version.samples)
    if any(opponent and rating.value > opponent.value + FAR_WEAKER for opponent in opponents):
        rating = rate(version.samples, house) or rating
    if (rating := capped(rating, preset)) == version.rating:
        return None
    record["rating"] = rating._asdict()
    return version._replace(rating=rating)


def _read(record: Any) -> Version:
    """As much of a version as its rating needs."""
    rating = record["rating"]
    return Version(
        record["label"],
        record["due_at"],
        samples=tuple(Sample(bot, Moments(*pairs)) for bot, pairs in record["samples"]),
        rating=rating and Rating(rating["value"], tuple(rating["interval"]), rating["games"]),
    )


def _deleting_first(commands: _Commands) -> _Commands:
    return [("UNLINK", "farkle:probe"), *commands]
