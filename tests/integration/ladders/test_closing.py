"""Closing a ladder is exact, and each bot keeps what it had earned."""

import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from farkle_arena.actions import ladder_play
from farkle_arena.actions.ladder_closing import erase
from farkle_arena.store.core.database import Stale
from tests.support.ladders import GAMES, Course, Entrant, in_seconds, shorten
from tests.support.polling import Poller
from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    shorten(monkeypatch)


@pytest.fixture
def course(arena):
    return Course(arena, rules="greed")


@pytest.fixture
def ranked(arena, course, new_bot):
    mine = Entrant(arena, new_bot(), "mine", ladder=course.id)
    arena.run_until(lambda: mine.games >= 2 * GAMES)
    return mine


def open_matches(arena, course):
    return list(arena.store.ladders.read(course.id).open)


def test_identical_bots_get_the_same_rating_whenever_they_were_connected(arena, monkeypatch):
    """Every match has the same dice, so any cost of being away would show as a difference."""
    monkeypatch.setattr(ladder_play, "secrets", SimpleNamespace(token_hex=lambda _: "one seed"))
    shorten(monkeypatch, match_games=4, timeout_ms=3000, patience=2)
    course = Course(arena, rules="greed", roster=["throughout", "first day", "suspended"])
    steady, early, suspended = bots = [
        Entrant(arena, None, f"bot {n}", ladder=course.id, code=item["code"], kind="connected", batch_size=4)
        for n, item in enumerate(course.roster)
    ]
    lid_shut, lid_open = threading.Event(), threading.Event()

    def shut_the_lid(call):
        if suspended.games >= 8:
            lid_shut.set()
            lid_open.wait()

    def polling(bot, **options):
        return Poller(bot.owner, f"/v1/bots/{bot.id}/calls", **options)

    with polling(steady), polling(suspended, meddle=shut_the_lid), ExitStack() as cleanup:
        cleanup.callback(lid_open.set)
        with polling(early):
            arena.run_until(lambda: early.games >= 4, workers=4)
        arena.run_until(lambda: lid_shut.is_set() and early.paused and steady.games >= 12, workers=4)
        course.close()
        book = course.roster
        lid_open.set()
        arena.run_until(lambda: not arena.store.leases.all()[1])
    assert course.roster == book
    assert len({(row["rating"], row["rank"]) for row in book}) == 1
    assert all(row["rating_interval"][0] < row["rating"] < 2000 for row in book)
    assert [(bot.entry["status"], bot.entry["versions"][0]["forfeits"]) for bot in bots] == [
        ("ranked", 0)
    ] * 3


def test_games_played_after_the_closing_time_do_not_count_though_no_scheduler_ran(arena, course, ranked):
    arena.schedule()
    arena.work()  # It ends the match that was under way, or wakes the bot for the next.
    while not arena.store.leases.all()[1] or any(
        one.away for one in arena.store.backlog.open_work(open_matches(arena, course))
    ):
        arena.work()
        arena.schedule()
    (late,) = open_matches(arena, course)
    course.change(closes_at=in_seconds(0.5))
    wait_for(lambda: arena.user.get(course.path)["status"] == "closed", "the closing time")
    frozen = arena.user.get(course.path)
    arena.work()
    assert arena.user.get(f"/v1/tournaments/{late}")["progress"]["games_done"] == GAMES
    ranked.take_version("2")
    assert ranked.owner.call("DELETE", ranked.path).refusal == (409, "entry_closed")
    arena.schedule()
    assert arena.user.get(course.path) == frozen
    assert (open_matches(arena, course), arena.store.leases.all()[1]) == ([], [])

    assert course.change(closes_at=in_seconds(60)).json["status"] == "open"
    assert (arena.user.get(course.path)["games"], ranked.entry["present_version"]) == (frozen["games"], "2")
    arena.run_until(lambda: ranked.entry["versions"][-1]["games"])


