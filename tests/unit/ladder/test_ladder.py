"""The ladder's matchmaker and ratings, mostly by seeded simulation."""

import subprocess
import sys
from math import log10

import choix
import numpy as np
import pytest

from farkle_arena import ladder
from farkle_arena.engine import PRESETS
from farkle_arena.ladder import Meeting, Rating, Sample, Totals, Version
from farkle_arena.ladder.pace import BURST, HOUSE_RATED_AFTER, LONGEST_REST
from farkle_arena.ladder.ratings import FAR_WEAKER, rate
from farkle_arena.ladder.records import HOUSE_ORDER
from farkle_arena.ladder.results import MAX_NEIGHBOURS, MAX_SAMPLES
from farkle_arena.rating.skill import Moments
from farkle_arena.solver.exact.offers import PRESET as EXACT_WITH_OFFERS
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.solver.tables.solving import why_estimated
from tests.support.simulated_ladder import HOUR, HOUSE, Player, SimulatedLadder


def rated(value, by=5.0, games=600, **fields):
    return Version("1", 0.0, Totals(games), rating=Rating(value, (value - by, value + by), games), **fields)


DONE = {bot: rated(strength, house_matches=HOUSE_RATED_AFTER) for bot, strength in HOUSE.items()}
DONE["solver"] = ladder.new_house(0.0)["solver"]


def arena_of(seed=0, **players):
    """A ladder whose house bots are rated already."""
    arena = SimulatedLadder(seed)
    arena.house = DONE
    for bot, player in players.items():
        arena.enter(bot, player)
    return arena


def after(version, *means, opponent="solver", forfeits=0):
    for mean in means:
        totals = Totals(20, forfeits=forfeits, pairs=Moments(10, mean, 0.02))
        version = ladder.after_match(version, Meeting(opponent, "1", totals), DONE, 0.0)
    return version


def covers(rating, strength):
    return rating.interval[0] <= strength <= rating.interval[1]


def waiting(bot, rating=1900, due_at=0.0, owner=None, house_matches=BURST, **fields):
    version = rated(rating, house_matches=house_matches, **fields)._replace(due_at=due_at)
    return ladder.candidate(bot, owner or bot, version, DONE)


def chosen(*candidates, busy=(), slots=1, number=0):
    return ladder.next_matches(candidates, DONE, busy, 100.0, slots, number)


def test_every_house_bot_has_a_place():
    assert set(HOUSE_ORDER) == set(HOUSE_BOTS)


def test_the_core_loads_no_numpy():
    code = "import sys, farkle_arena.ladder; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_rating_against_solver_is_the_odds_on_the_elo_scale():
    assert after(Version("1", 0.0), 0.2, 0.3).rating.value == pytest.approx(2000 - 400 * log10(3))


def test_a_rating_against_several_is_that_of_an_independent_fit():
    results = {"solver": 0.1, "cautious": 0.25, "random": 0.8}
    wins = np.zeros((4, 4))
    for one, (bot, score) in enumerate(results.items()):
        wins[3, one], wins[one, 3] = score, 1 - score
        for other, rival in enumerate(results):  # So many games that these ratings are as good as fixed.
            wins[one, other] = (one != other) * 1e6 / (1 + 10 ** ((HOUSE[rival] - HOUSE[bot]) / 400))
    fit = choix.ilsr_pairwise_dense(wins, max_iter=1000) * 400 * log10(np.e)
    samples = [Sample(bot, Moments(50, score, 0.1)) for bot, score in results.items()]
    assert rate(samples, DONE).value == pytest.approx(2000 + fit[3] - fit[0], abs=0.1)


def test_an_interval_allows_for_doubt_about_the_opponent():
    samples = [Sample("bold", Moments(5000, 0.5, 1.0))]
    assert rate(samples, DONE | {"bold": rated(1850, by=40)}).interval == pytest.approx((1810, 1890), abs=0.1)


