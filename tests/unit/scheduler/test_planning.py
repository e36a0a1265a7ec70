"""Which tasks start, where, and which must stop."""

import random
from collections import Counter, defaultdict
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.work.leases import Lease
from farkle_arena.store.work.tasks import PING, SOLVE, Task
from farkle_arena.store.work.workers import WorkerOffer
from farkle_workers.scheduler.placing import HOUSE_MATCHES_EACH, MOST_UNCLAIMED
from farkle_workers.scheduler.planning import FEWEST_WAKES, TURN_SECONDS, plan
from farkle_workers.scheduler.task_index import FEWEST_AT_ONCE, TaskIndex

LATER = TURN_SECONDS + 1
NAMES = "abcdefghijklmnopqrstUVWXYZ"  # A capital is a house bot.
ENTRANTS = [RegisteredBot(name, name, url=None if name.isupper() else "http://bot.test/") for name in NAMES]


def task_index(matches, away=(), overdue=()):
    """`matches` is a list such as `ab cX XY`."""
    tasks = {number: tuple(map(NAMES.index, sides)) for number, sides in enumerate(matches.split())}
    made = TaskIndex(1, ENTRANTS, 100, tasks)
    made.away = {NAMES.index(name): name in overdue for name in (*away, *overdue)}
    return made


def pool(matches, callers=("one",), computers=("computer",), machine="here", cores=2):
    return [
        WorkerOffer(name, name in computers, callers[0], matches, machine, cores)
        for name in (*callers, *computers)
    ]


def lease(name, number, bots="", worker="one", granted_at=0.0):
    slots = dict.fromkeys(bots, 4)
    return Lease(Task(name, number), worker, slots, f"{name}{number}", granted_at, granted_at + 8, True)


def planned(workers, leases=(), now=LATER, stopping=(), pings=(), **tournaments):
    task_indexes = {
        name: task_index(one) if isinstance(one, str) else one for name, one in tournaments.items()
    }
    return plan(task_indexes, pings, leases, stopping, workers, now)


def tasks(result):
    return [tuple(start.task) for start in result.starts]


def test_idle_bots_go_before_those_that_are_playing():
    assert tasks(planned(pool(2), [lease("t", 0, "ab")], t="ab ac cd")) == [("t", 2)]


def test_a_bot_plays_a_few_matches_at_once():
    playing = [lease("t", number, f"a{rival}") for number, rival in enumerate("bcd")]
    assert len(planned(pool(99), playing, t="ab ac ad ae af ag ah ai").starts) == FEWEST_AT_ONCE - 3


def test_a_match_goes_where_its_bot_is_already_called():
    result = planned(pool(9, ("one", "two")), [lease("old", 0, "ab", "two")], new="ac")
    assert [start.worker_id for start in result.starts] == ["two"]


def test_a_tournament_spreads_over_the_processes_from_the_emptiest():
    result = planned(pool(9, ("one", "two")), [lease("old", 0, "ab")], new="cd ef")
    assert [start.worker_id for start in result.starts] == ["two", "one"]


def test_a_new_tournament_goes_to_the_process_with_fewest_bots_whatever_their_matches():
    many_matches = [lease(f"old {number}", 0, "ab", "two") for number in range(5)]
    many_bots = [lease("wide", 0, "cd"), lease("wide", 1, "ef")]
    result = planned(pool(99, ("one", "two")), [*many_matches, *many_bots], new="gh")
    assert [start.worker_id for start in result.starts] == ["two"]


def test_a_bot_whose_process_has_died_waits_for_its_leases_to_run_out():
    assert tasks(planned(pool(9), [lease("t", 0, "ab", "dead")], t="ab ac")) == []


def test_house_matches_and_solving_go_to_processes_that_call_no_bot():
    solving = task_index("ab")
    solving.tasks[SOLVE] = ()
    result = planned(pool(9), house="XY", custom=solving)
    assert [(start.task.number, start.worker_id) for start in result.starts] == [
        (0, "computer"),
        (SOLVE, "computer"),
    ]


def test_pools_on_one_machine_share_its_cores():
    workers = pool(9, ("one",), ("first",), cores=1) + pool(9, ("two",), ("second",), cores=1)
    assert len(planned(workers, t="UV UW UX UY UZ").starts) == HOUSE_MATCHES_EACH


def test_a_process_is_given_a_short_queue_at_a_time():
    everyone = " ".join(map("".join, combinations(NAMES[:20], 2)))
    result = planned(pool(999), one=everyone, two=everyone)
    assert (len(result.starts), result.held_back) == (MOST_UNCLAIMED, True)


def test_a_bot_is_woken_at_home_but_not_past_a_full_queue():
    def homes_of_wakes(queued):
        held = [lease("t", Task.waking("t", entrant).number) for entrant in range(1, FEWEST_WAKES + 1)]
        held += [lease("other", number, "a")._replace(claimed=False) for number in range(queued)]
        result = planned(pool(999, ("one", "two")), held, t=task_index("aX", away="a"))
        return [start.worker_id for start in result.starts]

    assert (homes_of_wakes(1), homes_of_wakes(MOST_UNCLAIMED)) == (["one"], [])


