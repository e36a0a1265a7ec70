"""What a bot's page shows of the ladders that the bot is on."""

from typing import NamedTuple

from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.ladder.rating_scale import Scale
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.views.ladder_entries import LadderEntryView, entry_view
from farkle_arena.views.ladders import ladder_summaries, standings_of


class BotOnLadder(NamedTuple):
    """A bot on one ladder. `ladders` are all that it is on, and `ranked` is how many have a rank there."""

    entry: LadderEntryView
    ladders: list[Ladder]
    ranked: int
    scale: Scale


def bot_on_ladder(bot: RegisteredBot, asked: str) -> BotOnLadder | None:
    """On the ladder that was asked for, or else on the one that it entered last."""
    ladders = _house_ladders(asked) if bot.house else store().ladders.ladders_of(bot.id)
    if not ladders:
        return None
    wanted = [ladder for ladder in ladders if ladder.id == asked] or ladders
    entry = entry_view(store(), store().ladders.entered_last(bot.id, [one.id for one in wanted]), bot.id)
    ranked = sum(row["rank"] is not None for row in standings_of(store(), entry["ladder"]).rows)
    return BotOnLadder(entry, ladders, max(ranked, entry["rank"] or 0), Scale.around(entry["versions"]))


def _house_ladders(asked: str) -> list[Ladder]:
    """A house bot is on every ladder, so an organiser's is listed only for a reader who came from it."""
    played = [one["id"] for one in ladder_summaries(store(), settings()) if one["games"]]
    found = [store().ladders.find(ladder_id) for ladder_id in dict.fromkeys([*played, asked])]
    return [ladder for ladder in found if ladder and (ladder.id in played or not ladder.standing)]
