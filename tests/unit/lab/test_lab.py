"""The lab as a library: bots are plain functions, and nothing is called over HTTP."""

import io
from functools import partial
from itertools import count

import pytest

from farkle_arena.bots.base import Bot
from farkle_arena.bots.blocking import local_answers
from farkle_arena.bots.faults import Failure, Fault
from farkle_arena.bots.house import HouseBot
from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.game.seating import seat_of
from farkle_arena.lab.check import CheckTerms, check_bot
from farkle_arena.lab.duel import MATCH_NUMBER, Duel, DuelTerms, solved_coach
from farkle_arena.lab.errors import CannotJudge
from farkle_arena.lab.verify import verify
from farkle_arena.solver.grading import grade
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.tournament.counting import GameFault, count_game
from farkle_arena.tournament.match import Match

RULES = PRESETS["greed"].rules
TERMS = DuelTerms(RULES, "lab")
cautious, reckless = partial(bank_at, 300), partial(bank_at, 3000)


def games_between(*bots):
    for number in count():
        game = RefereedGame(RULES, GameDice(TERMS.seed, MATCH_NUMBER, number))
        while not game.outcome:
            game.choose(bots[seat_of(game.state.current, number)](game.state, game.moves))
        yield game


def new_duel():
    bots = [HouseBot(None), HouseBot(None)]  # They are never asked: the tests bring finished games.
    return Duel(TERMS, ("one", "two"), bots, solved_coach(RULES))


def test_a_duel_judges_an_endless_stream_and_takes_no_game_after_its_verdict():
    duel, saved = new_duel(), io.BytesIO()
    games = games_between(cautious, reckless)
    duel.judge(games, saved)
    report = duel.report()
    assert report["verdict"] == "better"
    assert next(games).dice.game_id() == GameDice(TERMS.seed, MATCH_NUMBER, report["games"]).game_id()
    verified = verify(io.BytesIO(saved.getvalue()))
    assert verified["verified"]
    assert [bot["wins"] for bot in verified["bots"]] == [bot["wins"] for bot in report["bots"]]


def test_a_duel_without_a_pair_of_games_has_no_report():
    duel = new_duel()
    duel.judge([next(games_between(cautious, cautious))])
    with pytest.raises(CannotJudge, match="two games"):
        duel.report()


class FailsOnHotDice(Bot):
    async def decide(self, game):
        if any(move.hot_dice for move in game.moves):
            return Fault(game.number, 0, Failure("bad_reply", "It raised."), {}, None, 0, b"")
        return cautious(game.state, game.moves)


def test_a_check_asks_a_plain_function():
    report = check_bot(lambda _: FailsOnHotDice(), local_answers, [RULES], CheckTerms("bot.py"))
    (scores,) = report["rules"]
    failed = {kind["kind"]: kind["failed"] for kind in scores["kinds"]}
    assert not report["sound"]
    assert (failed["hot dice"], failed["ordinary"]) == (12, 0)
    assert scores["mean_cost"] == scores["cautious_mean_cost"] > 0


def test_a_counted_game_names_the_side_and_not_the_seat():
    game = RefereedGame(RULES, GameDice(TERMS.seed, MATCH_NUMBER, 1))
    first_decision, its_side = len(game.steps), 1 - game.state.current
    game.fault("timeout")
    while not game.outcome:
        game.choose(reckless(game.state, game.moves))
    match = Match(MATCH_NUMBER, 1, (0, 1), length=2, games=1)
    counted = count_game(match, game, grade(solved_coach(RULES), game.steps))
    assert counted.faults == [GameFault(its_side, first_decision, "timeout")]
    assert {mistake.side + mistake.state.current for mistake in counted.mistakes} == {1}
    assert all(
        game.steps[mistake.step].move == mistake.played != mistake.best for mistake in counted.mistakes
    )
    assert (counted.number, match.games, match.tallies[its_side].faults) == (1, 2, 1)
