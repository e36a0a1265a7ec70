"""A bot that polls the API for its calls. Its deadlines are judged here, by times that Redis notes."""

import asyncio
from contextlib import suppress

from redis.exceptions import RedisError

from farkle_arena.bots.deadlines import in_time
from farkle_arena.bots.faults import Failure
from farkle_arena.bots.remote import CallTerms, RemoteBot
from farkle_arena.bots.replies import Reply, bots_error, max_reply, too_large
from farkle_arena.bots.signing import call_digest
from farkle_arena.store.bots.exchange import ABSENT_SECONDS, CallState, Delivery, Posting, new_call_id

from .mailbox import Mailbox

SLEPT_SECONDS = 5.0  # An answer so long after its call was lost is from a computer that stood still.
_REVIEW_SECONDS = 0.5
_STALL_REPORT_SECONDS = 0.2  # An API process needs this long to report a stall that has just ended.
_TRIES = 3

_UNPOLLED = "Nobody is polling for the bot's calls. Is connect.py running?"
_LOST = "The call was handed out, and no answer came."
_HANDED_BACK = "The call was handed back: the bot behind the relay is away."
_STALLED = "The arena stalled each time that the call was handed out."


class ConnectedBot(RemoteBot):
    def __init__(self, terms: CallTerms, bot_id: str, mailbox: Mailbox) -> None:
        super().__init__(terms)
        self._bot_id, self._mailbox, self._exchange = bot_id, mailbox, mailbox.exchange

    async def send(self, body: bytes, timeout: float, practice: bool) -> Reply:
        """A call that a stall of the API or of Redis may have made late is simply made again."""
        in_hand = ABSENT_SECONDS if practice else timeout
        for _ in range(_TRIES):
            call = Posting(
                self._bot_id, new_call_id(call_digest(self.terms.caller.scope, body)), body, in_hand
            )
            answer = self._mailbox.post(call)
            try:
                if reply := await self._outcome(call, answer, timeout, practice):
                    return reply
            except asyncio.CancelledError:
                with suppress(RedisError):
                    await asyncio.to_thread(self._exchange.withdraw, call)
                raise
            finally:
                self._mailbox.forget(call)
        return _absent(_STALLED)

    async def until_reachable(self) -> None:
        while (await asyncio.to_thread(self._exchange.api_health)).down:
            await asyncio.sleep(_REVIEW_SECONDS)

    async def _outcome(
        self, call: Posting, answer: asyncio.Future[Delivery], timeout: float, practice: bool
    ) -> Reply | None:
        """None if the call is to be made again."""
        offer_again_after = ABSENT_SECONDS
        while not await in_time(answer, _REVIEW_SECONDS):
            state = await asyncio.to_thread(self._exchange.review, call)
            if answer.done() or (state and state.answered):
                continue
            if state is None:  # Redis has lost it.
                return None
            if state.api.down and not practice:
                continue
            if state.handed_at is None:
                if (
                    not (state.polled or state.api.stalled_since(state.now - ABSENT_SECONDS))
                    or state.api.down
                ):
                    await asyncio.to_thread(self._exchange.withdraw, call)
                    return _absent(_UNPOLLED, _REVIEW_SECONDS)
            elif (held := state.now - state.handed_at) > timeout + (
                0 if practice else ABSENT_SECONDS
            ) or state.api.down:
                return await self._judge_silence(call, state, held, timeout)
            elif practice and held > offer_again_after:
                # Its deadline is too far off to wait for, and asking twice does no harm.
                offer_again_after += held
                await asyncio.to_thread(self._exchange.offer_again, call)
        return await self._judge_answer(answer.result(), timeout)

    async def _judge_silence(
        self, call: Posting, state: CallState, held: float, timeout: float
    ) -> Reply | None:
        """Silence is a lost call, unless a client that kept polling has now ignored the call twice."""
        if state.api.stalled_since(state.now - held) and not state.api.down:
            await asyncio.to_thread(self._exchange.withdraw, call)
            return None
        if state.polled_since_handed and (state.ignored_before or held < timeout + ABSENT_SECONDS):
            await asyncio.to_thread(self._exchange.withdraw, call)
            return _late(timeout)
        await asyncio.to_thread(self._exchange.give_up, call, ignored=state.polled_since_handed)
        return _absent(_LOST, held)

    async def _judge_answer(self, answer: Delivery, timeout: float) -> Reply | None:
        if answer.kind == "away":
            return _absent(_HANDED_BACK, answer.seconds, retry_after=int(answer.text) / 1000)
        if answer.kind == "late" or answer.seconds > timeout:
            await asyncio.sleep(_STALL_REPORT_SECONDS)
            if (await asyncio.to_thread(self._exchange.api_health)).stalled_since(answer.handed_at):
                return None
            return _late(timeout, slept=answer.seconds > timeout + ABSENT_SECONDS + SLEPT_SECONDS)
        body, most = answer.text.encode(), max_reply(self.batch_size)
        failure = (
            bots_error(answer.text)
            if answer.kind == "error"
            else too_large(most)
            if len(body) > most
            else None
        )
        return Reply(200, body, failure, answer.seconds)


def _absent(detail: str, seconds: float = 0.0, retry_after: float = 0.0) -> Reply:
    return Reply(
        failure=Failure("unreachable", detail, transient=True), seconds=seconds, retry_after=retry_after
    )


def _late(timeout: float, slept: bool = False) -> Reply:
    failure = Failure("timeout", f"No answer came within {timeout * 1000:.0f} ms.")
    return Reply(failure=failure, seconds=timeout, slept=slept)
