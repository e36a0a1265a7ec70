"""What a ladder costs: to read, to schedule, and on `farkle up` with the starter bot."""

import sys
import time
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

import psutil
import requests

from farkle_arena.actions.ladder_entries import add_entry
from farkle_arena.ladder import GAMES_TO_RANK, Meeting, Totals, after_match, candidate
from farkle_arena.ladder import row as ladder_row
from farkle_arena.ladder.pace import BURST, LONGEST_REST, MATCH_GAMES
from farkle_arena.rating.skill import Moments
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.core.keys import LadderKeys
from farkle_arena.store.ladders.records import pack_entry, pack_version
from farkle_arena.store.tournaments.records import split_match_id
from farkle_workers.scheduler.loop import Scheduler
from tests.benchmarks.measuring import alternating, played, row, scratch
from tests.support.processes import Deployment, Process, Up, answers
from tests.support.redis_server import RedisServer
from tests.support.specs import ROOT
from tests.support.waiting import free_port, wait_for

SIZES = {"farkle": 1000, "five-dice": 100}
QUIET_SECONDS = 20
STARTER = "/v1/ladders/farkle/entries/starter"
REST_OF_BURST = BURST * MATCH_GAMES - GAMES_TO_RANK


class Cost(NamedTuple):
    seconds: float
    cpu: float
    commands: int


def _settle(store, rules, size):
    """Connected bots, which cost most to read, with made-up results and nothing due."""
    redis, own, later = store.database.redis, LadderKeys(rules), time.time() + LONGEST_REST
    bots = [store.bots.register(None, name=f"{rules} {one}", connected=True)[0] for one in range(size)]
    change = store.ladders.begin_change(store.ladders.read(rules), later)
    for bot in bots:
        add_entry(change, bot)
    change.commit()
    house = change.ladder.house_versions
    for bot_id, kept in change.ladder.house.items():
        redis.hset(
            own.house, bot_id, pack_version(kept._replace(version=kept.version._replace(due_at=later)))
        )
    for number, bot in enumerate(bots):
        entry, (kept,) = store.ladders.entry_and_versions(rules, bot.id)
        totals = Totals(600, 250, 0, 0, 20_000, 60.0, Moments(300, 0.3 + 0.2 * number / size, 1.0))
        version = after_match(kept.version, Meeting("solver", "1", totals), house, later)
        waiting = candidate(bot.id, bot.owner_id, version, house)
        redis.hset(
            own.entries,
            bot.id,
            pack_entry(entry._replace(row=ladder_row(bot.id, version), candidate=waiting)),
        )


def _each(action, seconds=2.0, clock=time.perf_counter):
    """The mean time of an action, over long enough for shared results to go stale and be worked out again."""
    began, count = clock(), 0
    while (spent := clock() - began) < seconds:
        action()
        count += 1
    return spent / count


def _sizes_row(work, times):
    large, small = times["farkle"], times["five-dice"]
    return row(work, f"{large * 1000:.2f} ms", f"{small * 1000:.2f} ms with 100", large / small, at_most=1.25)


def size():
    with (
        closing(RedisServer()) as redis,
        scratch() as folder,
        closing(Deployment(redis.url, folder)) as arena,
    ):
        stores = {rules: Store(Settings(redis_url=redis.url, ladders=(rules,))) for rules in SIZES}
        for rules, entries in SIZES.items():
            _settle(stores[rules], rules, entries)
        arena.start("serve", "--port", arena.port)
        wait_for(lambda: answers(arena.user), "the API")
        session = requests.Session()
        session.trust_env = False

        def read(rules):
            assert len(session.get(f"{arena.url}/v1/ladders/{rules}").json()["standings"]) == 100

        reads = alternating(5, **{rules: partial(_each, partial(read, rules)) for rules in SIZES})
        ticks = alternating(
            5,
            **{
                rules: partial(_each, Scheduler(stores[rules]).tick, 0.3, time.process_time)
                for rules in SIZES
            },
        )
    yield _sizes_row("Reading a ladder of 1,000 entries", reads)
    yield _sizes_row("CPU of a scheduler's tick beside 1,000 settled entries", ticks)