def test_an_interval_allows_for_faults_that_come_in_runs():
    version = after(Version("1", 0.0), 0.45, 0.45, 0.0, 0.45, 0.45)
    pair_by_pair = rate([Sample("solver", version.totals.pairs)], DONE)
    assert np.ptp(version.rating.interval) > 2 * np.ptp(pair_by_pair.interval)


def test_intervals_cover_after_a_burst():
    arena = arena_of(**{f"bot {number}": Player(1600 + 10 * number) for number in range(40)})
    arena.run(HOUR, until=lambda: arena.started > 40 * 15)
    assert np.mean([covers(arena.rating(bot), arena.players[bot].strength) for bot in arena.versions]) >= 0.93


def test_house_bots_are_rated_and_then_left_alone():
    arena = SimulatedLadder()
    arena.enter("bot", Player(1900))
    arena.run(2 * HOUR)
    assert [bot for bot, strength in HOUSE.items() if not covers(arena.rating(bot), strength)] == []
    assert {version.status for version in arena.house.values()} == {"ranked"}
    assert ladder.next_due(list(arena.candidates.values()), arena.house) == arena.versions["bot"].due_at


def test_nothing_is_played_without_an_entry():
    assert ladder.next_matches([], ladder.new_house(0.0), (), 1.0, 4, 0) == []
    assert ladder.next_due([], ladder.new_house(0.0)) is None


def test_one_house_match_is_played_at_a_time():
    house, resting = ladder.new_house(0.0), [waiting("bot", due_at=9.0)]
    assert ladder.next_matches(resting, house, (), 1.0, 4, 0) == [("max-score", "solver")]
    assert ladder.next_matches(resting, house, {ladder.HOUSE_MATCH}, 1.0, 4, 0) == []


def test_a_version_is_provisional_until_it_has_played_enough_house_games():
    version = after(Version("1", 0.0), *[0.4] * 9)
    assert after(version, 0.4, opponent="neighbour").status == "provisional"
    assert after(version, 0.4).status == "ranked"


@pytest.mark.parametrize("result", [0.0, 1.0])
def test_what_another_entry_does_moves_no_rating(result):
    before = after(Version("1", 0.0), 0.4, 0.42)
    now = after(before, result, opponent="other")
    assert now.rating == before.rating
    assert now.totals.games == 60


@pytest.mark.parametrize("other", [Player(1900, loses_to="friend"), Player(1900, forfeits=0.3)])
def test_feeding_and_forfeits_lift_nobody(other):
    arena = arena_of(friend=Player(1900), a=other, b=other, c=other)
    arena.run(600)
    assert {"a", "b", "c"} & {met.opponent for met in arena.versions["friend"].meetings}
    assert covers(arena.rating("friend"), 1900)


def test_forfeits_to_a_neighbour_cost_rating():
    before = after(Version("1", 0.0), *[0.4] * 9)
    assert after(before, 0.0, opponent="other", forfeits=20).rating.value == pytest.approx(1900, abs=1)


def test_exploiting_weak_bots_does_not_pass_solver():
    arena = arena_of(bot=Player(1990, edge=300))
    arena.run(600)
    assert covers(arena.rating("bot"), 1990)


def test_beating_a_far_weaker_bot_earns_a_match_with_solver_and_no_place_at_the_top():
    mended = after(after(Version("1", 0.0), *[0.0] * 8, opponent="random"), *[1.0] * 9, opponent="random")
    assert mended.rating.value == HOUSE["random"] + FAR_WEAKER
    assert ladder.candidate("bot", "owner", mended, DONE).house_opponent == "solver"
    measured = after(mended, 0.36)
    assert (measured.rating.value, measured.status) == (pytest.approx(1900, abs=1), "provisional")


def test_losing_to_a_far_weaker_bot_still_costs_rating():
    samples = [Sample("solver", Moments(200, 0.36, 0.5)), Sample("random", Moments(10, 0.0, 0.0))]
    assert rate(samples, DONE).value < rate(samples[:1], DONE).value - 20


