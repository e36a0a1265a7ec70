"""Tournaments and their matches."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Literal, NotRequired, TypedDict

import orjson

from farkle_arena.bots.attendance import BotStatus
from farkle_arena.bots.terms import BotKind
from farkle_arena.game.dice import seed_hash
from farkle_arena.game.replays import PerSeat
from farkle_arena.store import Store
from farkle_arena.store.bots.presence import UNSEEN, Sighting
from farkle_arena.store.tournaments.records import Status, Tournament
from farkle_arena.store.work.tasks import Task
from farkle_arena.tournament.formats import Format, RankBy
from farkle_arena.tournament.match import Decider, Match
from farkle_arena.tournament.standings import Figure
from farkle_arena.wire import RulesJson, rules_fragment

from .times import Timestamp, rfc3339

MatchStatus = Literal["scheduled", "running", "finished", "cancelled"]
NotifySecret = Annotated[str, "Only in the reply that sets `notify_url`. It verifies the notification."]
_OVERDUE_SECONDS = 5.0


class EntrantView(TypedDict):
    id: str
    name: str
    version: Annotated[str | None, "As it was at the start, or before that at its entry."]
    kind: BotKind
    house: bool
    disqualified: Annotated[bool, "Its matches are struck out. Also true for a bot that is `withdrawn`."]
    withdrawn: Annotated[
        bool, "It was borrowed from a ladder, and its owner took it off. Nobody disqualified it."
    ]
    status: Annotated[BotStatus, "The bot's, as it is now."]
    seen_at: Timestamp | None


class ProgressView(TypedDict):
    games_done: int
    games_total: int
    eta_seconds: float | None


class TournamentView(TypedDict):
    """The request that creates a tournament takes its descriptions from here."""

    id: str
    name: str
    bots: Annotated[
        list[str], "In seed order. List your own bots and house bots, by id or name; replies give ids."
    ]
    rules: RulesJson | orjson.Fragment
    format: Format
    rounds: Annotated[int | None, "In a Swiss. By default, enough to find a winner."]
    players_per_game: Annotated[int, "More than two only in a round robin. A match is then a table."]
    games_per_match: Annotated[int, "A multiple of `players_per_game`. By default, the one nearest 100."]
    timeout_ms: Annotated[int, "For each call."]
    seed: Annotated[str | None, "Shown once the tournament has ended. Whoever chooses it knows the dice."]
    starts_at: Annotated[
        Timestamp | None,
        "With its zone; `2027-01-05 14:30 UTC` is read too. Without it, a closed one starts at once.",
    ]
    entry: Annotated[
        Literal["closed", "open"], "While an `open` one is scheduled, each owner may enter a bot."
    ]
    rank_by: Annotated[
        RankBy, "`skill` takes the luck out of ranks, a Swiss's pairings and a knockout's matches."
    ]
    owner_id: str
    ladder: Annotated[str | None, "Each match of a ladder is a tournament of its own, which no list has."]
    follows: Annotated[str | None, "The id of the tournament that this is a later round of."]
    status: Status
    reason: Annotated[
        str | None, "Why it failed or was cancelled by the arena. While it is running, why play has stopped."
    ]
    ranked_by: Annotated[Figure, "The field that ranks a row of the standings, given `format` and `rank_by`."]
    needs_entry_code: bool
    has_roster: Annotated[bool, "Only personal codes enter it."]
    entrants: list[EntrantView]
    progress: ProgressView
    seed_hash: Annotated[str, "SHA-256 of the seed."]
    seed_chosen: Annotated[bool, "The creator chose the seed, and so knew the dice."]
    created_at: Timestamp
    started_at: Timestamp | None
    ended_at: Timestamp | None
    notify_secret: NotRequired[NotifySecret]


class MatchView(TypedDict):
    id: str
    tournament_id: str
    ladder: Annotated[str | None, "The ladder that it was played for."]
    skill: Annotated[PerSeat[float | None], "The win rate with the luck taken out."]
    number: Annotated[int, "Its index in the schedule, from 0."]
    round: int
    bots: Annotated[
        PerSeat[str], "As seated in game 0. Of two, the first throws first in even-numbered games."
    ]
    names: PerSeat[str]
    status: MatchStatus
    counts: Annotated[bool, "False once any of its bots is disqualified or withdrawn."]
    games_done: int
    games_total: int
    wins: PerSeat[int]
    draws: Annotated[int, "At a table, the most that any one bot drew."]
    forfeits: PerSeat[int]
    faults: PerSeat[int]
    winner_id: Annotated[str | None, "By wins, but in a knockout whoever goes through, unless disqualified."]
    decided_by: Annotated[Decider | None, "In a knockout, what made the winner."]


def view_with_presence(store: Store, tournament: Tournament) -> TournamentView:
    """A tournament, with each entrant's status as it is now, and the reason if play has stopped."""
    view = tournament_view(tournament, store.presence.of([bot.id for bot in tournament.entrants]))
    if _should_be_playing(store, tournament) and (reason := store.health.why_play_has_stopped()):
        view["reason"], view["progress"]["eta_seconds"] = reason, None
    return view


