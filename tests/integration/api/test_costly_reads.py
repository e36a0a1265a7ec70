"""What public reads compute: how often, and how many at once. Nothing here is timed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import Mock

import pytest

from farkle_arena.http.web import home
from farkle_arena.store.core.errors import NotFound, Unavailable
from farkle_arena.store.tournaments import games as stored_games
from farkle_arena.store.tournaments import mistakes as kept_mistakes
from farkle_arena.views import games, sharing, standings
from farkle_arena.views.sharing import Computations, SharedResults
from tests.support.waiting import wait_for


def counted(monkeypatch, module, name):
    spy = Mock(wraps=getattr(module, name))
    monkeypatch.setattr(module, name, spy)
    return spy


def crowd(arena, paths):
    """Thirty readers at once, among these paths. Returns their statuses."""
    with ThreadPoolExecutor(30) as room:
        return set(room.map(lambda path: arena.app.test_client().get(path).status_code, (paths * 30)[:30]))


def test_a_crowd_shares_one_reading_of_the_standings_and_one_of_the_page(arena, monkeypatch):
    monkeypatch.setattr(sharing, "FRESH_SECONDS", 10)
    computed = counted(monkeypatch, standings, "standings")
    path = arena.user.admin.create(["bold", "cautious", "random"])
    assert crowd(arena, [f"{path}/standings", f"{path}/standings?format=csv", "/bots/bold"]) == {200}
    assert computed.call_count == 1
    assert crowd(arena, [path.removeprefix("/v1")]) == {200}
    assert computed.call_count == 2


def test_a_crowd_shares_one_rendering_of_the_home_page(arena, monkeypatch):
    monkeypatch.setattr(sharing, "FRESH_SECONDS", 10)
    rendered = counted(monkeypatch, home, "render")
    arena.user.admin.create(["bold", "cautious"])
    assert crowd(arena, ["/"]) == {200}
    assert rendered.call_count == 1


@pytest.mark.parametrize("prefix", ["/v1", ""])
def test_a_crowd_shares_one_grading_of_a_replay(arena, monkeypatch, prefix):
    match = arena.user.get(arena.play(["bold", "cautious"], games_per_match=2) + "/matches")["items"][0]
    graded = counted(monkeypatch, games, "grade")
    assert crowd(arena, [f"{prefix}/matches/{match['id']}/games/0"]) == {200}
    assert graded.call_count == 1


def test_a_crowd_shares_one_playing_of_a_matchs_games(arena, monkeypatch):
    match = arena.user.get(arena.play(["bold", "cautious"], games_per_match=2) + "/matches")["items"][0]
    played = counted(monkeypatch, stored_games, "RefereedGame")
    assert crowd(arena, [f"/matches/{match['id']}"]) == {200}
    assert played.call_count == 2


def test_pages_of_mistakes_reach_each_of_the_worst_once(arena, monkeypatch):
    monkeypatch.setattr(kept_mistakes, "MISTAKES_KEPT", 5)
    path = arena.play(["random", "bold", "cautious"], games_per_match=2, seed="paged")
    paged = [
        one
        for start in range(0, 15, 4)
        for one in arena.user.get(f"{path}/mistakes?limit=4&cursor={start}")["items"]
    ]
    costs = {name: [] for name in ("random", "bold", "cautious")}
    for game in arena.user.games(path):
        for step in game["steps"]:
            costs[game["bots"][step["player"]]].append(step["cost"])
    worst = [cost for own in costs.values() for cost in sorted(own)[-5:]]
    assert [one["cost"] for one in paged] == sorted(worst, reverse=True)


def test_an_export_that_is_dropped_part_way_frees_its_place(arena):
    path = arena.play(["bold", "cautious"], games_per_match=2) + "/games"
    for _ in range(games.MOST_EXPORTS + 1):
        with arena.app.test_client().get(path) as reply:
            assert next(reply.response).startswith(b'{"version"')


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_live_result_is_kept_for_a_second_or_for_longer_if_it_was_slow():
    clock = Clock()
    results = SharedResults(Computations(), clock)

    def read(at, takes=0.0):
        def compute():
            clock.now += takes
            return at

        clock.now = at
        return results.get("subject", "what", compute, size=lambda _: 1, live=True)

    assert [read(0), read(0.9), read(1, takes=1), read(5.9), read(6)] == [0, 0, 1, 1, 6]


def test_readers_have_the_old_result_while_one_makes_the_new():
    clock = Clock()
    results = SharedResults(Computations(), clock)

    def read(compute):
        return results.get("subject", "what", compute, size=len, live=True)

    read(lambda: "old")
    clock.now = 5
    with ThreadPoolExecutor(1) as other:
        new = read(lambda: f"new, while another read the {other.submit(read, None).result()}")
    assert new == "new, while another read the old"


def test_a_long_read_that_would_wait_for_another_is_an_error():
    results = SharedResults(Computations())
    with pytest.raises(RuntimeError, match="must not wait for a shared result"):
        results.get("subject", "outer", lambda: results.get("subject", "inner", str, size=len), size=len)


def test_a_failure_is_not_kept():
    results = SharedResults(Computations())
    with pytest.raises(NotFound):
        results.get("subject", "what", Mock(side_effect=NotFound("game", "")), size=len)
    assert results.get("subject", "what", lambda: "found", size=len) == "found"


def test_results_past_the_memory_limit_push_out_the_least_read():
    results, compute = SharedResults(Computations()), Mock()
    for what in "abacab":
        results.get("subject", what, lambda what=what: compute(what), size=lambda _: sharing.KEPT_BYTES * 0.4)
    assert [call.args[0] for call in compute.call_args_list] == list("abcb")


def test_past_its_bounds_computing_is_refused_and_one_subject_leaves_room_for_others(monkeypatch):
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 0)
    computations = Computations()
    with ExitStack() as running:
        for _ in range(sharing.MOST_FOR_A_SUBJECT):
            running.enter_context(computations.admitted("popular"))
        with pytest.raises(Unavailable, match="Too many results"):
            running.enter_context(computations.admitted("popular"))
        for other in range(sharing.MOST_AT_ONCE - sharing.MOST_FOR_A_SUBJECT):
            running.enter_context(computations.admitted(str(other)))
        with pytest.raises(Unavailable, match="Too many results"):
            running.enter_context(computations.admitted("one more"))


def test_a_few_wait_for_room_and_the_rest_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_FOR_A_SUBJECT", 1)
    monkeypatch.setattr(sharing, "MOST_WAITING_FOR_A_SUBJECT", 2)
    computations, outcomes = Computations(), []

    def ask():
        try:
            with computations.admitted("subject"):
                outcomes.append("done")
        except Unavailable as refusal:
            outcomes.append(refusal.code)

    readers = [threading.Thread(target=ask) for _ in range(5)]
    with computations.admitted("subject"):
        for reader in readers:
            reader.start()
        wait_for(lambda: len(outcomes) == 3, "three refusals")
    for reader in readers:
        reader.join()
    assert outcomes == ["busy"] * 3 + ["done"] * 2
