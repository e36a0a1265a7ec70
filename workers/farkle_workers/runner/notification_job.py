"""The RQ job that makes one attempt to deliver a notification. When it raises, RQ schedules the next."""

import asyncio
import logging
from contextlib import closing

from redis.exceptions import RedisError

from farkle_arena.actions import notifications
from farkle_arena.bots.http_client import HttpClient
from farkle_arena.bots.replies import REPLY_BYTES, Reply
from farkle_arena.bots.signing import signature_headers
from farkle_arena.settings import Settings
from farkle_arena.system.logs import log
from farkle_arena.views.notifications import Message, message_about
from farkle_arena.wire import dump_json

from .tasks import current_worker

TIMEOUT_SECONDS = 15.0


class NotDelivered(Exception):
    """RQ stores its message, which therefore holds neither the URL nor the receiver's reply."""


async def deliver(subject_id: str, delivery_id: str) -> None:
    worker = current_worker.get()
    store, status = worker.store, None
    if not await asyncio.to_thread(notifications.begin_attempt, store, subject_id, delivery_id):
        return
    try:
        if (message := await asyncio.to_thread(message_about, store, subject_id)) is None:
            await asyncio.to_thread(notifications.drop, store, subject_id, delivery_id)
            return
        reply = await _post(worker.bots.settings, message, delivery_id)
        status, error = reply.status, _error_in(reply)
    except RedisError:
        raise
    except Exception:  # It counts as an attempt, or a fault of ours would be retried for ever.
        log("notification_failed", logging.ERROR, subject_id=subject_id)
        error = "The arena could not send it. The arena's log has the cause."
    await asyncio.to_thread(notifications.end_attempt, store, subject_id, delivery_id, status, error)
    log("notification_attempted", subject_id=subject_id, status=status, error=error)
    if error:
        raise NotDelivered(error)


async def _post(settings: Settings, message: Message, delivery_id: str) -> Reply:
    receiver, body = message.receiver, dump_json(message.body)
    networks = settings.bot_networks.for_url(receiver.url_given_locally)
    headers = signature_headers([receiver.secret], delivery_id, body)
    with closing(HttpClient(receiver.url, networks, settings.ca_bundle)) as client:
        reply = await client.post(body, headers, TIMEOUT_SECONDS, REPLY_BYTES)
    if reply.unfinished:
        reply.unfinished.cancel()
    return reply


def _error_in(reply: Reply) -> str | None:
    """Any 2xx status is a success, whatever follows it. Discord answers 204."""
    if reply.status is None:
        assert reply.failure is not None
        return reply.failure.detail.replace("the bot's URL", "the URL")
    if reply.status < 300:
        return None
    redirect = " Redirects are not followed." if reply.status < 400 else ""
    return f"The receiver answered with status {reply.status}.{redirect}"