@pytest.mark.parametrize("preset", PRESETS)
def test_a_rating_passes_solver_only_where_values_are_estimated(preset):
    lucky = Rating(2011.0, (1990.0, 2030.0), 200)
    exact = preset == EXACT_WITH_OFFERS or why_estimated(PRESETS[preset].rules) is None
    assert ladder.capped(lucky, preset) == (Rating(2000, (1990, 2000), 200) if exact else lucky)


def test_a_hopeless_bot_is_measured_against_a_weak_one():
    assert waiting("bot", 1100).house_opponent == "random"


def test_the_longest_wait_goes_first():
    entries = [
        waiting("a", due_at=30),
        waiting("b", due_at=10),
        waiting("c", due_at=20),
        waiting("d", due_at=101),
    ]
    assert [bot for bot, _ in chosen(*entries, slots=9)] == ["b", "c", "a"]


def test_a_busy_bot_is_left_out():
    host, guest = waiting("a", since_neighbour=3), waiting("b", since_neighbour=3)
    assert chosen(host, guest, busy={"b"}, slots=2) == [("a", "solver")]


def test_a_neighbour_is_not_given_a_second_match():
    assert chosen(waiting("a", since_neighbour=3), waiting("b", since_neighbour=3), slots=2) == [("a", "b")]


def test_a_provisional_version_waits_on_no_neighbour():
    young, old = waiting("young", games=180, since_neighbour=9), waiting("old", since_neighbour=9)
    assert chosen(young, old, slots=2) == [("young", "solver"), ("old", "solver")]


def test_bursts_and_settled_bots_take_turns():
    entries = [
        waiting("old", due_at=1),
        waiting("older", due_at=0),
        waiting("new", due_at=99, house_matches=0),
    ]
    assert [chosen(*entries, number=number)[0][0] for number in (0, 1)] == ["new", "older"]


def test_neighbours_are_near_sound_and_of_other_owners():
    host = waiting("host", 1900, owner="ann", since_neighbour=3)
    others = [waiting(str(rating), rating, 999, since_neighbour=1) for rating in range(1805, 2000, 10)]
    others += [
        waiting("own", 1900, 999, owner="ann", since_neighbour=1),
        waiting("failing", 1900, 999, since_neighbour=1, failing=True),
        waiting("just met one", 1900, 999),
    ]
    met = {chosen(host, *others, number=number)[0][1] for number in range(20)}
    assert met == {"1885", "1895", "1905", "1915"}


@pytest.fixture(scope="module")
def settled():
    """The matches of each bot in its first ten minutes, and in ten hours of the next day."""
    arena = arena_of(a=Player(1900), b=Player(1950), c=Player(1850), crashing=Player(1900, forfeits=1))
    arena.run(600)
    burst = arena.matches.copy()
    arena.run(24 * HOUR)
    before = arena.matches.copy()
    arena.run(10 * HOUR)
    return burst, arena.matches - before


def test_a_burst_is_capped(settled):
    assert BURST <= settled[0]["a"] <= 2 * BURST


def test_a_settled_bot_is_called_once_or_twice_an_hour(settled):
    assert 9 <= settled[1]["a"] <= 20


def test_a_crashing_bot_plays_no_more_than_others(settled):
    assert all(matches["crashing"] <= matches["a"] for matches in settled)


def test_nobody_starves_beside_bots_that_keep_getting_new_versions():
    arena = arena_of(**{f"bot {number}": Player(1900) for number in range(200)})
    for label in range(2, 12):
        for number in range(20):
            arena.enter(f"bot {number}", Player(1900), str(label))
        arena.run(30)
    assert [bot for bot in arena.versions if not arena.matches[bot]] == []


@pytest.mark.parametrize("step", [-60, 60])
def test_a_silent_change_is_noticed_and_rated_afresh(step):
    arena = arena_of(bot=Player(1900))
    arena.run(24 * HOUR)
    arena.players["bot"].strength += step
    arena.run(8 * HOUR)
    assert arena.versions["bot"].changes == 1
    assert covers(arena.rating("bot"), 1900 + step)


