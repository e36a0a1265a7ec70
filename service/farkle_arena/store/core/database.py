"""The connection, the stored format's version, and the one way that anything is written."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from redis import BlockingConnectionPool, Redis
from redis.backoff import NoBackoff
from redis.exceptions import RedisError
from redis.retry import Retry

from . import keys
from .errors import Unavailable
from .permissions import check_permissions
from .redis_errors import Evicting, NotOneServer, TooOld, Unusable, WrongFormat, cause_of, not_answering
from .upgrades import FORMAT_VERSION, STEPS

OLDEST_REDIS = (6, 2)  # What RQ needs.
TIMEOUT_SECONDS = 2.0
# For one client. A command holds a connection for one round trip; what blocks for long needs its own client.
MOST_CONNECTIONS = 48

Value = str | bytes | int | float
Command = Sequence[Value]
# A hash, a field, and what it must hold; None for nothing. With the field "", the key is a string.
Guard = tuple[str, Value, Value | None]
Result = TypeVar("Result")

# Redis refuses a script for lack of memory only before its first write, so a commit is whole or absent.
_COMMIT = """
local at = 2
for _ = 1, tonumber(ARGV[1]) do
  local key, field = ARGV[at], ARGV[at + 1]
  if key == '' then
    local now = redis.call('TIME')
    if now[1] + now[2] / 1e6 >= tonumber(ARGV[at + 2]) then return 0 end
  else
    local held
    if field == '' then held = redis.call('GET', key) else held = redis.call('HGET', key, field) end
    if (held or '') ~= ARGV[at + 2] then return 0 end
  end
  at = at + 3
end
while at <= #ARGV do
  local last = at + tonumber(ARGV[at])
  redis.call(unpack(ARGV, at + 1, last))
  at = last + 1
end
return 1
"""

WAKE_SCHEDULER: list[Command] = [("LPUSH", keys.WAKE, 1), ("LTRIM", keys.WAKE, 0, 0)]
# As the first command of a commit, it has a full Redis run the rest. For changes that remove something.
EVEN_IF_FULL: Command = ("UNLINK", keys.PROBE)


class Stale(Exception):
    """Something that a commit relied on has changed. Nothing was written."""


def only_before(deadline: float) -> Guard:
    """A guard that holds until Redis's clock reaches the deadline."""
    return "", "", deadline


def connect(url: str) -> Redis:
    """A client with a bounded pool of connections, in which callers past the bound wait for a free one."""
    # No retries: a write whose reply was lost must not be sent again, and an absent Redis must fail fast.
    pool = BlockingConnectionPool.from_url(
        url,
        max_connections=MOST_CONNECTIONS,
        timeout=TIMEOUT_SECONDS,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS / 2,
        retry=Retry(NoBackoff(), 0),
        protocol=2,
    )
    return Redis.from_pool(pool)


class Database:
    """One Redis. Its checks raise `Unusable` where waiting cannot help, and RedisError otherwise."""

    def __init__(self, url: str) -> None:
        self.redis: Any = connect(url)  # redis-py's annotations mix its blocking and async replies.
        self._commit = self.redis.register_script(_COMMIT)
        self._trusted, self._probing = False, threading.Lock()

    def check_format(self) -> None:
        """Check that this Redis lets us in, is new enough and keeps its keys, and upgrade its data."""
        with _naming_what_is_unusable():
            _check_server(self.redis.info())
            if not self._trusted:
                check_permissions(self.redis)
            while (found := self.redis.get(keys.FORMAT)) != b"%d" % FORMAT_VERSION:
                if found is None:
                    self.redis.set(keys.FORMAT, FORMAT_VERSION, nx=True)
                elif found in [b"%d" % version for version in STEPS]:
                    self._upgrade(int(found))
                else:
                    raise WrongFormat(found, FORMAT_VERSION)
        self._trusted = True

    def _upgrade(self, version: int) -> None:
        still_old: list[Guard] = [(keys.FORMAT, "", version)]
        with suppress(Stale):  # Another process finished the step first.
            for commands in STEPS[version](self.redis):
                self.commit(still_old, commands)
            self.commit(still_old, [("UNLINK", keys.FORMAT), ("SET", keys.FORMAT, version + 1)])

    def check_writable(self) -> None:
        """`check_format`, and that Redis takes writes. One out of memory passes, as it can still delete."""
        self.check_format()
        with _naming_what_is_unusable():
            self.redis.unlink(keys.PROBE)

    def ready(self) -> None:
        """Check Redis before first use and after any outage.

        Callers that come during a check wait for its result. If each made its own check in turn, their
        timeouts would add up while Redis hangs.
        """
        if self._trusted:
            return
        if self._probing.acquire(blocking=False):
            try:
                self.check_format()
            finally:
                self._probing.release()
            return
        if self._probing.acquire(timeout=TIMEOUT_SECONDS):
            self._probing.release()
        if not self._trusted:
            raise not_answering()

    def explain(self, error: RedisError) -> Unavailable:
        """The refusal that names an error's cause."""
        if cause := cause_of(error):
            return cause
        self._trusted = False  # It may come back with other data.
        return not_answering()

    def commit(self, guards: Sequence[Guard], commands: Iterable[Command]) -> None:
        """Run all the commands as one, provided that every guard holds. Raises Stale if one does not."""
        if not self._commit(args=_arguments(guards, commands)):
            raise Stale

    def now(self) -> float:
        """Redis's clock, so that machines need not agree on the time."""
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)


def _arguments(guards: Sequence[Guard], commands: Iterable[Command]) -> list[Value]:
    arguments: list[Value] = [len(guards)]
    for key, field, expected in guards:
        arguments += (key, field, "" if expected is None else expected)
    for command in commands:
        arguments += (len(command), *command)
    return arguments


def _check_server(info: dict[str, Any]) -> None:
    """From INFO, since many hosts disable CONFIG."""
    mode = info.get("redis_mode") or info.get("server_mode")  # The second is Valkey's name for it.
    if mode in ("sentinel", "cluster"):
        raise NotOneServer(mode)
    version, policy = str(info["redis_version"]), info.get("maxmemory_policy", "")
    if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
        raise TooOld(version, OLDEST_REDIS)
    # The `volatile` policies evict only keys that expire, and nothing that users own does.
    if policy.startswith("allkeys"):
        raise Evicting(policy)


@contextmanager
def _naming_what_is_unusable() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        if isinstance(cause := cause_of(error), Unusable):
            raise cause from None
        raise


def retried(attempt: Callable[[], Result]) -> Result:
    """Run a read followed by a commit again until nobody else gets in between."""
    for _ in range(100):
        try:
            return attempt()
        except Stale:
            continue
    raise Unavailable("busy", "Too many changes are being made to this at once. Try again.", retry_after=1)
