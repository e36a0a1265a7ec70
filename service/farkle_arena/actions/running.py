"""A tournament from its start to its end: starting, pairing rounds, disqualifying and stopping.

The scheduler and the jobs call these too, so none takes an actor. Each change is one guarded commit, and
raises a `Refusal` if someone else has started, ended or deleted the tournament meanwhile.
"""

from farkle_arena.engine import is_preset
from farkle_arena.store import Store
from farkle_arena.store.core.errors import Conflict
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import Status, Tournament
from farkle_arena.tournament.formats import next_pairings
from farkle_arena.tournament.match import Match
from farkle_arena.words import in_words

from .limits import too_many_borrowed_games


def require_status(tournament: Tournament, *statuses: Status, to: str) -> None:
    if tournament.status not in statuses:
        detail = f"The tournament is {tournament.status}, and must be {' or '.join(statuses)} to {to}."
        raise Conflict("wrong_status", detail)


def start(change: TournamentChange) -> None:
    """Start a scheduled tournament with the entrants that it has now, or refuse."""
    tournament, seats = change.tournament, change.tournament.players_per_game
    _fix_entrants(change)
    if refusal := too_many_borrowed_games(tournament):  # A withdrawal can change who plays most.
        raise Conflict("too_many_games", refusal)
    if len(tournament.entrants) < seats:
        detail = f"It takes {in_words(seats)} bots to start, and {len(tournament.entrants)} entered."
        raise Conflict("too_few_bots", detail)
    begin_play(change)


def start_or_cancel(store: Store, tournament_id: str) -> Tournament:
    """Start a tournament whose time has come. Nobody is there to be refused, so it is cancelled instead."""

    def edit(change: TournamentChange) -> None:
        tournament, seats = change.tournament, change.tournament.players_per_game
        _fix_entrants(change)
        if reason := too_many_borrowed_games(tournament):
            change.end("cancelled", reason)
        elif len(tournament.entrants) < seats:
            change.end("cancelled", f"Fewer than {in_words(seats)} bots had entered by the start time.")
        else:
            begin_play(change)

    return store.tournaments.change(tournament_id, edit)


def _fix_entrants(change: TournamentChange) -> None:
    """Store the entrants as they were read, which leaves out the bots that have been deleted."""
    require_status(change.tournament, "scheduled", to="start")
    change.even_if_full()
    change.set_entrants(change.tournament.entrants)


def begin_play(change: TournamentChange) -> None:
    """Open the first tasks of a tournament whose entrants have been checked."""
    change.start()
    for entrant, bot in enumerate(change.tournament.entrants):
        if not bot.house:  # Its host may have put it to sleep, so it is woken before its first match.
            change.mark_away(entrant)
    if not is_preset(change.tournament.rules):
        change.add_solve_task()
    _pair(change, [])


def pair_or_finish(store: Store, tournament_id: str) -> Tournament:
    """Pair the next round, or finish if there is none. While a match is open it does neither."""

    def edit(change: TournamentChange) -> None:
        require_status(change.tournament, "running", to="go on")
        if store.tournaments.has_open_tasks(change.tournament):
            return
        played = store.results.matches(change.tournament)
        if not _pair(change, played):
            change.set_games_total(sum(match.games for match in played))
            change.end("finished")

    return store.tournaments.change(tournament_id, edit)


def _pair(change: TournamentChange, played: list[Match]) -> bool:
    """Returns whether there was another round."""
    tournament = change.tournament
    if pairings := next_pairings(tournament.lineup, played, rank_by=tournament.rank_by):
        change.add_matches(len(played), pairings)
    return bool(pairings)


def disqualify(store: Store, change: TournamentChange, bot_id: str) -> int | None:
    """Returns the bot's index among the entrants, or None if it is no entrant or is already out."""
    tournament = change.tournament
    entrant = tournament.entrant_named(bot_id)
    if entrant is None or entrant in tournament.disqualified:
        return None
    tournament.disqualified.append(entrant)
    change.even_if_full()
    store.tournaments.close_matches_of(change, entrant)
    return entrant


def end_lapsed_loans(store: Store, tournament_id: str) -> bool:
    """Withdraw each borrowed bot that has left its ladders or was deleted. Returns whether it had loans."""
    tournament = store.results.tournament(tournament_id)
    playing = [
        bot for entrant, bot in enumerate(tournament.entrants) if entrant not in tournament.disqualified
    ]
    loans = [bot.id for bot in playing if bot.id in tournament.borrowed]
    registered = store.bots.many(loans)
    for bot_id in loans:
        if bot_id not in registered or not store.ladders.entered(bot_id):
            end_loan(store, tournament_id, bot_id)
    return bool(loans)


def end_loan(store: Store, tournament_id: str, bot_id: str) -> Tournament:
    """The bot's matches are treated as a disqualified bot's, but it is shown as withdrawn."""

    def edit(change: TournamentChange) -> None:
        require_status(change.tournament, "running", to="end a loan")
        if (entrant := disqualify(store, change, bot_id)) is not None:
            change.tournament.withdrawn.append(entrant)

    return store.tournaments.change(tournament_id, edit)


def stop(store: Store, tournament_id: str, status: Status, reason: str | None = None) -> Tournament:
    """End a tournament early, as cancelled or failed, and keep its finished games. The reason is public."""

    def edit(change: TournamentChange) -> None:
        require_status(change.tournament, "scheduled", "running", to="be stopped")
        change.end(status, reason)

    return store.tournaments.change(tournament_id, edit)
