"""What a bot's page shows of the ladders that the bot is on."""

from typing import NamedTuple

from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.ladder.rating_scale import Scale
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.views.ladder_entries import LadderEntryView, entry_view
from farkle_arena.views.ladders import ladder_summaries, standings_of


class BotOnLadder(NamedTuple):
    """A bot on one ladder. `ladders` are all that it is on, and `ranked` is how many have a rank there."""

    entry: LadderEntryView
    ladders: list[str]
    ranked: int
    scale: Scale


def bot_on_ladder(bot: RegisteredBot, asked: str) -> BotOnLadder | None:
    """On the ladder that was asked for, or else on the one that it entered last."""
    if bot.house:
        ladders = [one["rules"] for one in ladder_summaries(store(), settings()) if one["games"]]
    else:
        ladders = store().ladders.entered(bot.id)
    if not ladders:
        return None
    rules = asked if asked in ladders else max(ladders, key=lambda rules: _entered_at(rules, bot))
    entry = entry_view(store(), rules, bot.id)
    ranked = sum(row["rank"] is not None for row in standings_of(store(), rules).rows)
    return BotOnLadder(entry, ladders, max(ranked, entry["rank"] or 0), Scale.around(entry["versions"]))


def _entered_at(rules: str, bot: RegisteredBot) -> float:
    entry = store().ladders.career(rules, bot)[0]
    return entry.entered_at if entry else 0.0
