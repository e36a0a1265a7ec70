"""The replies of the arena's routes, and the request that a bot gets."""

from typing import get_args

from farkle_arena.store.records import STATUSES
from farkle_arena.tournament.formats import FORMATS
from farkle_arena.tournament.game import FAULT_KINDS, Ending
from farkle_arena.tournament.standings import RANK_BY

from .common import Field, Reply, flag, many, moment, number, one, text, whole, word
from .play import EventSchema, LegalActionSchema, StateSchema, dice
from .rules import RulesSchema

ENTRIES = ("closed", "open")


def _two(item: Field, about: str = "") -> Field:
    return many(item, about, size=(2, 2))


def _interval() -> Field:
    return many(number(), "95%, as [low, high].", null=True, size=(2, 2))


class OwnerSchema(Reply):
    id = text()
    token = text("Shown this once.")


class BotSchema(Reply):
    id = text()
    name = text()
    house = flag()
    description = text("How a house bot plays.", null=True)
    owner_id = text(null=True)
    url = text("Shown to the owner and the admin.", null=True)
    max_concurrency = whole(null=True)
    batch_size = whole(null=True)
    created_at = moment(null=True)


class BotWithSecretSchema(BotSchema):
    signing_secret = text("Shown this once. It verifies the arena's calls.")
    token = text("Shown this once, when the request made an owner.", null=True)


class DecisionSchema(Reply):
    protocol = whole()
    game_id = text("Opaque.")
    decision = whole("Counts both players' decisions in the game, from 0.")
    seat = whole("The bot's own.")
    timeout_ms = whole()
    state = one(StateSchema)
    legal_actions = many(one(LegalActionSchema), "Two or more.")
    last_fault = word(FAULT_KINDS, "If the bot's previous decision in this game was a fault.", null=True)


class FaultSchema(Reply):
    kind = word(FAULT_KINDS)
    detail = text()
    at = moment()
    tournament_id = text()
    match_id = text()
    game = whole()
    request = one(DecisionSchema)
    status = whole(null=True)
    latency_ms = number()
    reply = text("Its start, once the URL has played a legal action.", null=True)


class EntrantSchema(Reply):
    id = text()
    name = text()
    house = flag()
    disqualified = flag()


class ProgressSchema(Reply):
    games_done = whole()
    games_total = whole()
    eta_seconds = number(null=True)


class TournamentSchema(Reply):
    id = text()
    name = text()
    owner_id = text()
    status = word(STATUSES)
    reason = text("Why it failed, or was cancelled by the arena.", null=True)
    format = word(FORMATS)
    rounds = whole("In a Swiss.", null=True)
    games_per_match = whole()
    timeout_ms = whole()
    rank_by = word(RANK_BY)
    entry = word(ENTRIES)
    needs_entry_code = flag()
    bots = many(text(), "Ids, in seed order.")
    entrants = many(one(EntrantSchema))
    progress = one(ProgressSchema)
    seed_hash = text("SHA-256 of the seed.")
    seed = text("Shown once the tournament has ended.", null=True)
    seed_chosen = flag("The creator chose the seed, and so knew the dice.")
    created_at = moment()
    starts_at = moment(null=True)
    started_at = moment(null=True)
    ended_at = moment(null=True)
    rules = one(RulesSchema)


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
    points = number("Wins, with a draw as a half and a bye as a drawn match.")
    win_rate = number(null=True)
    win_rate_interval = _interval()
    skill = number("The win rate with the luck taken out.", null=True)
    skill_interval = _interval()
    error_rate = number("Win probability given away for each unforced decision.", null=True)
    rating = number("Bradley-Terry on the Elo scale; the field's mean is 1500.", null=True)
    rating_interval = _interval()
    latency_ms = one(LatencySchema)
    tiebreak = text("head_to_head, opponents_wins or wins, if one of them decided the rank.", null=True)


class StandingsSchema(Reply):
    status = word(STATUSES)
    rank_by = word(RANK_BY)
    standings = many(one(StandingSchema))
    disqualified = many(text(), "These bots have no row, and their matches count for nobody.")


class MatchSchema(Reply):
    id = text()
    tournament_id = text()
    number = whole("Its place in the schedule, from 0.")
    round = whole()
    bots = _two(text(), "The first throws first in even-numbered games.")
    names = _two(text())
    status = word(("scheduled", "running", "finished", "cancelled"))
    counts = flag("False once either bot is disqualified.")
    games_done = whole()
    games_total = whole()
    wins = _two(whole())
    draws = whole()
    forfeits = _two(whole())
    faults = _two(whole())
    winner_id = text(null=True)


class StepSchema(Reply):
    player = whole()
    action = one(LegalActionSchema, "Null when the turn was lost, to a fault or the throw limit.", null=True)
    forced = flag("The bot was not asked.")
    dice = dice("The action's throw.")
    fault = word(FAULT_KINDS, null=True)
    events = many(one(EventSchema))
    scores = _two(whole(), "After the step.")
    win_probability = number("Seat 0's, after the step.")
    luck = number("What the throw did to the player's win probability.")
    cost = number("The win probability that the player gave away.")
    best = one(LegalActionSchema, "The better move, if there was one.", null=True)


class ReplaySchema(Reply):
    version = whole()
    tournament_id = text(null=True)
    match_id = text(null=True)
    match_number = whole()
    game = whole()
    game_id = text("As the bots were told it.")
    seed_hash = text()
    seed = text(null=True)
    bots = _two(text(), "By seat, as is every list of two here. Seat 0 throws first.")
    names = _two(text())
    ending = word(get_args(Ending))
    winner = whole("A seat. Null for a draw, and when both forfeit.", null=True)
    winner_id = text(null=True)
    forfeited = many(whole(), "Seats.")
    scores = _two(whole())
    faults = _two(whole())
    exact = flag("False when the probabilities are estimates.")
    start_win_probability = number("Seat 0's.")
    luck = _two(number())
    errors = _two(number())
    rules = one(RulesSchema)
    steps = many(one(StepSchema))


class MistakeSchema(Reply):
    bot_id = text()
    match_id = text()
    game = whole()
    step = whole("Its index in the replay.")
    cost = number("The win probability given away.")
    exact = flag()
    played = one(LegalActionSchema)
    best = one(LegalActionSchema)
    state = one(StateSchema)
