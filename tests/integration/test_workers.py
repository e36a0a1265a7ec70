"""What is kept of worker processes."""

from rq import SimpleWorker


def test_a_worker_that_was_killed_leaves_no_key_of_its_queue(arena):
    redis, workers = arena.store.database.redis, arena.store.workers
    SimpleWorker([workers.queue("killed")], connection=redis).register_birth()
    assert redis.keys("*killed*")
    workers.withdraw("killed")
    assert redis.keys("*killed*") == []


def test_a_job_that_was_taken_leaves_no_key(arena):
    arena.play(["cautious", "bold"], games_per_match=2)
    assert arena.store.database.redis.keys("rq:job:*") == []
