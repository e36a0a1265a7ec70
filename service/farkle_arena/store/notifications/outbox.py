"""The notifications that are still to be delivered, and their RQ jobs.

An RQ job cannot be queued in the commit that ends a tournament, so that commit adds a delivery to the outbox
and the scheduler queues the job. RQ then schedules the retries. A delivery stays in the outbox until it is
over, so a job that is lost with its worker is queued again.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from rq import Queue, Retry
from rq.exceptions import InvalidJobOperation, NoSuchJobError

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Command, Database, Stale, retried
from farkle_arena.store.core.job_serializer import JobSerializer

from .records import NotificationDelivery, pack_delivery, unpack_delivery

JOB = "farkle_workers.runner.notification_job.deliver"
LOST_SECONDS = 45.0  # A job that is silent for this long after it was due or began may have been lost.
_QUEUED_AT_ONCE = 20

Edit = Callable[[NotificationDelivery], NotificationDelivery | None]  # None deletes the delivery.


def announcing(subject_id: str) -> list[Command]:
    """Commands that have a notification sent about a tournament or a ladder, in place of any earlier one."""
    return _saving(NotificationDelivery(keys.new_id("msg"), subject_id, check_at=0.0))


def forgetting_delivery(subject_id: str) -> list[Command]:
    """The job of a pending delivery does nothing when it next runs."""
    return [("HDEL", keys.DELIVERIES, subject_id), ("ZREM", keys.OUTBOX, subject_id)]


def _saving(delivery: NotificationDelivery) -> list[Command]:
    save: Command = ("HSET", keys.DELIVERIES, delivery.subject_id, pack_delivery(delivery))
    if delivery.status == "pending":
        return [save, ("ZADD", keys.OUTBOX, delivery.check_at, delivery.subject_id)]
    return [("ZREM", keys.OUTBOX, delivery.subject_id), save]


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis
        self._queue = Queue(keys.NOTIFICATIONS_QUEUE, connection=self._redis, serializer=JobSerializer)

    def latest(self, subject_id: str) -> NotificationDelivery | None:
        packed = self._redis.hget(keys.DELIVERIES, subject_id)
        return unpack_delivery(packed) if packed else None

    def change(self, subject_id: str, delivery_id: str, edit: Edit) -> NotificationDelivery | None:
        """Read, edit and save a delivery. Returns None, and does nothing, if it is no longer pending."""

        def attempt() -> NotificationDelivery | None:
            packed = self._redis.hget(keys.DELIVERIES, subject_id)
            delivery = unpack_delivery(packed) if packed else None
            if delivery is None or delivery.id != delivery_id or delivery.status != "pending":
                return None
            edited = edit(delivery)
            commands = _saving(edited) if edited else forgetting_delivery(subject_id)
            self._database.commit([(keys.DELIVERIES, subject_id, packed)], commands)
            return edited

        return retried(attempt)

    def queue_jobs(self, now: float) -> None:
        """Queue the jobs that are new or lost, and the retries that are due. Any number may do so at once."""
        if not self._redis.exists(keys.OUTBOX, self._queue.scheduled_job_registry.key):
            return
        for subject_id in self._redis.zrangebyscore(keys.OUTBOX, "-inf", now, start=0, num=_QUEUED_AT_ONCE):
            with suppress(Stale):  # Another scheduler was first, or the job has just been heard from.
                self._check(subject_id.decode(), now)
        self._queue_retries()

    def _check(self, subject_id: str, now: float) -> None:
        packed = self._redis.hget(keys.DELIVERIES, subject_id)
        delivery = unpack_delivery(packed) if packed else None
        if delivery is None or delivery.status != "pending" or delivery.check_at > now:
            return
        checked = replace(delivery, check_at=now + LOST_SECONDS)
        self._database.commit([(keys.DELIVERIES, subject_id, packed)], _saving(checked))
        if delivery.id in self._queue.scheduled_job_registry:
            return
        if self._queue.get_job_position(delivery.id) is None:
            waits = delivery.retries_left
            self._queue.enqueue_call(
                JOB,
                (delivery.subject_id, delivery.id),
                job_id=delivery.id,
                description=f"notify {delivery.subject_id}",
                retry=Retry(len(waits), waits) if waits else None,
                timeout=-1,
                result_ttl=0,
                failure_ttl=86_400,
            )

    def _queue_retries(self) -> None:
        """RQ's own scheduler would be one more process, with a lock that outlives a crash by a minute."""
        scheduled = self._queue.scheduled_job_registry
        for job_id in scheduled.get_jobs_to_schedule(chunk_size=_QUEUED_AT_ONCE):
            try:
                scheduled.requeue(job_id)
            except InvalidJobOperation:
                continue  # Another scheduler was first.
            except NoSuchJobError:
                scheduled.remove(job_id)
