"""Whom a worker process serves next, and how often it saves."""

from types import SimpleNamespace

import pytest

from farkle_arena.store.leases import LEASE_SECONDS
from farkle_arena.store.tasks import Task
from farkle_workers.accounts import Account, Beginnings
from farkle_workers.lines import Line
from farkle_workers.saving import SAVE_SECONDS, SavingPace


def first_asked(*waiting):
    """Oldest first, each is `practice`, or a match whose rival is `busy`, `idle` or a `house` bot."""
    line, asked = Line(), []
    line.slots = 1

    def asker(index, kind):
        def ask():
            line.in_flight += 1
            asked.append(index)
            return True

        rival = Line()
        rival.turns = {"t": [object()]} if kind == "busy" else {}
        rivals = [rival] if kind in ("busy", "idle") else []
        return SimpleNamespace(ask=ask, stopped=False, practises=kind == "practice", rivals=rivals)

    line.turns["t"] = [asker(*one) for one in enumerate(waiting)]
    line.fill()
    return asked


@pytest.mark.parametrize(
    ("waiting", "index"),
    [
        (("busy", "busy", "busy"), 0),
        (("busy", "house"), 0),
        (("busy", "busy", "idle", "idle"), 2),
        (("house", "idle"), 1),
        (("practice", "idle"), 0),
    ],
)
def test_a_free_slot_goes_to_the_oldest_match_unless_a_rival_is_idle(waiting, index):
    assert first_asked(*waiting) == [index]


def test_a_small_tournament_goes_before_a_large_one_that_has_used_less():
    assert Account(spent=1.0, jobs=1).rank() < Account(spent=0.2, jobs=12).rank()


def test_a_tournament_whose_many_jobs_are_brief_is_not_small():
    assert not Account(jobs=1, ended=20).small


def test_a_small_tournament_that_keeps_the_process_busy_loses_its_lead():
    assert Account(spent=3.0, jobs=1).rank() > Account(spent=2.0, jobs=90).rank()


def with_jobs(jobs):
    beginnings, large = Beginnings(), Account(jobs=10)
    for number in range(jobs):
        beginnings.add(large, Task("large", number), "token")
    return beginnings


def seconds_to_begin(jobs, beside):
    """With `beside` served all the while."""
    beginnings, now = with_jobs(jobs), 0.0
    while beginnings.waiting:
        now = max(now, beginnings.due_at)
        beginnings.note_served(beside, now)
        beginnings.take(now)
    return now


def test_jobs_begin_one_after_another_beside_a_large_tournament():
    assert seconds_to_begin(30, beside=Account(jobs=10)) == 0


@pytest.mark.parametrize("jobs", [30, 512])
def test_beside_a_small_tournament_they_are_spread_out_but_begin_within_their_leases(jobs):
    assert 0.5 < seconds_to_begin(jobs, beside=Account(jobs=1)) < LEASE_SECONDS


def test_a_small_tournaments_own_job_does_not_wait_for_that_rest():
    beginnings, small = with_jobs(30), Account(jobs=1)
    beginnings.note_served(small, 0.0)
    beginnings.take(0.0)
    beginnings.add(small, Task("small", 0), "token")
    assert beginnings.take(0.0) == (small, Task("small", 0), "token")


def saved_every(seconds_each, jobs):
    pace = SavingPace()
    for _ in range(200):
        pace.note(seconds_each, jobs)
    return pace.every


def test_a_class_is_saved_every_second():
    assert saved_every(0.001, 90) == SAVE_SECONDS


def test_saves_that_would_fill_the_process_are_further_apart():
    assert saved_every(0.001, 300) == pytest.approx(2, rel=0.01)


def test_however_slow_the_saves_a_lease_outlasts_two_of_them():
    assert 2 * saved_every(1, 256) < LEASE_SECONDS
