"""Where the polls of one API process wait. They share one thread and one subscription to Redis."""

import select
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from redis.exceptions import RedisError

from farkle_arena.bots.terms import MAX_TIMEOUT_MS
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Database
from farkle_arena.store.core.errors import Conflict, NotFound, TooOften, Unavailable

from .exchange import Answer, Exchange, HandedCall, Poll, PollState
from .exchange_scripts import ABSENT_SECONDS, MOST_POLLS

MOST_WAITING = 2000  # In one process, which leaves half of its connections for everything else.
_BEAT_SECONDS, STALL_SECONDS = 0.05, 0.15  # The usual time between two heartbeats, and too long a time.
_LINGER_SECONDS = MAX_TIMEOUT_MS / 1000 + ABSENT_SECONDS  # An answer may be on its way for so long.
_HANG_UP_CHECK_SECONDS = 1.0


class TokenReplaced(Exception):
    """A poll's token is no longer its owner's. It has taken nothing."""


@dataclass(eq=False)
class _Waiter:
    bot_id: str
    socket: int | None
    woken: threading.Event = field(default_factory=threading.Event)

    def has_hung_up(self) -> bool:
        """A client has nothing more to send, so a socket that can be read has been closed."""
        if self.socket is None:
            return False
        from gevent.monkey import get_original  # gevent's own `poll` would set up a watcher for each look.

        watch = get_original("select", "poll")()
        watch.register(self.socket, select.POLLIN)
        return bool(watch.poll(0))

    def wait_until(self, ends_at: float) -> None:
        while (left := ends_at - time.monotonic()) > 0:
            if self.woken.wait(min(left, _HANG_UP_CHECK_SECONDS)) or self.has_hung_up():
                break
        self.woken.clear()


class WaitingPolls:
    """Its thread, a greenlet under gevent, runs only while bots poll this process."""

    def __init__(self, database: Database, exchange: Exchange) -> None:
        self._redis, self._exchange = database.redis, exchange
        self._waiters: dict[str, _Waiter] = {}  # By the poll's name.
        self._starting = threading.Lock()
        self._id, self._used_at = "", 0.0
        self._polled = False  # Since the last heartbeat.
        self._listening = self._closed = self._just_opened = False

    def poll(
        self, poll: Poll, answers: Sequence[Answer], seconds: float, socket: int | None
    ) -> list[HandedCall]:
        """Hand in answers, and wait up to `seconds` for calls. `socket` is the client's, if it is known."""
        self._start_listening()
        name, ends_at = f"{self._id} {keys.new_id('poll')}", time.monotonic() + seconds
        waiter = self._waiters[name] = _Waiter(poll.bot_id, socket)
        full = len(self._waiters) > MOST_WAITING

        def look(answers: Sequence[Answer], first: bool) -> tuple[PollState, list[HandedCall]]:
            takes, left = (
                not (self._closed or waiter.has_hung_up()),
                0.0 if full else ends_at - time.monotonic(),
            )
            return self._exchange.poll(poll, name, answers, first=first, takes=takes, wait=left)

        try:
            state, calls = look(answers, first=True)
            while state == "open":
                waiter.wait_until(ends_at)
                state, calls = look((), first=False)
        finally:
            del self._waiters[name]
            self._used_at, self._polled = time.monotonic(), True
        if state == "deleted":
            raise NotFound("bot", "/v1/bots")
        if state == "unidentified":
            raise TokenReplaced
        if state == "replaced":
            detail = f"The bot's version is not {poll.version!r} now, so nothing was handed in or out."
            raise Conflict("version_replaced", detail)
        if state == "crowded":
            detail = f"A bot may have {MOST_POLLS} polls open. Any answers were taken. Open fewer."
            raise TooOften("too_many_polls", detail, retry_after=1)
        if full and seconds and not calls:
            detail = "Too many polls are waiting at this arena. Any answers were taken. Try again."
            raise Unavailable("busy", detail, retry_after=1)
        return calls

    def open(self) -> None:
        """For a process that has just started. The time since the one before it stopped was a stall."""
        self._just_opened = True
        self._start_listening()

    def close(self) -> None:
        """End every poll, for a process that is stopping. To the workers it looks like a crash."""
        self._closed = True
        self._wake_all()

    @property
    def _wanted(self) -> bool:
        return not self._closed and (
            bool(self._waiters) or time.monotonic() - self._used_at < _LINGER_SECONDS
        )

    def _start_listening(self) -> None:
        with self._starting:
            self._used_at = time.monotonic()
            if not self._listening:
                # The id is made only now, because this object was built before its process was forked.
                self._listening, self._id = True, self._id or keys.new_id("api")
                threading.Thread(target=self._keep_listening, daemon=True).start()

    def _keep_listening(self) -> None:
        stalled, self._just_opened = self._just_opened, False
        while True:
            try:
                self._listen(stalled)
                stalled = False
            except RedisError:
                stalled = True
                self._wake_all()
                time.sleep(4 * _BEAT_SECONDS)
            with self._starting:
                if not self._wanted or not (stalled or self._waiters or self._polled):
                    self._listening = False
                    return

    def _listen(self, stalled: bool) -> None:
        """Wake the polls that have calls, and tell the workers whenever this process or Redis has stalled."""
        with self._redis.pubsub() as channel:
            channel.subscribe(keys.DELETED_BOTS_CHANNEL, keys.polls_channel(self._id))
            while self._wanted:
                began = time.monotonic()
                has_polls, self._polled = self._polled or bool(self._waiters), False
                if not self._exchange.beat(stalled, has_polls):
                    return
                while (left := began + _BEAT_SECONDS - time.monotonic()) > 0:
                    self._heed(channel.get_message(timeout=left))
                while message := channel.get_message():  # A distant Redis leaves no time for the loop above.
                    self._heed(message)
                stalled = time.monotonic() - began > STALL_SECONDS
        if not self._closed:
            self._exchange.stop_beating()

    def _heed(self, message: dict[str, Any] | None) -> None:
        if message is None:
            return
        if message["type"] == "subscribe":  # Calls may have come before it.
            self._wake_all()
        elif message["channel"].decode() == keys.DELETED_BOTS_CHANNEL:
            self._wake_all(message["data"].decode())
        elif waiter := self._waiters.get(message["data"].decode()):
            waiter.woken.set()

    def _wake_all(self, bot_id: str | None = None) -> None:
        for waiter in list(self._waiters.values()):
            if bot_id in (None, waiter.bot_id):
                waiter.woken.set()