def test_one_bad_match_is_no_change_and_is_not_forgotten():
    version = after(Version("1", 0.0), *[0.45] * 20, 0.0, *[0.45] * 20)
    assert version.rating.games == 41 * 20


def test_a_bot_that_keeps_changing_gets_no_endless_burst():
    version = after(Version("1", 0.0), *([0.45] * 5 + [0.1] * 5) * 3)
    assert version.changes > 0
    assert version.due_at > 0


def test_what_is_kept_is_bounded():
    version = after(Version("1", 0.0), *[0.4] * (MAX_SAMPLES + 5))
    for number in range(MAX_NEIGHBOURS + 5):
        version = after(version, 0.5, opponent=f"bot {number}")
    assert len(version.samples) == MAX_SAMPLES
    assert [met.opponent for met in version.meetings] == ["solver", *(f"bot {n + 5}" for n in range(20))]
    assert version.totals.games == 20 * (MAX_SAMPLES + MAX_NEIGHBOURS + 10)
    assert version.due_at == LONGEST_REST


def test_a_retired_version_takes_a_late_result_as_if_it_had_stayed():
    version = after(Version("1", 0.0), 0.4, 0.42, 0.38)
    assert after(ladder.retired(version), 0.3).rating.value == pytest.approx(after(version, 0.3).rating.value)


@pytest.mark.parametrize(
    ("latest", "before", "verdict"),
    [
        (rated(1930), rated(1900), "better"),
        (rated(1870), rated(1900), "worse"),
        (rated(1909), rated(1900), "undecided"),  # Clear at one look, but not if it is watched.
        (rated(1901, by=2), rated(1900, by=2), "equal"),
        (rated(1933, by=14), rated(0)._replace(rating=Rating(0.0, (0.0, 1491.0), 200)), "better"),
    ],
)
def test_verdicts(latest, before, verdict):
    assert ladder.compare(latest, before).verdict == verdict


@pytest.mark.parametrize(
    "unfit",
    [
        rated(1950, games=20),
        rated(0)._replace(totals=Totals(600, forfeits=600)),
        rated(1800)._replace(totals=Totals(600, forfeits=270)),
        rated(1850, failing=True),
    ],
    ids=["short", "crashed", "often crashed", "crashed at the end"],
)
def test_the_baseline_is_the_last_version_that_worked(unfit):
    worked = rated(1900)._replace(totals=Totals(600, forfeits=3))
    assert ladder.baseline([rated(1700), worked, unfit]) is worked
    assert ladder.baseline([unfit]) is None


def test_there_is_no_verdict_without_a_rating():
    assert ladder.compare(Version("2", 0.0), rated(1900)) is None


def test_an_unchanged_bot_is_not_called_better_however_it_is_watched():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(20):
        before, latest = after(Version("1", 0.0), *random.normal(0.4, 0.015, 10)), Version("2", 0.0)
        for mean in random.normal(0.4, 0.015, 30):
            latest = after(latest, mean)
            verdicts.add(ladder.compare(latest, before).verdict)
    assert not verdicts & {"better", "worse"}


def test_only_ranked_rows_have_ranks_and_equals_share_one():
    rows = [
        ladder.row("new", Version("1", 0.0)),
        ladder.row("young", rated(1990, games=20)),
        ladder.row("c", rated(1800)),
        ladder.row("b", rated(1900.01)),
        ladder.row("a", rated(1900.0)),
    ]
    order = [(row.bot_id, row.rank) for row in ladder.in_order(rows)]
    assert order == [("a", 1), ("b", 1), ("c", 3), ("young", None), ("new", None)]


def test_solver_is_listed_before_a_bot_that_equals_it():
    rows = ladder.in_order([ladder.row("bot_1", rated(2000)), ladder.row("solver", DONE["solver"])])
    assert [(row.bot_id, row.rank) for row in rows] == [("solver", 1), ("bot_1", 1)]
