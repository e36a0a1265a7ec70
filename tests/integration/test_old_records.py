"""Records that the releases stored are read with every field, and written back unchanged."""

import json

from farkle_arena.store import ladder_records
from tests.support.kept import load, samples


@samples("ladder-*.json")
def test_a_ladders_records_are_written_back_unchanged(redis_server, sample):
    redis = redis_server.client
    load(sample, redis)
    for pattern, unpack, pack in [
        ("*:entries", ladder_records.unpack_entry, ladder_records.pack_entry),
        ("*:house", ladder_records.unpack_version, ladder_records.pack_version),
        ("*:versions:*", ladder_records.unpack_version, ladder_records.pack_version),
        ("*:open", ladder_records.unpack_open_match, ladder_records.pack_open_match),
    ]:
        stored = [record for key in redis.keys(f"farkle:ladder:{pattern}") for record in redis.hvals(key)]
        assert stored, pattern
        assert [json.loads(pack(unpack(record))) for record in stored] == list(map(json.loads, stored))
