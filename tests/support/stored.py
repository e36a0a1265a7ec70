"""Everything that a Redis holds, for tests that something is gone, and a Redis that is full."""

from contextlib import contextmanager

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


@contextmanager
def full(redis_server, is_full=True):
    """Meanwhile, Redis refuses whatever would add to it."""
    redis_server.client.config_set("maxmemory", int(is_full))
    try:
        yield
    finally:
        redis_server.client.config_set("maxmemory", 0)
