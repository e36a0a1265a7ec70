"""A known flaw, planted in a bot that is otherwise perfect, comes first among its leaks."""

import io
import json

import pytest

from farkle_arena.bots.blocking import local_games
from farkle_arena.bots.function import FunctionBot
from farkle_arena.bots.house import HouseBot
from farkle_arena.bots.match import MatchLoop
from farkle_arena.engine import PRESETS, Player, State, legal_moves
from farkle_arena.lab.duel import MATCH_NUMBER, Duel, DuelTerms
from farkle_arena.rating.findings import cost_words, findings, leak_items
from farkle_arena.rating.leaks import FLAWS, LEAK_KINDS, STAGES, Leaks, Slip, Spot, slip_of, stage_of
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.house import house_strategy
from farkle_arena.wire import dump_move, read_state

GAMES = 24


def of_type(moves, kind):
    return [move for move in moves if move.type == kind]


# Each gives the moves that the bot prefers to the best one. It plays the first, if there is any.
FLAWED = {
    "banked_early": lambda best, moves: (
        best.turn_points >= 200 and best.type == "roll" and of_type(moves, "bank")
    ),
    "threw_too_long": lambda best, moves: (
        best.type == "bank" and best.turn_points < 700 and of_type(moves, "roll")
    ),
    "kept_too_many": lambda best, moves: best.type == "roll" and of_type(moves, "roll"),
    "kept_too_few": lambda best, moves: best.keep and of_type(moves, best.type)[::-1],
    "wrong_keep": lambda best, moves: (
        best.keep == (1,) and [m for m in of_type(moves, best.type) if m.keep == (5,)]
    ),
    "offer": lambda best, moves: of_type(moves, "piggyback"),
    "cross": lambda best, moves: of_type(moves, "pass"),
    "fault": lambda best, moves: best.hot_dice and best.turn_points > 2000 and [best._replace(keep=(2,))],
}


def duel_of(rules, flaw, games=GAMES):
    """The report, and the mean error that the saved games show."""
    coach = coach_for(rules)

    def decide(request):
        state = read_state(request["state"])
        best = coach.best(state, moves := legal_moves(state))
        return dump_move((flaw(best, moves) or [best])[0])

    players = FunctionBot(decide), HouseBot(house_strategy("cautious", coach))
    duel, saved = (
        Duel(DuelTerms(rules, "leaks", most_games=games, stop_early=False), ("a", "b"), players, coach),
        io.BytesIO(),
    )
    duel.judge(local_games(MatchLoop(rules, "leaks", MATCH_NUMBER, players, games)), saved)
    replays = map(json.loads, saved.getvalue().splitlines())
    return duel.report(), sum(replay["errors"][replay["bots"].index("A")] for replay in replays) / games


@pytest.mark.parametrize("kind", LEAK_KINDS)
def test_a_planted_flaw_comes_first_and_the_costs_add_up(kind):
    report, error = duel_of(
        PRESETS["five-dice" if kind in ("offer", "cross") else "farkle"].rules, FLAWED[kind]
    )
    leaks, found = report["leaks"], report["findings"]
    assert (leaks[0]["kind"], found[0]["kind"]) == (kind, kind)
    assert found[0]["share"] > 0.8
    assert (leaks[0]["example"]["played"] is None) == (kind == "fault")
    assert report["cost_per_game"] == pytest.approx(error, abs=2e-5)
    for parts in (leaks, found):
        assert sum(part["cost_per_game"] for part in parts) == pytest.approx(
            report["cost_per_game"], abs=1e-7
        )
        assert sum(part["share"] for part in parts) == pytest.approx(1)
    assert len({(leak["kind"], leak["stage"], leak["dice_left"]) for leak in leaks}) == len(leaks)


def test_a_perfect_bot_has_no_leaks():
    report, _ = duel_of(PRESETS["farkle"].rules, lambda best, moves: None, 4)
    assert (report["cost_per_game"], report["leaks"], report["findings"]) == (0, [], [])


@pytest.mark.parametrize(
    ("score", "closer", "stage"),
    [(2450, None, "opening"), (2500, None, "middle"), (7500, None, "endgame"), (0, 1, "endgame")],
)
def test_the_stage_goes_by_the_leading_score(score, closer, stage):
    assert stage_of(State(PRESETS["farkle"].rules, (Player("a"), Player("b", score)), closer=closer)) == stage


