"""Who did how against whom."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match
from farkle_arena.views.standings import StandingView

_SHADE_FROM = (0.02, 0.1, 0.2)  # How far from even a share must be for each deeper shade.


class Cell(NamedTuple):
    """The games that two bots were both in, as the row's bot saw them. Its losses are the other's wins."""

    match_id: str | None  # None at tables, of which they may share several.
    wins: int
    losses: int
    share: float | None
    shade: str
    finished: bool


class CrossTable(NamedTuple):
    columns: Sequence[StandingView]
    lines: list[tuple[StandingView, list[Cell | None]]]


def cross_table(tournament: Tournament, matches: Sequence[Match], rows: Sequence[StandingView]) -> CrossTable:
    """In the order of the standings. A gauntlet has one column, since everyone meets the same bot."""
    ids = [bot.id for bot in tournament.entrants]
    cells = _cells(tournament, matches)
    columns = rows
    if tournament.format == "gauntlet":
        columns = [row for row in rows if row["bot_id"] == ids[0]]
        rows = [row for row in rows if row["bot_id"] != ids[0]]
    lines = [(row, [cells.get((row["bot_id"], other["bot_id"])) for other in columns]) for row in rows]
    return CrossTable(columns, lines)


def _cells(tournament: Tournament, matches: Sequence[Match]) -> dict[tuple[str, str], Cell]:
    """By the ids of the row's bot and the column's."""
    lineup, bots = tournament.lineup, tournament.entrants
    meetings: defaultdict[tuple[int, int], list[Match]] = defaultdict(list)
    for match in filter(lineup.counts, matches):
        for pair in permutations(match.sides, 2):
            meetings[pair].append(match)
    return {
        (bots[entrant].id, bots[rival].id): _cell(tournament, shared, entrant, rival)
        for (entrant, rival), shared in meetings.items()
    }


def _cell(tournament: Tournament, shared: Sequence[Match], entrant: int, rival: int) -> Cell:
    wins = losses = draws = 0
    for match in shared:
        own = match.tallies[match.sides.index(entrant)]
        wins, draws = wins + own.wins, draws + own.draws
        if len(match.sides) == 2:  # A game that both forfeit is lost too.
            losses += match.games - own.wins - own.draws
        else:
            losses += match.tallies[match.sides.index(rival)].wins
    games = wins + losses + draws
    share = (wins + draws / 2) / games if games else None
    lead = 0 if share is None else round(share - 0.5, 9)
    depth = sum(abs(lead) >= step for step in _SHADE_FROM)
    shade = f"{'up' if lead > 0 else 'down'}{depth}" if depth else "even"
    match_id = tournament.match_id(shared[0].number) if tournament.players_per_game == 2 else None
    return Cell(match_id, wins, losses, share, shade, all(match.finished for match in shared))
