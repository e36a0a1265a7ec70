"""A tournament that cannot be played says which part of the arena is not running."""

from farkle_arena.store.work.schedulers import SchedulerHeartbeat
from farkle_workers.scheduler.loop import Scheduler


def test_the_api_the_page_and_the_metrics_name_what_is_missing_until_it_runs(arena):
    user, path = arena.user, arena.user.admin.create(["bold", "cautious"])
    assert user.get(path)["reason"].startswith("No worker or scheduler is running")
    assert b"No worker or scheduler is running" in user.call("GET", path.removeprefix("/v1")).body
    assert b"farkle_scheduler_up 0" in user.call("GET", "/metrics").body

    Scheduler(arena.store).tick()
    assert user.get(path)["reason"].startswith("No worker is running")
    assert b"farkle_scheduler_up 1" in user.call("GET", "/metrics").body

    arena.schedule()
    assert user.get(path)["reason"] is None

    SchedulerHeartbeat(arena.store.database).write(arena.store.database.now() - 60)
    assert user.get(path)["reason"].startswith("No scheduler is running")