def test_a_new_tournament_takes_the_place_of_an_old_one_after_its_turn_and_does_not_wait_for_it():
    holder = lease("long", 0, "ab")
    assert planned(pool(1), [holder], TURN_SECONDS / 2, short="cd", long="ab") == ([], [], False)
    result = planned(pool(1), [holder], short="cd", long="ab")
    assert (tasks(result), result.to_stop) == ([("short", 0)], [holder])


def test_a_match_that_is_making_way_is_not_counted():
    holder = lease("long", 0, "ab")
    result = planned(pool(1), [holder], stopping=[holder.token], short="cd", long="ab")
    assert (tasks(result), result.to_stop) == ([("short", 0)], [])


def test_matches_are_shared_evenly():
    holders = [
        lease("long", number, bots, granted_at=number) for number, bots in enumerate(["ab", "cd", "ef"])
    ]
    result = planned(pool(4), [*holders, lease("short", 0, "gh")], short="gh ij kl", long="ab cd ef")
    assert (len(result.starts), result.to_stop) == (1, holders[-1:])


def test_bots_that_other_tournaments_keep_apart_are_brought_together():
    holders = [lease("first", 0, "ac", "one"), lease("second", 0, "bd", "two")]
    result = planned(pool(9, ("one", "two")), holders, stuck="ab", first="ac", second="bd be")
    assert (result.starts, result.to_stop) == ([], holders[1:])


def test_a_pair_may_sit_at_several_tables_but_none_with_a_bot_that_is_away():
    result = planned(pool(9), t=task_index("abc abd abX", away="d"))
    assert {start.task for start in result.starts} == {Task.waking("t", 3), Task("t", 0), Task("t", 2)}


def test_a_table_whose_bots_are_kept_apart_is_brought_together():
    holders = [lease("first", 0, "be", "one"), lease("second", 0, "cd", "two")]
    result = planned(pool(9, ("one", "two")), holders, stuck="aXbc", first="be", second="cd")
    assert (result.starts, result.to_stop) == ([], holders)


def test_solving_is_never_interrupted_and_takes_no_matchs_place():
    result = planned(pool(1), [lease("custom", SOLVE, worker="computer")], t="ab")
    assert (tasks(result), result.to_stop) == ([("t", 0)], [])


def test_an_away_bot_is_woken_and_holds_neither_a_place_nor_a_rival():
    result = planned(pool(1), t=task_index("ab bc", away="a"))
    assert [start.task for start in result.starts] == [Task.waking("t", 0), Task("t", 1)]


def test_a_ping_goes_where_its_bot_is_called_however_full_the_arena():
    result = planned(pool(1, ("one", "two")), [lease("t", 0, "ab", "two")], pings=["a"], t="ab")
    assert [(start.task, start.worker_id) for start in result.starts] == [(Task("a", PING), "two")]


def test_a_bot_is_given_up_only_when_its_patience_is_spent_and_nothing_else_is_left():
    assert task_index("ab ac", overdue="a").hopeless() == [0]
    assert task_index("ab ac", away="a").hopeless() == []
    assert task_index("ab bc", overdue="a").hopeless() == []
    assert task_index("ab ac", overdue="a", away="b").hopeless() == []


@given(st.integers(), st.integers(1, 12))
def test_no_bot_is_in_two_processes_no_pool_is_overbooked_and_every_match_gets_played(seed, room):
    chance = random.Random(seed)
    tables = [list(map("".join, combinations("abcdefXY", seats))) for seats in (2, chance.randint(2, 6), 3)]
    task_indexes = {
        name: task_index(" ".join(chance.sample(some, 8))) for name, some in zip("xyz", tables, strict=True)
    }
    leases, stopping = [], set()
    for now in range(1000):
        workers = pool(room, ("one", "two", "three"))
        starts, to_stop, _ = plan(task_indexes, [], leases, stopping, workers, now)
        stopping |= {held.token for held in to_stop}
        leases += [
            Lease(task, worker, dict.fromkeys(bots, 4), f"{task} {now}", now, now + 8, True)
            for task, worker, bots in starts
        ]
        homes = defaultdict(set)
        for held in leases:
            for bot in held.slots:
                homes[bot].add(held.worker_id)
        assert all(len(processes) == 1 for processes in homes.values())
        assert set(Counter(held.task for held in leases).values()) <= {1}
        assert sum(held.token not in stopping for held in leases) <= room
        for held in [held for held in leases if chance.random() < (0.7 if held.token in stopping else 0.2)]:
            leases.remove(held)
            if held.token not in stopping:
                task_indexes[held.task.subject_id].close(held.task.number)
        if not any(left.tasks for left in task_indexes.values()):
            break
    assert not any(left.tasks for left in task_indexes.values())


def test_the_first_matches_wait_a_moment_for_bots_that_are_being_woken():
    waking = [lease("t", Task.waking("t", 2).number, "c")]
    assert tasks(planned(pool(9), waking, TURN_SECONDS / 2, t=task_index("ab ac", away="c"))) == []
    assert tasks(planned(pool(9), waking, t=task_index("ab ac", away="c"))) == [("t", 0)]