def test_a_turn_lost_to_the_throw_limit_is_no_fault():
    state = read_state({"players": [{"score": 600}, {"score": 0}], "turn": {"roll": [1, 2, 3]}})
    assert slip_of(state, None, legal_moves(state)[0], 0.1).spot.flaw == "threw_too_long"


@pytest.mark.parametrize(
    ("scores", "closer", "flaw"),
    [
        ((9900, 9800), None, "closed_too_soon"),
        ((9850, 9800), None, "banked_early"),
        ((9900, 10_200), 1, "banked_early"),
    ],
)
def test_a_bank_that_begins_the_final_round_too_soon_is_a_flaw_of_its_own(scores, closer, flaw):
    players = [{"score": score} for score in scores]
    state = read_state({"players": players, "closer": closer, "turn": {"roll": [1, 2, 3, 4, 6, 6]}})
    assert slip_of(state, *legal_moves(state), 0.1).spot.flaw == flaw


def test_one_flaw_in_many_places_is_one_finding_ahead_of_a_dearer_leak():
    leaks = Leaks(games=100)
    for stage in STAGES:
        for dice in (3, 4, 5):
            leaks.add(Slip(Spot("kept_too_many", stage, dice), 500_000_000 + dice, 100), (stage, dice))
    leaks.add(Slip(Spot("banked_early", "endgame", 3), 1_500_000_000, 350), "bank")
    first, second = findings(leaks, lambda example: example)
    assert leak_items(leaks, str)[0]["kind"] == "banked_early"
    assert (
        f"{first['habit']}: {cost_words(first)}"
        == "Keeps too many dice when 3 to 5 dice could be thrown: 4.5% of a win each game, "
        "75% of the cost of all its mistakes"
    )
    assert first["example"][1] == 5
    assert second["words"] == (
        "Banks too early when 3 dice could be thrown, in the endgame: "
        "throw on for longer, even if that takes a smaller keep; "
        "it banks 350 on average, where it could throw 3 dice."
    )


def test_offers_taken_and_turned_down_are_one_leak_but_two_findings():
    leaks = Leaks(games=1)
    leaks.add(Slip(Spot("took_offer", "middle", 2), 10, 300), "took")
    leaks.add(Slip(Spot("declined_offer", "middle", 2), 30, 900), "declined")
    assert [(one["kind"], one["count"], one["example"]) for one in leak_items(leaks, str)] == [
        ("offer", 2, "declined")
    ]
    assert [one["share"] for one in findings(leaks, str)] == [0.75, 0.25]


def test_the_stored_order_of_flaws_and_stages():
    assert " ".join(FLAWS) == (
        "banked_early threw_too_long kept_too_many kept_too_few wrong_keep "
        "banked_too_many took_offer declined_offer gave_no_cross wrong_cross fault closed_too_soon forfeit"
    )
    assert STAGES == ("opening", "middle", "endgame")


def test_faults_lead_the_findings_once_they_have_forfeited_a_game():
    leaks = Leaks(games=1)
    leaks.add(Slip(Spot("threw_too_long", "middle", 2), 60, 300), "threw")
    leaks.add(Slip(Spot("fault", "middle", 2), 10, 300), "fault")
    assert [one["kind"] for one in findings(leaks, str)] == ["threw_too_long", "fault"]
    leaks.add(Slip(Spot("forfeit", "endgame", 3), 30, 0), "forfeit")
    assert [(one["kind"], one["share"]) for one in findings(leaks, str)] == [
        ("fault", 0.4),
        ("threw_too_long", 0.6),
    ]


def test_a_duel_counts_forfeits_among_the_faults():
    report, error = duel_of(
        PRESETS["farkle"].rules, lambda best, moves: [best._replace(keep=(2,))] * (best.type == "bank"), 4
    )
    [finding] = report["findings"]
    assert finding["count"] == report["bots"][0]["faults"] + report["bots"][0]["forfeits"] == 16
    assert finding["cost_per_game"] > error + 0.1
    assert finding["example"]["words"]["played"] == "No legal move, and the game was forfeited"
