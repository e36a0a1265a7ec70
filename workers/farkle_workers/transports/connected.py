"""Calls to connected bots, which are left in Redis for their polls to take."""

import secrets
import threading
from typing import NamedTuple

from redis.exceptions import RedisError

from farkle_arena.protocol.faults import Failure
from farkle_arena.store import keys
from farkle_arena.store.exchange import Ending, Exchange, Posting

from .calls import Call, OurTrouble
from .reactor import Reactor

_REVIEW_SECONDS = 0.2
_ABSENCES = {
    "unpolled": "Nobody is polling for the bot's calls. Is connect.py running?",
    "lost": "The call was handed out, and no answer came.",
    "away": "The call was handed back: the bot behind the relay is away.",
}


class RedisTrouble(OurTrouble, RedisError):
    """Redis failed while a call was in it."""


class _Left(NamedTuple):
    call: Call
    posting: Posting


class Caller:
    """What the connected transports of one process share: one round trip a flush, and a thread for the bell.

    Deadlines are Redis's to judge, so an answer that came in time counts however late it is read here.
    """

    def __init__(self, reactor: Reactor, exchange: Exchange) -> None:
        self._reactor, self._exchange, self._id = reactor, exchange, keys.new_id("caller")
        self._left: dict[str, _Left] = {}  # By the call's id.
        self._ids: dict[Call, str] = {}
        self._to_post: list[Posting] = []
        self._to_withdraw: list[Posting] = []
        self._rung = self._listening = self._review_set = False
        reactor.flushes.append(self._flush)

    def leave(self, bot_id: str, call: Call) -> None:
        self._ids[call] = call_id = f"call_{secrets.token_hex(8)}"
        posting = Posting(bot_id, call_id, call.request, call.timeout, call.max_reply, call.practice)
        self._left[call_id] = _Left(call, posting)
        self._to_post.append(posting)
        self._set_review()

    def withdraw(self, call: Call) -> None:
        if call_id := self._ids.pop(call, None):
            self._to_withdraw.append(self._left.pop(call_id).posting)

    def close(self) -> None:
        self._flush()
        self._id = ""  # Which ends the thread.

    def _flush(self) -> None:
        if self._rung or self._to_post or self._to_withdraw:
            self._sync({})

    def _set_review(self) -> None:
        if self._left and not self._review_set:
            self._review_set = True
            self._reactor.at(self._reactor.clock + _REVIEW_SECONDS, self._review)

    def _review(self) -> None:
        self._review_set = False
        by_bot: dict[str, list[str]] = {}
        for call_id, left in self._left.items():
            by_bot.setdefault(left.posting.bot_id, []).append(call_id)
        if by_bot:
            self._sync(by_bot)
        self._set_review()

    def _sync(self, review: dict[str, list[str]]) -> None:
        post = [posting for posting in self._to_post if posting.call_id in self._left]
        withdraw, self._to_post, self._to_withdraw, self._rung = self._to_withdraw, [], [], False
        try:
            news = self._exchange.sync(self._id, post, withdraw, review)
        except RedisError:
            self._lose_redis(self._id)
            return
        for ending in news.endings:
            if left := self._left.pop(ending.call_id, None):
                del self._ids[left.call]
                _fill_in(left.call, ending)
                self._reactor.ended.append(left.call)
        self._to_post += [self._left[call_id].posting for call_id in news.missing if call_id in self._left]
        if self._left and not self._listening:
            self._listening = True
            threading.Thread(target=self._listen, args=(self._id,), daemon=True).start()

    def _listen(self, caller_id: str) -> None:
        try:
            while self._id == caller_id:
                if self._exchange.await_news(caller_id):
                    self._reactor.soon(self._hear_bell)
        except RedisError:
            self._reactor.soon(lambda: self._lose_redis(caller_id))

    def _hear_bell(self) -> None:
        self._rung = True

    def _lose_redis(self, caller_id: str) -> None:
        """Under a new id, whatever Redis kept of the old one's calls runs out."""
        if caller_id != self._id:
            return
        for call in self._ids:
            call.trouble = RedisTrouble("Redis failed during a call")
            self._reactor.ended.append(call)
        self._id, self._listening, self._left, self._ids = keys.new_id("caller"), False, {}, {}


def _fill_in(call: Call, ending: Ending) -> None:
    call.seconds = ending.seconds
    if ending.outcome in _ABSENCES:
        call.failure = Failure("unreachable", _ABSENCES[ending.outcome], may_pass=True)
        call.retry_after = int(ending.text or 0) / 1000
    elif ending.outcome in ("late", "slept"):
        call.seconds, call.slept = call.timeout, ending.outcome == "slept"
        call.failure = Failure("timeout", f"No answer came within {call.timeout * 1000:.0f} ms.")
    else:
        call.status, call.reply = 200, ending.text
        if ending.outcome == "too_large":
            call.failure = Failure("too_large", f"The reply is longer than {call.max_reply} bytes.")
        elif ending.outcome == "error":
            quote = ending.text.decode(errors="replace")
            call.failure = Failure("bad_reply", "The bot gave an error instead of a reply.", quote)


class ConnectedTransport:
    """The way to one connected bot."""

    overdue = 0  # A call ends only once its relay has answered or lost it.

    def __init__(self, caller: Caller, bot_id: str) -> None:
        self._caller, self._bot_id = caller, bot_id

    def send(self, call: Call) -> None:
        self._caller.leave(self._bot_id, call)

    def withdraw(self, call: Call) -> None:
        self._caller.withdraw(call)

    def close(self) -> None:
        """It holds nothing of its own."""
