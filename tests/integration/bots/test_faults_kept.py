"""Which of a bot's faults are kept."""

import pytest

from farkle_arena.bots.faults import Failure, Fault
from farkle_arena.store.bots.faults import FAULTS_KEPT, TOURNAMENTS_KEPT

URL = "http://127.0.0.1:9/"


@pytest.fixture
def bot(arena):
    return arena.user.admin.register("mine", URL)["id"]


def fail(arena, bot, tournament, times):
    faults = [Fault(0, at, Failure("timeout", "Too slow."), {}, None, 1.0, b"") for at in times]
    commands = arena.store.faults.keeping(bot, URL, f"tournament_{tournament:016x}", "match", faults)
    arena.store.database.commit([], commands)


def kept(arena, bot, tournament=None):
    return [
        fault.at for fault in arena.store.faults.latest(bot, tournament and f"tournament_{tournament:016x}")
    ]


def test_a_flood_of_faults_pushes_out_only_its_own_tournaments(arena, bot):
    fail(arena, bot, 1, [1, 1000])
    fail(arena, bot, 2, range(10, 50))
    fail(arena, bot, 2, range(50, 90))
    assert kept(arena, bot) == [1000, *range(89, 89 - FAULTS_KEPT, -1), 1]
    assert kept(arena, bot, 1) == [1000, 1]


def test_the_tournaments_that_had_faults_longest_ago_are_dropped(arena, bot, redis_server):
    for tournament in range(1, TOURNAMENTS_KEPT + 3):
        fail(arena, bot, tournament, [tournament])
    assert kept(arena, bot) == list(range(TOURNAMENTS_KEPT + 2, 2, -1))
    assert len(redis_server.client.keys(f"farkle:bot:{bot}:faults:*")) == TOURNAMENTS_KEPT


def test_a_deleted_bot_leaves_no_fault(arena, bot, redis_server):
    for tournament in (1, 2):
        fail(arena, bot, tournament, [1])
    arena.user.admin.ok("DELETE", f"/v1/bots/{bot}")
    assert redis_server.client.keys(f"*{bot}*") == []
