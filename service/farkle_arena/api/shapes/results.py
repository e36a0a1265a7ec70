"""Standings, matches, replays and mistakes."""

from typing import get_args

from farkle_arena.lab.leaks import LEAK_KINDS, STAGES
from farkle_arena.store.records import STATUSES
from farkle_arena.tournament.game import FAULT_KINDS, Ending
from farkle_arena.tournament.match import Decider
from farkle_arena.tournament.seating import MAX_SEATS, MIN_SEATS
from farkle_arena.tournament.standings import FIGURES, RANK_BY

from .play import EventSchema, LegalActionSchema, StateSchema, dice
from .replies import Field, Reply, flag, many, number, one, text, whole, word
from .rules import RulesSchema


def _each(item: Field, about: str = "", required: bool = True) -> Field:
    """One for each side of a match, or each seat of a game."""
    return many(item, about, size=(MIN_SEATS, MAX_SEATS), required=required)


def interval() -> Field:
    return many(number(), "95%, as [low, high].", null=True, size=(2, 2))


class LatencySchema(Reply):
    p50 = number(null=True)
    p99 = number(null=True)


class StandingSchema(Reply):
    rank = whole()
    bot_id = text()
    name = text()
    games = whole()
    wins = whole()
    losses = whole()
    draws = whole()
    forfeits = whole()
    faults = whole()
    byes = whole("In a Swiss.")
    points = number("Wins, with a draw as 1 / players_per_game and a bye as a drawn match.")
    win_rate = number(null=True)
    win_rate_interval = interval()
    skill = number("The win rate with the luck taken out.", null=True)
    skill_interval = interval()
    error_rate = number("Win probability given away for each unforced decision.", null=True)
    rating = number("Bradley-Terry (at tables, Luce) on the Elo scale; the field's mean is 1500.", null=True)
    rating_interval = interval()
    latency_ms = one(LatencySchema)
    tiebreak = text(
        "head_to_head, opponents_wins, wins or skill_rating, if one of them decided the rank.", null=True
    )
    tiebreak_value = number("The bot's figure in that tie-break, where it last split the tie.", null=True)
    skill_rating = number("As `rating`, from luck-adjusted results.", null=True)
    skill_rating_interval = interval()
    rank_range = many(whole(), "The ranks that the evidence allows at 95%, as [best, worst].", size=(2, 2))
    best_move_rate = number("The share of unforced decisions in which it gave nothing away.", null=True)
    plays_like_solver = flag("99% best moves in 500 decisions or more. False for a house bot.", null=True)
    lost_in_round = whole("In a knockout. Null for a bot that is unbeaten.", null=True)
    version = text("The first of `versions`.", null=True)
    versions = many(text(), "Those that played: more than one if the bot changed meanwhile.", null=True)


class StandingsSchema(Reply):
    status = word(STATUSES)
    rank_by = word(RANK_BY)
    ranked_by = word(FIGURES, "The field that ranks a row, before any tie-break.")
    standings = many(one(StandingSchema))
    disqualified = many(
        text(),
        "These bots have no row, and their matches are struck out. In a Swiss, each such match becomes a "
        "bye for the opponent.",
    )
    withdrawn = many(
        text(), "Those among `disqualified` whose owners took them off the ladder that lent them."
    )


class MatchSchema(Reply):
    id = text()
    tournament_id = text()
    ladder = text("The ladder that it was played for.", null=True)
    skill = _each(number(null=True), "The win rate with the luck taken out.")
    number = whole("Its index in the schedule, from 0.")
    round = whole()
    bots = _each(text(), "As seated in game 0. Of two, the first throws first in even-numbered games.")
    names = _each(text())
    status = word(("scheduled", "running", "finished", "cancelled"))
    counts = flag("False once any of its bots is disqualified or withdrawn.")
    games_done = whole()
    games_total = whole()
    wins = _each(whole())
    draws = whole("At a table, the most that any one bot drew.")
    forfeits = _each(whole())
    faults = _each(whole())
    winner_id = text("By wins, but in a knockout whoever goes through, unless disqualified.", null=True)
    decided_by = word(get_args(Decider), "In a knockout, what made the winner.", null=True)


class StepSchema(Reply):
    player = whole()
    action = one(
        LegalActionSchema,
        "Null when the turn was lost, to a fault or the throw limit, or when `player` left a table.",
        null=True,
    )
    forced = flag("The bot was not asked.")
    dice = dice("The action's throw.")
    fault = word(FAULT_KINDS, null=True)
    events = many(one(EventSchema))
    scores = _each(whole(), "After the step.")
    win_probability = number("Seat 0's, after the step.")
    win_probabilities = _each(number(), "Each seat's, in a game of three or more.", required=False)
    luck = number("What the throw did to the player's win probability.")
    cost = number("The win probability that the player gave away.")
    best = one(LegalActionSchema, "The better move, if there was one.", null=True)


class ReplaySchema(Reply):
    version = whole("2 for a game of three or more, or one under rules that version 1 cannot hold.")
    tournament_id = text(null=True)
    match_id = text(null=True)
    match_number = whole()
    game = whole()
    game_id = text("As the bots were told it.")
    seed_hash = text()
    seed = text(null=True)
    bots = _each(text(), "By seat, as is every list of figures here. Seat 0 throws first.")
    names = _each(text())
    ending = word(get_args(Ending))
    winner = whole("A seat. Null for a draw, and when all forfeit.", null=True)
    winner_id = text(null=True)
    forfeited = many(whole(), "Seats.")
    scores = _each(whole())
    faults = _each(whole())
    exact = flag("False when the probabilities are estimates.")
    start_win_probability = number("Seat 0's.")
    start_win_probabilities = _each(number(), "Each seat's, in a game of three or more.", required=False)
    luck = _each(number())
    errors = _each(number())
    rules = one(RulesSchema)
    steps = many(one(StepSchema))


class MistakeSchema(Reply):
    bot_id = text()
    version = text("Null if the bot's version changed during that match.", null=True)
    match_id = text()
    game = whole()
    step = whole("Its index in the replay.")
    cost = number("The win probability given away.")
    exact = flag()
    played = one(LegalActionSchema)
    best = one(LegalActionSchema)
    state = one(StateSchema)


class LeakExampleSchema(MistakeSchema):
    played = one(
        LegalActionSchema,
        "Null for a turn lost to a fault or the throw limit, and for a forfeit, which is shown at the last "
        "step before it.",
        null=True,
    )


class _LeakFigures(Reply):
    kind = word(LEAK_KINDS)
    count = whole("Decisions, and for `fault` forfeits too.")
    cost_per_game = number("The win probability given away.")
    share = number("Of all that the bot gave away.")
    words = text("The habit, and what to change.")
    example = one(LeakExampleSchema)


class LeakSchema(_LeakFigures):
    stage = word(
        STAGES, "By the leading score: under a quarter of the target, under three quarters, or more."
    )
    dice_left = whole(
        "What the better move leaves to throw; for a throw or an offer too many, what was thrown."
    )


class FindingSchema(_LeakFigures):
    habit = text("The first half of `words`.")
    change = text("The second.")


class LeaksSchema(Reply):
    bot_id = text()
    games = whole("Those counted. Games that a release without leaks played are not.")
    cost_per_game = number("All the win probability given away. Null if no game is counted.", null=True)
    exact = flag("False when the costs are estimates.")
    findings = many(
        one(FindingSchema),
        "The same for people: one for each flaw, dearest first. Faults lead once a game has been forfeited.",
    )
    items = many(one(LeakSchema), "Dearest first. Every costly decision is in exactly one.")
