"""An organiser's ladder: a class that enters at once, students who come and go, and ladders at rest."""

import os
import shutil
import signal
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import combinations
from timeit import timeit

from farkle_arena.actions import ladder_organising
from farkle_arena.actions.actors import Actor
from farkle_arena.actions.ladder_entries import add_entry, pause
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.ladder import GAMES_TO_RANK
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_workers.scheduler.ladders import FIRST_PROBE_SECONDS
from farkle_workers.scheduler.loop import Scheduler
from tests.benchmarks.measuring import alternating, row, scratch
from tests.support.ladders import Course
from tests.support.processes import Process, Up
from tests.support.redis_server import RedisServer
from tests.support.specs import ROOT
from tests.support.waiting import wait_for

TICKS = 2000


@contextmanager
def _course(students):
    """Yields the ladder, and a function that starts one student's connect.py with the starter bot."""
    with scratch() as folder, ExitStack() as stack:
        arena = Up(folder)
        stack.callback(arena.kill)
        course = Course(arena.ready(), roster=[f"Student {number}" for number in range(students)])
        codes = [item["code"] for item in course.roster]

        def connect(number):
            own = folder / f"student-{number}"
            own.mkdir()
            shutil.copy(ROOT / "examples" / "bot.py", own)
            command = [sys.executable, ROOT / "examples" / "connect.py", arena.url, "bot.py"]
            command += ["--name", f"bot {number}", "--ladder", course.id, "--code", codes[number]]
            student = Process(command, folder / f"student-{number}.log", cwd=own)
            stack.callback(student.kill)
            return student

        yield course, connect


def entering(students=60, seconds=60):
    """The students' programs share the arena's cores."""
    with _course(students) as (course, connect):
        began = time.monotonic()
        for number in range(students):
            time.sleep(max(began + seconds * number / students - time.monotonic(), 0))
            connect(number)
        wait_for(lambda: all(item["rank"] for item in course.roster), "every rank", 600, every=1)
        took = time.monotonic() - began
        entries = [course.organiser.get(f"{course.path}/entries/{item['bot_id']}") for item in course.roster]
    forfeits = sum(entry["versions"][-1]["forfeits"] for entry in entries)
    work = f"{students} connected bots enter within {seconds} s, and all are ranked"
    yield row(work, f"{took:.0f} s, with {forfeits} forfeits", "five minutes", took / 300, at_most=1)


def attendance():
    """One bot stays connected, one leaves once it is ranked, and one is suspended from then to the close."""
    with _course(3) as (course, connect):
        _, leaving, suspended = map(connect, range(3))

        def wait_for_games(student, games):
            wait_for(lambda: (course.roster[student]["games"] or 0) >= games, "games", 600, every=0.2)

        wait_for(lambda: all(item["rank"] for item in course.roster), "every rank", 600, every=0.2)
        leaving.kill()
        wait_for_games(2, GAMES_TO_RANK + 100)
        os.killpg(suspended.pid, signal.SIGSTOP)
        wait_for_games(0, 3 * GAMES_TO_RANK)
        time.sleep(15)  # The ladder pauses the two that are away.
        course.close()
        book = course.roster
        os.killpg(suspended.pid, signal.SIGCONT)
        time.sleep(3)
        assert course.roster == book
    gap, allowed = max(
        (_gap(*sorted(pair, key=lambda item: item["rating"])) for pair in combinations(book, 2)),
        key=lambda gap: gap[0] / gap[1],
    )
    ratings = ", ".join(f"{item['rating']:.0f} in {item['games']} games" for item in book)
    work = f"One bot connected throughout, briefly, and suspended at the close ({ratings})"
    yield row(work, f"{gap:.0f} Elo apart", f"{allowed:.0f}, their intervals", gap / allowed, at_most=1)


def _gap(lower, higher):
    """The difference of two ratings, and the most that it can be while their intervals overlap."""
    allowed = lower["rating_interval"][1] - lower["rating"] + higher["rating"] - higher["rating_interval"][0]
    return higher["rating"] - lower["rating"], allowed


def _scheduler_beside(redis, ladders, students):
    """Every ladder is open, and all of its students shut their laptops a day ago."""
    settings = Settings(redis_url=redis.url)
    store, yesterday = Store(settings), time.time() - 86_400
    for number in range(ladders):
        wanted = ladder_organising.LadderRequest(
            "Course", DEFAULT_RULES, time.time() + 86_400, None, None, None
        )
        ladder = ladder_organising.create(store, settings, Actor(ADMIN), wanted, from_this_machine=False)
        change = store.ladders.begin_change(store.ladders.read(ladder.id), yesterday)
        for student in range(students):
            bot, _ = store.bots.register(None, name=f"{number} {student}", connected=True)
            add_entry(change, bot)
            pause(change, bot.id)
        change.commit()
    scheduler = Scheduler(store)
    scheduler.tick()
    time.sleep(FIRST_PROBE_SECONDS)  # A new scheduler looks at each ladder twice.
    scheduler.tick()
    assert not store.timetable.due(time.time() + 3600, ())
    return scheduler


def resting(ladders=200, students=30):
    with closing(RedisServer()) as one, closing(RedisServer()) as other:
        schedulers = {
            "many": _scheduler_beside(one, ladders, students),
            "two": _scheduler_beside(other, 2, students),
        }
        ticks = alternating(
            5,
            **{
                name: partial(timeit, scheduler.tick, timer=time.process_time, number=TICKS)
                for name, scheduler in schedulers.items()
            },
        )
    many, two = (ticks[name] / TICKS * 1000 for name in schedulers)
    work = f"CPU of a scheduler's tick beside {ladders} ladders at rest, of {students} bots each"
    yield row(work, f"{many:.2f} ms", f"{two:.2f} ms beside two", many / two, at_most=1.25)


PARTS = {"resting": resting, "attendance": attendance, "entering": entering}


def measure(*parts):
    for part in parts or PARTS:
        yield from PARTS[part]()
