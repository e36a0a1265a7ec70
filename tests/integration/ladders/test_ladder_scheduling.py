"""A ladder at rest costs the scheduler nothing, and a busy one does not hold up another."""

import time

import pytest

from farkle_workers.scheduler import ladders
from farkle_workers.scheduler.loop import Scheduler
from tests.support.ladders import Course, Entrant, in_seconds, shorten


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    shorten(monkeypatch)


def commands_of_a_tick(arena, redis):
    """Once the scheduler has looked at each ladder, and at the first time for probes."""
    scheduler = Scheduler(arena.store)
    for _ in range(2):
        scheduler.tick()
        time.sleep(2 * ladders.FIRST_PROBE_SECONDS)
    assert not arena.store.timetable.due(time.time() + 300, ())
    redis.config_resetstat()
    scheduler.tick()
    return {
        name: stats["calls"] for name, stats in redis.info("commandstats").items() if "config" not in name
    }


def test_ladders_at_rest_add_no_command_to_a_tick(arena, redis_server):
    without = commands_of_a_tick(arena, redis_server.client)
    _, closed, abandoned = (Course(arena, closes_at=in_seconds(600)) for _ in range(3))
    bots = [Entrant(arena, None, one.id[7:], ladder=one.id, kind="connected") for one in (closed, abandoned)]
    arena.run_until(lambda: all(bot.paused for bot in bots) and not arena.store.leases.all()[1])
    closed.close()
    assert commands_of_a_tick(arena, redis_server.client) == without


def test_a_ladder_at_rest_still_probes_a_bot_at_a_url_and_not_one_that_stopped_polling(arena, new_bot):
    course, server = Course(arena, rules="greed"), new_bot()
    server.stop()
    mine = Entrant(arena, server, "mine", ladder=course.id)
    gone = Entrant(arena, None, "gone", ladder=course.id, kind="connected")
    arena.run_until(lambda: mine.paused and gone.paused, workers=2)
    server.start()
    arena.run_until(lambda: mine.games)
    assert not arena.store.database.redis.keys(f"*{gone.id}:ping:*")
    assert gone.id not in arena.store.backlog.pings()


def test_a_ladder_whose_matches_would_fill_the_workers_takes_turns_with_another(arena, new_bot, monkeypatch):
    monkeypatch.setattr("farkle_workers.scheduler.planning.TURN_SECONDS", 0.2)
    shorten(monkeypatch, patience=30)
    busy, quiet = sorted((Course(arena), Course(arena)), key=lambda one: one.id)  # The order of reading.
    quiet.change(rules="greed")
    slow = new_bot(delay=0.15)
    crowd = [Entrant(arena, slow, f"slow {number}", ladder=busy.id) for number in range(6)]
    latecomers = []

    def has_played_beside_the_crowd():
        if slow.count > len(crowd) and not latecomers:
            latecomers.append(Entrant(arena, new_bot(), "mine", ladder=quiet.id))
        return any(bot.games for bot in latecomers)

    arena.run_until(has_played_beside_the_crowd, seconds=30)
    assert not any(bot.games or bot.paused for bot in crowd)


def test_each_ladders_first_match_goes_before_any_ladders_second(arena):
    for course in (Course(arena), Course(arena)):
        for number in range(3):
            Entrant(arena, None, f"{course.id[7:]} {number}", ladder=course.id, kind="connected")
    queue = ladders.LadderSchedulers(arena.store).tick(arena.store.database.now(), [])
    first, second, *rest = (arena.store.results.tournament(work.tournament_id).ladder for work in queue)
    assert (first != second, rest) == (True, [first, second] * 2)
