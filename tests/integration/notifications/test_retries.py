"""Receivers that fail, and arenas that crash."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from rq import Queue

from farkle_arena.store.core import keys
from farkle_arena.store.core.job_serializer import JobSerializer
from farkle_arena.store.notifications.outbox import LOST_SECONDS
from farkle_arena.store.notifications.records import RETRY_SECONDS
from farkle_workers.scheduler.loop import Scheduler
from tests.support.arena import Arena
from tests.support.receivers import ReceiverServer
from tests.support.stored import full
from tests.support.waiting import wait_for

TWO = ["cautious", "bold"]


class Cancelled:
    """A tournament that has just been cancelled, and so has a notification to deliver."""

    def __init__(self, arena, url):
        self._admin = arena.user.admin
        made = self._admin.ok("POST", "/v1/tournaments", {"name": "A", "bots": TWO, "notify_url": url})
        self.id, self.path, self.secret = made["id"], f"/v1/tournaments/{made['id']}", made["notify_secret"]
        self._admin.ok("POST", f"{self.path}/cancel")

    @property
    def report(self):
        return self._admin.get(f"{self.path}/notification")


def queue_in(redis):
    return Queue(keys.NOTIFICATIONS_QUEUE, connection=redis, serializer=JobSerializer)


def hasten_retries(redis):
    """Make RQ's scheduled retries due now, and return the seconds that each still had to wait."""
    key = queue_in(redis).scheduled_job_registry.key
    waits = {job: at - time.time() for job, at in redis.zrange(key, 0, -1, withscores=True)}
    for job in waits:
        redis.zadd(key, {job: 0}, xx=True)
    return list(waits.values())


def test_a_receiver_that_fails_and_recovers_gets_one_id_across_a_restart(own_redis, new_bot):
    arena, receiver = Arena(own_redis.url), ReceiverServer(new_bot, 503, 200)
    ended = Cancelled(arena, receiver.url)
    arena.run_until(lambda: ended.report["attempts"])
    assert (ended.report["status"], ended.report["last_status"]) == ("pending", 503)
    assert ended.report["last_error"] == "The receiver answered with status 503."

    own_redis.kill()
    own_redis.start()
    wait_for(lambda: arena.user.call("GET", ended.path).status == 200, "the API")
    arena.run_until(lambda: ended.report["status"] == "delivered", seconds=LOST_SECONDS / 2)

    first, second = receiver.events(ended.secret)
    assert first == second
    assert receiver.ids == [ended.report["webhook_id"]] * 2


def test_rq_retries_with_backoff_for_a_day_and_then_gives_up(arena, new_bot, redis_server):
    receiver, redis, waits = ReceiverServer(new_bot, 302), redis_server.client, []
    ended = Cancelled(arena, receiver.url)

    def has_given_up():
        waits.extend(wait for wait in hasten_retries(redis) if wait > -1)
        return queue_in(redis).failed_job_registry.count

    arena.run_until(has_given_up)
    assert len(waits) == len(RETRY_SECONDS)
    assert 24 * 3600 <= sum(waits) <= 25 * 3600
    assert waits[0] <= 2 < waits[5] < waits[10] < waits[-1] <= 3600
    assert (ended.report["status"], ended.report["attempts"]) == ("failed", len(waits) + 1)
    assert (len(receiver.ids), len(set(receiver.ids))) == (len(waits) + 1, 1)
    assert "Redirects are not followed" in ended.report["last_error"]
    job = queue_in(redis).fetch_job(receiver.ids[0])
    assert "private-token" not in repr((job.args, job.description, job.latest_result().exc_string))


def test_a_job_that_is_lost_with_its_worker_is_queued_again_and_a_waiting_one_is_not(
    arena, new_bot, redis_server
):
    receiver, queue, now = ReceiverServer(new_bot), queue_in(redis_server.client), time.time()
    ended = Cancelled(arena, receiver.url)
    with ThreadPoolExecutor() as schedulers:
        list(schedulers.map(arena.store.outbox.queue_jobs, [now] * 4))
    arena.store.outbox.queue_jobs(now + LOST_SECONDS + 1)
    assert queue.count == 1

    queue.pop_job_id()  # As a worker does just before it is killed.
    arena.store.outbox.queue_jobs(now + 2 * LOST_SECONDS + 2)
    arena.run_until(lambda: ended.report["status"] == "delivered")
    assert len(receiver.posts) == 1


def test_a_mended_url_gets_the_retry_and_a_deleted_tournament_sends_none(arena, new_bot, redis_server):
    dead, mended, redis = ReceiverServer(new_bot), ReceiverServer(new_bot), redis_server.client
    dead.server.stop()
    kept, deleted = Cancelled(arena, dead.url), Cancelled(arena, dead.url)
    arena.run_until(lambda: kept.report["attempts"] and deleted.report["attempts"])
    assert kept.report["last_error"] == "Nothing answered at the URL."

    secret = arena.user.admin.ok("PATCH", kept.path, {"notify_url": mended.url})["notify_secret"]
    arena.user.admin.ok("DELETE", deleted.path)
    dead.server.start()
    arena.run_until(lambda: not hasten_retries(redis) and not redis.keys("rq:job:msg_*"))
    assert [event["data"]["id"] for event in mended.events(secret)] == [kept.id]
    assert dead.posts == []


def test_a_receiver_that_hangs_delays_no_match_and_no_stop(arena, new_bot, redis_server):
    released = threading.Event()
    hanging = new_bot(misbehave=lambda *_: released.wait(60), keep_calls=True)
    ended = Cancelled(arena, hanging.url)
    played = []

    def has_played_meanwhile():
        if hanging.calls and not played:
            played.append(arena.user.admin.create(TWO, games_per_match=2))
        return played and arena.user.get(played[0])["status"] == "finished"

    arena.run_until(has_played_meanwhile)
    released.set()
    assert ended.report["attempts"] == 0  # The one attempt had not even timed out when the workers stopped.
    assert queue_in(redis_server.client).scheduled_job_registry.count == 1


def test_a_notification_waits_while_redis_is_full(arena, new_bot, redis_server):
    receiver = ReceiverServer(new_bot)
    path = arena.user.admin.create(TWO, notify_url=receiver.url)
    with full(redis_server):
        arena.user.admin.ok("POST", f"{path}/cancel")
        Scheduler(arena.store).tick()
    arena.run_until(lambda: receiver.posts, seconds=LOST_SECONDS / 2)