def _should_be_playing(store: Store, tournament: Tournament) -> bool:
    """Without a scheduler, a tournament stays scheduled after its start time."""
    if tournament.status == "scheduled" and tournament.starts_at:
        return store.database.now() > tournament.starts_at + _OVERDUE_SECONDS
    return tournament.status == "running"


def tournament_view(tournament: Tournament, seen: Mapping[str, Sighting] | None = None) -> TournamentView:
    seen = seen or {}
    return {
        "id": tournament.id,
        "name": tournament.name,
        "owner_id": tournament.owner_id,
        "ladder": tournament.ladder,
        "follows": tournament.follows,
        "status": tournament.status,
        "reason": tournament.reason,
        "format": tournament.format,
        "rounds": _rounds(tournament),
        "players_per_game": tournament.players_per_game,
        "games_per_match": tournament.games_per_match,
        "timeout_ms": tournament.timeout_ms,
        "rank_by": tournament.rank_by,
        "ranked_by": tournament.ranked_by,
        "entry": tournament.entry,
        "needs_entry_code": tournament.entry_code_digest is not None or tournament.has_roster,
        "has_roster": tournament.has_roster,
        "bots": [bot.id for bot in tournament.entrants],
        "entrants": [
            {
                "id": bot.id,
                "name": bot.name,
                "version": bot.version,
                "kind": bot.kind,
                "house": bot.house,
                "disqualified": entrant in tournament.disqualified,
                "withdrawn": entrant in tournament.withdrawn,
                "status": seen.get(bot.id, UNSEEN).status,
                "seen_at": rfc3339(seen.get(bot.id, UNSEEN).seen_at),
            }
            for entrant, bot in enumerate(tournament.entrants)
        ],
        "progress": {
            "games_done": tournament.games_done,
            "games_total": tournament.games_total,
            "eta_seconds": _eta(tournament),
        },
        "seed_hash": seed_hash(tournament.seed),
        "seed": tournament.seed if tournament.ended else None,
        "seed_chosen": tournament.seed_chosen,
        "created_at": rfc3339(tournament.created_at),
        "starts_at": rfc3339(tournament.starts_at),
        "started_at": rfc3339(tournament.started_at),
        "ended_at": rfc3339(tournament.ended_at),
        "rules": rules_fragment(tournament.rules),
    }


def _rounds(tournament: Tournament) -> int | None:
    """A Swiss's length depends on its field, which is settled at the start."""
    settled = tournament.format == "swiss" and tournament.started_at is not None
    return tournament.lineup.swiss_rounds if settled else tournament.rounds


def _eta(tournament: Tournament) -> float | None:
    if tournament.status == "finished":
        return 0.0
    if tournament.ended or tournament.started_at is None or not tournament.games_done:
        return None
    pace = (time.time() - tournament.started_at) / tournament.games_done
    return round(max(pace * (tournament.games_total - tournament.games_done), 0.0), 1)


def match_views(store: Store, tournament: Tournament, matches: Iterable[Match]) -> Iterator[MatchView]:
    playing = {lease.task for lease in store.leases.all()[1]} if tournament.status == "running" else set()
    return (_match_view(tournament, match, Task(tournament.id, match.number) in playing) for match in matches)


def _match_view(tournament: Tournament, match: Match, playing: bool) -> MatchView:
    counts = tournament.lineup.counts(match)
    status: MatchStatus = "running" if playing else "scheduled"
    if match.finished:
        status = "finished"
    elif tournament.ended or not counts:
        status = "cancelled"
    bots = [tournament.entrants[entrant] for entrant in match.sides]
    tallies, winner = match.tallies, match.winner
    if match.plays_on and winner in tournament.disqualified:
        winner = None
    return {
        "id": tournament.match_id(match.number),
        "tournament_id": tournament.id,
        "ladder": tournament.ladder,
        "number": match.number,
        "round": match.round,
        "bots": [bot.id for bot in bots],
        "names": [bot.name for bot in bots],
        "status": status,
        "counts": counts,
        "games_done": match.games,
        "games_total": match.games_wanted,
        "wins": [tally.wins for tally in tallies],
        "draws": max(tally.draws for tally in tallies),
        "forfeits": [tally.forfeits for tally in tallies],
        "faults": [tally.faults for tally in tallies],
        "winner_id": None if winner is None else tournament.entrants[winner].id,
        "skill": [tally.skill and round(tally.skill, 6) for tally in tallies],
        "decided_by": match.decider if match.plays_on and winner is not None else None,
    }
