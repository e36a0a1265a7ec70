"""Links to a match's pages that outlive the match.

A ladder deletes its older matches, and nothing stored then says who played one. So a link names the bots
in its query, and the 404 page leads back to them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from flask import request

from farkle_arena.game.seating import MAX_SEATS
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.errors import Link, Missing
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match

_NO_MATCH = (
    "There is no such match. Its tournament may have been deleted, and a ladder keeps only the latest."
)
_NO_LONGER_KEPT = "The ladder no longer keeps this match. A bot's page links to its latest matches."


def back_query(bot_ids: Iterable[str], ladder: str | None) -> str:
    """The query to put on a link to a match or a replay."""
    return "?" + urlencode({"bot": list(bot_ids), "ladder": [ladder] if ladder else []}, doseq=True)


def own_back_query(tournament: Tournament) -> str:
    """The query for links between one match's own pages. A tournament's matches last, and need none."""
    return back_query((bot.id for bot in tournament.entrants), tournament.ladder) if tournament.ladder else ""


@contextmanager
def finding_match(match_id: str) -> Iterator[tuple[Tournament, Match]]:
    """Gives a match. If it is gone, or goes while its page is made, the 404 leads back to its bots."""
    try:
        yield store().results.match(match_id)
    except NotFound:
        ladder = store().ladders.find(request.args.get("ladder", ""))
        query = f"?ladder={ladder.id}" if ladder else ""
        bots = store().bots.many(request.args.getlist("bot")[:MAX_SEATS]).values()
        back = [Link(bot.name, f"/bots/{bot.id}{query}") for bot in sorted(bots, key=lambda bot: bot.house)]
        raise Missing(_NO_LONGER_KEPT if query and back else _NO_MATCH, back) from None
