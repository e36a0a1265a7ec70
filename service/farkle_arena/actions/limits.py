"""Limits on a tournament's size, on an owner's tournaments and ladders, and on borrowing bots from a ladder.

A limit that counts what other requests can change adds a guard to the change, so racing cannot pass it.
"""

from collections.abc import Collection

from farkle_arena.engine import Rules
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.core.errors import Conflict, OverLimit
from farkle_arena.store.ladders.change import LadderChange
from farkle_arena.store.ladders.estimates import ladder_bytes
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.system.long_reads import long_read
from farkle_arena.wire import BadValue
from farkle_arena.wire.sizes import size_in_words

MOST_LOANS = 3  # Scheduled or running tournaments that have borrowed one bot.
MOST_BORROWED_GAMES = 1000  # Of one bot in one tournament.
_LARGEST_NAMED = 3


def admit_tournament(store: Store, settings: Settings, change: TournamentChange) -> None:
    """Refuse a new tournament if its owner has too many that have not ended."""
    owner_id, most = change.tournament.owner_id, settings.max_tournaments_per_owner
    count, unchanged = store.owners.count(owner_id, "tournaments")
    if owner_id != ADMIN and count >= most:
        detail = f"An owner may have {most} tournaments scheduled or running. Cancel one, or wait."
        raise Conflict("too_many_tournaments", detail)
    change.guards.append(unchanged)


def admit_open_ladder(store: Store, settings: Settings, change: LadderChange) -> None:
    """Refuse to create or reopen a ladder if its creator has too many that are open."""
    owner_id, most = str(change.ladder.record.owner_id), settings.max_ladders_per_owner
    if owner_id == ADMIN:
        return
    # The guard is read before the ladders are counted, so that it fails if one opens in between.
    _, unchanged = store.owners.count(owner_id, "ladders_opened")
    if sum(not one.is_closed(change.now) for one in store.ladders.page(None, -1, owner_id)) >= most:
        raise Conflict("too_many_ladders", f"An owner may have {most} open ladders. Close one first.")
    change.rely_on(unchanged)
    change.count_opening()


def admit_ladder_storage(store: Store, settings: Settings, change: LadderChange) -> None:
    """Refuse a change that takes a ladder's creator past the quota. Its reader may be entering a bot."""
    ladder, quota = change.ladder, settings.max_storage_per_owner
    size = ladder_bytes(ladder.record, len(ladder.entries))
    if ladder.record.owner_id in (None, ADMIN) or size <= ladder.storage:
        return
    used, unchanged = store.owners.count(str(ladder.record.owner_id), "storage")
    if (others := used - ladder.storage) + size > quota:
        raise Conflict(
            "storage_quota",
            f"This ladder would take about {size_in_words(size)}, and one owner's tournaments and ladders "
            f"may take {size_in_words(quota)} in all. Its creator's others take {size_in_words(others)}. "
            "To make room, the creator can delete some of them, or remove entries.",
        )
    change.rely_on(unchanged)


def admit_rules(rules: Rules) -> None:
    """Refuse rules whose games would cost too much to play."""
    from farkle_arena.solver.cost import too_costly  # It loads numba, which the scheduler does without.

    if reason := long_read(lambda: too_costly(rules)):
        raise BadValue("rules", reason, "rules_too_costly")


def admit_loans(store: Store, change: TournamentChange, bot_ids: Collection[str]) -> None:
    """Lend these entrants to the tournament, unless one of them is already lent to too many."""
    for bot in change.tournament.entrants:
        if bot.id not in bot_ids:
            continue
        # The guard is read before the loans are counted, so that it fails if one is made in between.
        _, unchanged = store.owners.count(str(bot.owner_id), "loans")
        if len(store.backlog.loans_of(bot.id)) >= MOST_LOANS:
            raise Conflict(
                "too_many_loans",
                f"{bot.name!r} is already borrowed for {MOST_LOANS} tournaments, which is the most at once. "
                "List it when one of them has ended.",
            )
        change.guards.append(unchanged)
        change.count_loan(str(bot.owner_id))


def admit_size(store: Store, settings: Settings, change: TournamentChange) -> None:
    """Refuse a tournament that has too many bots or games, or that would take too much storage."""
    tournament = change.tournament
    if len(tournament.entrants) > settings.max_entrants:
        raise OverLimit("too_many_entrants", f"A tournament may have {settings.max_entrants} bots.")
    games = max(tournament.games_total, tournament.games_per_match)
    if games > settings.max_games_per_tournament:
        detail = (
            f"A tournament may have {settings.max_games_per_tournament} games, and this would have "
            f"{games}. Lower games_per_match, or have fewer bots."
        )
        raise OverLimit("too_many_games", detail)
    if refusal := too_many_borrowed_games(tournament):
        raise OverLimit("too_many_games", refusal)
    _admit_storage(store, settings.max_storage_per_owner, change)


def too_many_borrowed_games(tournament: Tournament) -> str | None:
    """The refusal in words, if a borrowed bot could have to play too many games."""
    for entrant, bot in enumerate(tournament.entrants):
        if bot.id in tournament.borrowed:
            games = tournament.lineup.most_matches_of(entrant) * tournament.games_per_match
            if games > MOST_BORROWED_GAMES:
                return (
                    f"Another owner's bot from a ladder may be listed for {MOST_BORROWED_GAMES} games, and "
                    f"{bot.name!r} could play {games}. Play fewer games a match, or have fewer bots."
                )
    return None


def _admit_storage(store: Store, quota: int, change: TournamentChange) -> None:
    tournament = change.tournament
    size, counted = store.storage.estimate(tournament), store.storage.counted(tournament)
    if tournament.owner_id == ADMIN or size <= counted:
        return
    used, unchanged = store.owners.count(tournament.owner_id, "storage")
    others = used - counted
    if others + size > quota:
        raise Conflict("storage_quota", _storage_refusal(store, quota, tournament, size, others))
    change.guards.append(unchanged)


def _storage_refusal(store: Store, quota: int, tournament: Tournament, size: int, others: int) -> str:
    """The reader may be a guest who is entering a bot, so it does not say "your"."""
    needs = (
        f"This tournament would take about {size_in_words(size)}, "
        f"and one owner's tournaments and ladders may take {size_in_words(quota)} in all."
    )
    if size > quota:
        return f"{needs} It needs fewer bots, or fewer games a match."
    named = [
        f"{other.name!r} ({other.id}, {size_in_words(store.storage.counted(other))})"
        for other in store.storage.largest(tournament.owner_id, _LARGEST_NAMED + 1)
        if other.id != tournament.id
    ]
    largest = f", starting with the largest: {', '.join(named[:_LARGEST_NAMED])}" if named else ""
    return (
        f"{needs} Its creator's others take {size_in_words(others)}. To make room, the creator can "
        f"delete some of them{largest}."
    )
