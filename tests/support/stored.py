"""Everything that a Redis holds, for tests that something is gone."""

_READ = {
    b"string": lambda redis, key: redis.get(key),
    b"hash": lambda redis, key: redis.hgetall(key),
    b"list": lambda redis, key: redis.lrange(key, 0, -1),
    b"set": lambda redis, key: redis.smembers(key),
    b"zset": lambda redis, key: redis.zrange(key, 0, -1),
}


def keys_with(redis, text):
    """The arena's keys that have this text in their name or their value."""
    stored = {key.decode(): _READ[redis.type(key)](redis, key) for key in redis.keys("farkle:*")}
    return sorted(key for key, value in stored.items() if text in key or text in repr(value))