def _cpu_seconds(arena):
    total = 0.0
    for process in arena.descendants():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def _costing(arena, redis, action):
    """The seconds that an action takes, and the arena's CPU seconds and Redis commands meanwhile."""

    def reading():
        stats = redis.info("all")
        cpu = _cpu_seconds(arena) + stats["used_cpu_sys"] + stats["used_cpu_user"]
        return time.monotonic(), cpu, stats["total_commands_processed"]

    before = reading()
    action()
    return Cost(*(after - earlier for earlier, after in zip(before, reading(), strict=True)))


def _kept_bytes(entry, redis):
    """Of a bot's versions, and of the matches that they keep."""
    matches = [match for version in entry["versions"] for match in version["latest_matches"]]
    patterns = [f"*:versions:{entry['bot_id']}", *(f"*:{split_match_id(match)[0]}*" for match in matches)]
    return sum(redis.memory_usage(key, samples=0) for pattern in patterns for key in redis.keys(pattern))


def _starter_costs(arena, server, url):
    admin, cost = arena.ready().user, partial(_costing, arena, server.client)

    def until(condition):
        return cost(lambda: wait_for(lambda: condition(admin.get(STARTER)), "the ladder", 600, every=0.5))

    admin.register("starter", url)
    time.sleep(5)  # For whatever a start loads.
    yield cost(partial(time.sleep, QUIET_SECONDS))
    arena.part("scheduler").suspend()  # Or it could find the entries before their made-up results.
    _settle(Store(Settings(redis_url=server.url)), "five-dice", 1000)
    arena.part("scheduler").resume()
    time.sleep(1)
    yield cost(partial(time.sleep, QUIET_SECONDS))
    admin.ok("PUT", STARTER)
    yield until(lambda entry: entry["status"] == "ranked")
    admin.ok("PATCH", "/v1/bots/starter", {"version": "2"})
    yield until(lambda entry: entry["status"] == "ranked")
    yield _kept_bytes(admin.get(STARTER), server.client)
    yield until(lambda entry: entry["games"] >= BURST * MATCH_GAMES)
    yield _kept_bytes(admin.get(STARTER), server.client)
    yield cost(partial(played, admin, ["starter", "solver"], games_per_match=REST_OF_BURST))


def starter():
    with closing(RedisServer(durable=True)) as server, scratch() as folder:
        port = free_port()
        bot = Process([sys.executable, ROOT / "examples" / "bot.py", port], folder / "bot.log")
        arena = Up(folder, FARKLE_REDIS_URL=server.url)
        try:
            empty, settled, first, second, early, burst, late, tournament = _starter_costs(
                arena, server, f"http://127.0.0.1:{port}/"
            )
        finally:
            arena.kill()
            bot.kill()
    for work, cost in (("A ladder's first entry, the starter bot,", first), ("Its next version", second)):
        yield row(f"{work} is ranked", f"{cost.seconds:.1f} s", "a minute", cost.seconds / 60, at_most=1)
    yield row(
        "The rest of its burst, for each match",
        _each_match(burst),
        f"{_each_match(tournament)} in a tournament",
        burst.cpu / tournament.cpu,
        at_most=1.5,
    )
    yield row(
        "An arena with 1,000 entries at rest",
        _quietly(settled),
        f"{_quietly(empty)} with none",
        settled.cpu / empty.cpu,
        at_most=1.25,
    )
    yield row(
        "Redis memory of an entry after its burst",
        f"{late / 1000:.0f} kB",
        f"{early / 1000:.0f} kB when it was ranked",
        late / early,
        at_most=1.25,
    )


def _each_match(cost):
    matches = REST_OF_BURST / MATCH_GAMES
    return f"{cost.cpu / matches:.2f} s of CPU, {cost.commands / matches:.0f} Redis commands"


def _quietly(cost):
    return f"{cost.cpu / cost.seconds:.1%} of a core, {cost.commands / cost.seconds:.0f} Redis commands/s"


PARTS = {"size": size, "starter": starter}


def measure(*parts):
    for part in parts or PARTS:
        yield from PARTS[part]()
