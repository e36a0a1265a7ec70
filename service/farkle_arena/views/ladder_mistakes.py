"""The leaks and the costliest decisions of a bot's present version, in the ladder matches that it keeps."""

from farkle_arena.store import Store
from farkle_arena.store.ladders.records import KeptVersion
from farkle_arena.store.tournaments.games import replayed_step
from farkle_arena.store.tournaments.mistakes import MISTAKES_KEPT
from farkle_arena.store.tournaments.records import Tournament

from . import mistakes
from .leaks import LeaksView, leaks_bytes, leaks_in
from .mistakes import MistakeView, replayed_mistake_view
from .sharing import shared

_MISTAKE_BYTES = 4000
_FEW = 11  # Enough for a bot's page, which is read again after each match, and for the API's first page.
_SUBJECT = "ladder mistakes"  # Not a ladder's own, so that its standings never wait behind these.


def leaks_view(store: Store, ladder_id: str, bot_id: str, with_items: bool = True) -> LeaksView:
    """Raises NotFound for a bot that is not on the ladder."""
    kept = _present_version(store, ladder_id, bot_id)
    return shared(
        _SUBJECT,
        ("leaks", bot_id, with_items, kept.matches, kept.played_at),
        lambda: leaks_in(store, bot_id, _sides(store, kept.matches, bot_id), with_items),
        leaks_bytes,
    )


def worst_mistakes(store: Store, ladder_id: str, bot_id: str, count: int) -> list[MistakeView]:
    """Costliest first. Raises NotFound for a bot that is not on the ladder."""
    kept = _present_version(store, ladder_id, bot_id)
    most = _FEW if count <= _FEW else MISTAKES_KEPT

    def read() -> list[MistakeView]:
        found = [
            (mistake, tournament)
            for tournament, entrant in _sides(store, kept.matches, bot_id)
            for mistake in mistakes.worst_mistakes(store, tournament, [entrant], most)
        ]
        worst = sorted(found, key=lambda one: -one[0].cost)[:most]
        views = []
        for mistake, tournament in worst:
            step = replayed_step(store, tournament, mistake.pointer, mistake.exact)
            views.append(replayed_mistake_view(store, tournament, mistake, step))
        return views

    what = ("mistakes", bot_id, most, kept.matches, kept.played_at)
    return shared(_SUBJECT, what, read, lambda views: _MISTAKE_BYTES * len(views))[:count]


def _present_version(store: Store, ladder_id: str, bot_id: str) -> KeptVersion:
    return store.ladders.entry_and_versions(ladder_id, bot_id)[1][-1]


def _sides(store: Store, matches: tuple[str, ...], bot_id: str) -> list[tuple[Tournament, int]]:
    return [
        (tournament, entrant)
        for tournament in store.results.tournaments([one.encode() for one in matches])
        for entrant, bot in enumerate(tournament.entrants)
        if bot.id == bot_id
    ]