def test_a_change_that_was_prepared_before_the_closing_time_is_refused_after_it(arena, course):
    course.change(closes_at=in_seconds(0.5))
    ladder = arena.store.ladders.read(course.id)
    change = arena.store.ladders.begin_change(ladder, ladder.record.closes_at - 0.001)
    change.count_games(GAMES)
    wait_for(lambda: time.time() > ladder.record.closes_at, "the closing time")
    with pytest.raises(Stale):
        change.commit()


def test_the_scheduler_wakes_for_the_closing_time_of_a_ladder_at_rest(arena, course):
    closes_at = course.change(closes_at=in_seconds(0.5)).json["closes_at"]
    arena.run_until(lambda: arena.store.ladders.closed_before(time.time(), 1) == [course.id])
    assert course.close()["closes_at"] == closes_at


def test_nothing_that_happens_to_a_bot_alters_a_closed_ladder(arena, course, ranked, new_bot):
    assert course.close()["status"] == "closed"
    frozen, entry = course.standings, ranked.entry
    ranked.owner.register("late", new_bot().url)
    for method, path in (
        ("PUT", f"{course.path}/entries/late"),
        ("PUT", ranked.path),
        ("DELETE", ranked.path),
    ):
        assert ranked.owner.call(method, path).refusal == (409, "entry_closed")
    ranked.take_version("2")
    ranked.owner.ok("DELETE", "/v1/bots/mine")
    arena.schedule()
    assert (course.standings, ranked.entry) == (frozen, entry)
    assert arena.user.get(f"{course.path}/leaks?bot={ranked.id}")["games"] == entry["games"]
    course.organiser.ok("DELETE", ranked.path)
    assert all(row["house"] for row in course.standings)


def test_a_bot_that_was_paused_at_the_close_plays_again_once_it_is_reopened(arena, course):
    mine = Entrant(arena, None, "mine", ladder=course.id, kind="connected")
    arena.run_until(lambda: mine.paused)
    course.close()
    assert mine.entry["status"] == "provisional"
    with Poller(mine.owner, f"/v1/bots/{mine.id}/calls"):
        wait_for(arena.store.presence.returned, "a poll")
        arena.schedule()
        course.change(closes_at=None)
        arena.run_until(lambda: mine.games)


def test_a_bot_that_was_deleted_after_the_close_keeps_its_figures_when_it_reopens(
    arena, course, ranked, new_bot
):
    course.close()
    frozen = ranked.entry
    ranked.owner.ok("DELETE", "/v1/bots/mine")
    course.change(closes_at=None)
    late = Entrant(arena, new_bot(), "late", ladder=course.id)
    arena.run_until(lambda: late.games)
    assert [ranked.entry[figure] for figure in ("games", "rating")] == [frozen["games"], frozen["rating"]]


def test_a_deleted_owners_bot_keeps_its_figures_on_an_open_ladder(arena, course, ranked, new_bot):
    games = ranked.games
    ranked.owner.ok("DELETE", f"/v1/owners/{ranked.owner.get('/v1/owners/me')['id']}")
    other = Entrant(arena, new_bot(), "other", ladder=course.id)
    arena.run_until(lambda: other.games)
    (row,) = [row for row in course.standings if row["bot_id"] == ranked.id]
    assert (row["name"], row["games"]) == (f"Deleted bot {ranked.id[-6:]}", games)


def test_after_the_close_a_label_cannot_be_parted_from_its_bot(arena):
    course = Course(arena, roster=["Anne", "Absent"])
    mine = Entrant(arena, None, "mine", ladder=course.id, code=course.roster[0]["code"], kind="connected")
    course.close()
    assert course.change(roster=["Ann", "Absent"]).refusal == (409, "entry_closed")
    assert course.change(roster=["Anne"]).status == 200
    assert [item["bot_id"] for item in course.roster] == [mine.id]


def test_retention_spares_a_ladder_that_was_reopened_after_it_was_listed(arena, course):
    course.close()
    course.change(closes_at=None)
    erase(arena.store, course.id, only_if_closed_by=time.time())
    assert arena.user.get(course.path)["status"] == "open"
