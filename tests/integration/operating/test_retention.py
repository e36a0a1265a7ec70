"""FARKLE_KEEP_DAYS."""

import time

from farkle_workers.scheduler.housekeeping import Housekeeping
from tests.support.stored import full, keys_with

DAY = 86_400
TWO = ["cautious", "bold"]


def sweep(arena, keep_days, now):
    housekeeping = Housekeeping(arena.store, keep_days)
    for _ in range(10):
        housekeeping.tick(now)


def listed(arena):
    return {"/v1/tournaments/" + one["id"] for one in arena.user.get("/v1/tournaments")["items"]}


def test_only_what_ended_long_enough_ago_is_deleted_even_from_a_full_redis(arena, redis_server):
    owner = arena.user.new_owner()
    finished = owner.create(TWO, games_per_match=2)
    arena.finish()
    waiting, ended_later, running = owner.create([], entry="open"), owner.create(TWO), owner.create(TWO)
    for _ in range(45):  # More than two steps of a pass.
        owner.ok("POST", owner.create(TWO) + "/cancel")
    between = time.time()
    owner.ok("POST", f"{ended_later}/cancel")

    sweep(arena, None, between + 1000 * DAY)
    sweep(arena, 7, between + 6 * DAY)
    assert len(listed(arena)) == 49
    with full(redis_server):
        sweep(arena, 7, between + 7 * DAY)

    assert listed(arena) == {waiting, ended_later, running}
    assert keys_with(redis_server.client, finished.rpartition("/")[2]) == []


def test_a_ladder_is_kept_for_so_long_after_its_latest_close(arena, redis_server):
    admin = arena.user.admin
    closed, reopened, never_closed = (
        admin.ok("POST", "/v1/ladders", {"name": "Term"})["id"] for _ in range(3)
    )
    for ladder in (closed, reopened):
        admin.ok("POST", f"/v1/ladders/{ladder}/close")
    admin.ok("PATCH", f"/v1/ladders/{reopened}", {"closes_at": None})
    sweep(arena, 7, time.time() + 6 * DAY)
    assert admin.get(f"/v1/ladders/{closed}")["status"] == "closed"
    sweep(arena, 7, time.time() + 8 * DAY)
    assert keys_with(redis_server.client, closed) == []
    assert {one["id"] for one in admin.get("/v1/ladders?owner=admin")["items"]} == {reopened, never_closed}
