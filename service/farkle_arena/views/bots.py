"""Bots."""

from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.bots import Bot
from farkle_arena.wire import Json

from .times import rfc3339


def bot_view(bot: Bot, private: bool = False) -> Json:
    """`private` is for the owner and the admin."""
    return {
        "id": bot.id,
        "name": bot.name,
        "house": bot.house,
        "description": HOUSE_BOTS.get(bot.id),
        "owner_id": bot.owner_id,
        "url": bot.url if private else None,
        "max_concurrency": None if bot.house else bot.max_concurrency,
        "batch_size": None if bot.house else bot.batch_size,
        "created_at": None if bot.house else rfc3339(bot.created_at),
    }
