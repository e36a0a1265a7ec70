"""Ladders, their rows, and a bot's versions on one."""

from typing import get_args

from farkle_arena.ladder import GAMES_TO_RANK, MAX_VERSIONS, Status
from farkle_arena.store.ladder_records import GameResult

from .replies import Reply, flag, many, moment, number, one, text, whole, word
from .results import interval


class LadderSchema(Reply):
    rules = text("Its preset.")
    entries = whole("House bots apart.")
    games = whole("All that it has counted.")


class _Figures(Reply):
    version = text()
    games = whole()
    rating = number(
        "Bradley-Terry from luck-adjusted results, on the Elo scale. `solver` is 2000.", null=True
    )
    rating_interval = interval()
    error_rate = number("Win probability given away for each unforced decision.", null=True)


class LadderRowSchema(_Figures):
    rank = whole("Null until its present version is ranked. A paused bot keeps its rank.", null=True)
    bot_id = text()
    name = text()
    house = flag()
    status = word(
        get_args(Status),
        f"Ranked after {GAMES_TO_RANK} games against house bots; paused while it is away.",
    )


class LadderStandingsSchema(LadderSchema):
    standings = many(one(LadderRowSchema), "The bots that have a rank, then the others, each by rating.")
    next_cursor = text("Send it as `cursor` for the next page.", null=True)


class LadderOpponentSchema(Reply):
    bot_id = text()
    name = text("Null once it has been deleted.", null=True)
    version = text("The opponent's.")
    games = whole()
    wins = whole()
    draws = whole()
    losses = whole()
    forfeits = whole("Of the losses.")
    skill = number("The win rate with the luck taken out.", null=True)


class LadderGameSchema(Reply):
    match_id = text()
    game = whole()
    opponent_id = text()
    opponent = text("Its name. Null once it has been deleted.", null=True)
    result = word(get_args(GameResult))


class LadderVersionSchema(_Figures):
    present = flag()
    status = word(("provisional", "ranked"))
    since = moment("When it first came to the ladder.", null=True)
    played_at = moment("When its latest match was counted.", null=True)
    games_to_rank = whole("Those against house bots that it still needs.")
    forfeits = whole()
    silent_changes = whole("How often its play changed under the same label, and its rating began again.")
    opponents = many(one(LadderOpponentSchema), "Most games first.")
    latest_matches = many(text(), "The ids of those that are kept, newest first.")
    latest_games = many(one(LadderGameSchema), "Newest first.")


class LadderComparisonSchema(Reply):
    than = text("The baseline: the last earlier version that was ranked and seldom forfeited.")
    verdict = word(("better", "worse", "equal", "undecided"), "It holds however often it is read.")
    difference = number("In Elo.")
    interval = many(number(), "As [low, high].", size=(2, 2))


class LadderEntrySchema(LadderRowSchema):
    rules = text()
    entered_at = moment("Null for a house bot.", null=True)
    comparison = one(
        LadderComparisonSchema, "Null until the present version has a rating and a baseline.", null=True
    )
    versions = many(one(LadderVersionSchema), f"Up to {MAX_VERSIONS}, the present one last.")
