"""Standings, matches, games, mistakes and leaks."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import orjson
from flask import Response, request

from farkle_arena.actions.entries import find_entrant
from farkle_arena.game.replays import Replay
from farkle_arena.http.serving.context import store
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.games import export, replay_json
from farkle_arena.views.leaks import LeaksView, leaks_view
from farkle_arena.views.mistakes import MistakeView, mistake_view, worst_mistakes
from farkle_arena.views.sharing import computing
from farkle_arena.views.standings import StandingsView, standings_of
from farkle_arena.views.tournaments import MatchView, match_views
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .paging import Page, PageQuery, PageRequest, offset_page, page_of_views
from .shapes.derived import schema_of
from .shapes.requests import BotReference, ChoiceField, IntegerField, Request
from .smorest import Blueprint
from .tournaments import ONE

blueprint = Blueprint(
    "results", "What happened. All of it is public, and live while play goes on.", stored=True
)

NDJSON = "application/x-ndjson"
_GZIP_LEVEL = 5
CSV_REPLY = {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}
_REPLAY_LINES = {200: {"content": {NDJSON: {"schema": schema_of(Replay)}}}}


@dataclass(frozen=True)
class StandingsRequest:
    format: str


class StandingsQuery(Request):
    loads_into = StandingsRequest

    format = ChoiceField(("json", "csv"), load_default="json")


@dataclass(frozen=True)
class ExportRequest:
    from_match: int
    from_game: int


class ExportQuery(Request):
    loads_into = ExportRequest

    from_match = IntegerField(0, 10**9, load_default=0, about="The `match_number` of the first game to send.")
    from_game = IntegerField(0, 10**9, load_default=0, about="The `game` in that match to begin with.")


@dataclass(frozen=True)
class MistakesRequest(PageRequest):
    bot: str | None


class MistakesQuery(PageQuery):
    loads_into = MistakesRequest

    limit = IntegerField(1, 100, load_default=10)
    bot = BotReference(load_default=None, about="An id or a name. Without it, every bot's.")


@dataclass(frozen=True)
class LeaksRequest:
    bot: str


class LeaksQuery(Request):
    loads_into = LeaksRequest

    bot = BotReference(required=True, about="An id or a name.", metadata={"examples": ["bold"]})


def csv_reply(body: bytes, file_name: str) -> Response:
    saved_as = {"Content-Disposition": f'attachment; filename="{file_name}.csv"'}
    return Response(body, mimetype="text/csv", headers=saved_as)


def _entrant(tournament: Tournament, bot: str) -> int:
    if (entrant := find_entrant(store(), tournament, bot)) is None:
        raise BadValue("bot", f"{shown(bot)} is not among this tournament's entrants", "unknown_bot")
    return entrant


@blueprint.operation("GET", f"{ONE}/standings", responses=CSV_REPLY)
@blueprint.arguments(StandingsQuery, "query")
def get_standings(asked: StandingsRequest, tournament_id: str) -> StandingsView | orjson.Fragment | Response:
    """Read the standings"""
    standings = standings_of(store(), store().results.tournament(tournament_id))
    return standings.json if asked.format == "json" else csv_reply(standings.csv, tournament_id)


@blueprint.operation("GET", f"{ONE}/matches")
@blueprint.arguments(PageQuery, "query")
def list_matches(asked: PageRequest, tournament_id: str) -> Page[MatchView]:
    """List the matches, in schedule order"""
    tournament = store().results.tournament(tournament_id)

    def read() -> Page[MatchView]:
        matches = store().results.each_match(tournament, asked.offset)
        return page_of_views(asked, match_views(store(), tournament, matches))

    with computing(tournament.id):
        return long_read(read)


@blueprint.operation("GET", f"{ONE}/games", responses=_REPLAY_LINES)
@blueprint.arguments(ExportQuery, "query")
def export_games(asked: ExportRequest, tournament_id: str) -> Response:
    """Export every finished game

    One replay a line, in order of match and game. It is streamed, and compressed if `Accept-Encoding` allows
    gzip. `farkle verify` checks the file.
    """
    lines = export(store(), store().results.tournament(tournament_id), asked.from_match, asked.from_game)
    if request.accept_encodings["gzip"]:
        response = Response(_gzipped(lines), content_type=NDJSON, headers={"Content-Encoding": "gzip"})
    else:
        response = Response(lines, content_type=NDJSON)
    response.vary.add("Accept-Encoding")
    response.call_on_close(lines.close)
    return response


def _gzipped(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Each line is flushed, so a download that is cut off holds every game that was sent."""
    compressor = zlib.compressobj(_GZIP_LEVEL, wbits=zlib.MAX_WBITS | 16)  # 16 asks for gzip's header.
    for line in lines:
        yield compressor.compress(line) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield compressor.flush()


@blueprint.operation("GET", f"{ONE}/mistakes")
@blueprint.arguments(MistakesQuery, "query")
def list_mistakes(asked: MistakesRequest, tournament_id: str) -> Page[MistakeView]:
    """List a bot's costliest decisions, with the better move

    The worst 100 of each bot are kept.
    """
    tournament = store().results.tournament(tournament_id)
    entrants = range(len(tournament.entrants)) if asked.bot is None else [_entrant(tournament, asked.bot)]
    with computing(tournament.id):
        worst = long_read(
            lambda: worst_mistakes(store(), tournament, entrants, asked.offset + asked.limit + 1)
        )
    return offset_page(asked, worst[asked.offset :], partial(mistake_view, store(), tournament))


@blueprint.operation("GET", f"{ONE}/leaks")
@blueprint.arguments(LeaksQuery, "query")
def get_leaks(asked: LeaksRequest, tournament_id: str) -> LeaksView:
    """Find out why a bot loses

    All its costly decisions, faults included, added up by what was wrong with them.
    """
    tournament = store().results.tournament(tournament_id)
    return leaks_view(store(), tournament, _entrant(tournament, asked.bot))


@blueprint.operation("GET", "/v1/matches/<match_id>")
def get_match(match_id: str) -> MatchView:
    """Read a match"""
    tournament, match = store().results.match(match_id)
    return next(match_views(store(), tournament, [match]))


@blueprint.operation("GET", "/v1/matches/<match_id>/games/<int:number>")
def get_game(match_id: str, number: int) -> Replay | orjson.Fragment:
    """Replay a finished game, numbered from 0"""
    return orjson.Fragment(replay_json(store(), *store().results.match(match_id), number))
