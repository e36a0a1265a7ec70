"""Which tasks start, and which make way."""

import random
from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from farkle_arena.store.leases import SOLVE, Capacity, Lease, Task
from farkle_workers.planning import TURN_SECONDS, Wish, plan

LIMITS = dict.fromkeys("abcdef", 4)
LATER = TURN_SECONDS + 1


def wishes(**tournaments):
    """Each tournament is a list such as `ab cd -`, where a dash is a match of two house bots."""
    return {
        name: [
            Wish(Task(name, number), tuple(bots.strip("-"))) for number, bots in enumerate(matches.split())
        ]
        for name, matches in tournaments.items()
    }


def lease(name, number, granted_at=0.0, **slots):
    return Lease(Task(name, number), slots, "token", granted_at, granted_at + 8)


def test_a_match_waiting_for_a_busy_bot_does_not_hold_its_opponent():
    grants, _ = plan(wishes(t="ab ac cd"), [lease("t", 0, a=4, b=4)], LIMITS, Capacity(3, 2), LATER)
    assert grants == [(Task("t", 2), {"c": 4, "d": 4})]


def test_with_workers_to_spare_a_bot_plays_two_matches_at_half_its_concurrency():
    grants, _ = plan(wishes(t="ab ac ad"), [], LIMITS, Capacity(8, 2), 0)
    assert [slots for _, slots in grants] == [{"a": 2, "b": 4}, {"a": 2, "c": 4}]


def test_house_matches_take_a_core_each_and_leave_the_other_workers():
    grants, _ = plan(wishes(t="- - - ab"), [], LIMITS, Capacity(8, 2), 0)
    assert [task.number for task, _ in grants] == [0, 1, 3]


def test_a_new_tournament_takes_a_worker_from_an_old_one_after_its_turn():
    holder, wanted = lease("long", 0, a=4, b=4), wishes(short="cd", long="ab")
    assert plan(wanted, [holder], LIMITS, Capacity(1, 1), 1) == ([], [])
    assert plan(wanted, [holder], LIMITS, Capacity(1, 1), LATER) == ([], [holder])


def test_a_starved_tournament_keeps_one_bot_while_the_other_is_freed():
    holder = lease("long", 1, b=4, d=4)
    assert plan(wishes(short="ab", long="ac bd"), [holder], LIMITS, Capacity(4, 2), LATER) == ([], [holder])


def test_workers_are_shared_evenly():
    holders = [lease("long", number) for number in range(3)] + [lease("short", 0)]
    _, yields = plan(wishes(short="- ab", long="- - - -"), holders, LIMITS, Capacity(4, 4), LATER)
    assert yields == holders[:1]


def test_solving_is_never_interrupted():
    assert plan(wishes(t="ab"), [lease("custom", SOLVE)], LIMITS, Capacity(1, 1), 100) == ([], [])


@given(st.integers(), st.integers(1, 12))
def test_no_bot_or_worker_is_overbooked_and_every_match_gets_played(seed, workers):
    chance = random.Random(seed)
    limits = {bot: chance.randint(1, 5) for bot in LIMITS}
    pairs = ["".join(pair) for pair in combinations(LIMITS, 2)] + ["-", "a"]
    wanted = wishes(**{name: " ".join(chance.sample(pairs, 8)) for name in "xyz"})
    leases = []
    for now in range(1000):
        grants, yields = plan(wanted, leases, limits, Capacity(workers, 2), now)
        leases += [Lease(task, slots, "token", now, now + 8) for task, slots in grants]
        booked = sum((Counter(held.slots) for held in leases), Counter())
        assert all(booked[bot] <= most for bot, most in limits.items())
        assert all(min(held.slots.values(), default=1) > 0 for held in leases)
        assert len({held.task for held in leases}) == len(leases) <= workers
        finished = {held.task for held in leases if chance.random() < 0.2}
        leases = [held for held in leases if held.task not in finished and held not in yields]
        wanted = {name: [wish for wish in left if wish.task not in finished] for name, left in wanted.items()}
        if not any(wanted.values()):
            break
    assert not any(wanted.values())
