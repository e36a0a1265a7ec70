"""What a tournament's creator may ask for: to create, change, start, cancel or delete it."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from farkle_arena.engine import Rules
from farkle_arena.game.seating import usual_games
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import retried
from farkle_arena.store.core.errors import Conflict
from farkle_arena.store.rosters import saving_roster
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.changes import KeyUse
from farkle_arena.store.tournaments.policy import policy_of
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.system.long_reads import long_read
from farkle_arena.tournament.formats import Format, RankBy
from farkle_arena.wire import BadValue

from . import running
from .actors import Actor
from .entry_codes import code_digest
from .limits import admit_loans, admit_rules, admit_size, admit_tournament
from .listing import listed_bots
from .notifications import receiver_at
from .pings import ping_entrants
from .rosters import with_labels
from .terms import check_fit, check_rotations, check_start


@dataclass(frozen=True)
class TournamentRequest:
    """A tournament to create."""

    name: str
    bots: Sequence[str]  # Ids or names, in seed order.
    rules: Rules
    format: Format
    rounds: int | None
    games_per_match: int
    timeout_ms: int
    rank_by: RankBy
    entry: Literal["closed", "open"]
    starts_at: float | None
    seed: str | None = field(repr=False)
    entry_code: str | None = field(repr=False)
    fingerprint: str  # Equal for two requests exactly when one is a retry of the other.
    players_per_game: int = 2
    follows: str | None = None  # The id of the earlier round.
    roster: Sequence[str] | None = field(default=None, repr=False)
    notify_url: str | None = field(default=None, repr=False)


def create(
    store: Store,
    settings: Settings,
    actor: Actor,
    wanted: TournamentRequest,
    idempotency_key: str | None = None,
    from_this_machine: bool = False,
) -> Tournament:
    """With a key, the same request again returns the tournament that the first one made."""
    owner_id = actor.require_token()
    if idempotency_key and (earlier := _use_of_key(store, owner_id, idempotency_key, wanted).tournament):
        return earlier  # Even if what follows would now refuse it.
    check_fit(settings, wanted, len(wanted.bots))
    check_start(wanted.starts_at, wanted.players_per_game, len(wanted.bots))
    if wanted.follows:
        _check_follows(store, actor, wanted.follows)
    listing = listed_bots(store, actor, wanted.bots)
    tournament = Tournament(
        id=keys.new_id("tournament"),
        name=wanted.name,
        owner_id=owner_id,
        rules=wanted.rules,
        format=wanted.format,
        rounds=wanted.rounds,
        games_per_match=wanted.games_per_match,
        timeout_ms=wanted.timeout_ms,
        rank_by=wanted.rank_by,
        entry=wanted.entry,
        entry_code=wanted.entry_code,
        entry_code_digest=wanted.entry_code and code_digest(wanted.entry_code),
        seed=wanted.seed or secrets.token_hex(32),
        seed_chosen=wanted.seed is not None,
        entrants=listing.bots,
        borrowed=listing.borrowed,
        created_at=time.time(),
        starts_at=wanted.starts_at,
        players_per_game=wanted.players_per_game,
        follows=wanted.follows,
        receiver=receiver_at(settings, wanted.notify_url, from_this_machine),
    )
    admit_rules(wanted.rules)

    def attempt() -> Tournament:
        change = TournamentChange(tournament)
        if idempotency_key:
            use = _use_of_key(store, owner_id, idempotency_key, wanted)
            if use.tournament:
                return use.tournament
            change.guards.append(use.unchanged)
            store.tournaments.use_key(change, idempotency_key, wanted.fingerprint)
        change.add()
        change.set_entrants(listing.bots)
        if wanted.roster is not None:
            _set_roster(store, change, wanted.roster)
        admit_loans(store, change, listing.borrowed)
        admit_tournament(store, settings, change)
        admit_size(store, settings, change)
        if tournament.entry == "closed" and tournament.starts_at is None:
            running.begin_play(change)
        return store.tournaments.save(change)

    created = long_read(lambda: retried(attempt))  # Pairing the first round can take long.
    ping_entrants(store, created, created.entrants)
    return created


def _use_of_key(store: Store, owner_id: str, key: str, wanted: TournamentRequest) -> KeyUse:
    use = store.tournaments.use_of_key(owner_id, key)
    if use.tournament and use.fingerprint != wanted.fingerprint:
        detail = "This Idempotency-Key was used for a different request. Send a new key."
        raise Conflict("idempotency_conflict", detail)
    return use


def _check_follows(store: Store, actor: Actor, earlier_id: str) -> None:
    """The earlier round's page will link to the new one, so a stranger may not follow it."""
    earlier = store.results.find(earlier_id)
    if earlier is None or not policy_of(earlier).listed:
        raise BadValue("follows", "must be the id of a tournament, and this one may have been deleted")
    actor.require("the creator of the tournament that it follows", earlier.owner_id)


def update(
    store: Store,
    settings: Settings,
    actor: Actor,
    tournament_id: str,
    changes: Mapping[str, Any],
    from_this_machine: bool = False,
) -> Tournament:
    """Change a scheduled tournament. `changes` are fields of a `TournamentRequest`; None clears one.

    After the start, its creator may still change `notify_url`, and the admin its name too.
    """
    changes, receiver = dict(changes), as_creator(store, actor, tournament_id).receiver
    if "notify_url" in changes:
        changes["receiver"] = receiver_at(settings, changes.pop("notify_url"), from_this_machine, receiver)
    if changes and changes.keys() <= ({"receiver", "name"} if actor.is_admin else {"receiver"}):
        return store.tournaments.change(tournament_id, lambda change: _change_at_any_time(change, changes))
    if "rules" in changes:
        admit_rules(changes["rules"])
    if changes.get("entry") == "closed":
        changes.setdefault("roster", None)

    def edit(change: TournamentChange) -> None:
        tournament = change.tournament
        running.require_status(tournament, "scheduled", to="be changed")
        entrants, borrowed = tournament.entrants, frozenset[str]()
        if "bots" in changes:
            entrants, borrowed = listed_bots(store, actor, changes["bots"], entered=entrants)
            tournament.borrowed |= borrowed
        _set_terms(tournament, changes)
        check_rotations(tournament.games_per_match, tournament.players_per_game)
        check_fit(settings, tournament, len(entrants))
        check_start(tournament.starts_at, tournament.players_per_game, len(entrants))
        change.schedule()
        if "roster" in changes:
            _set_roster(store, change, changes["roster"])
        change.set_entrants(entrants)
        admit_loans(store, change, borrowed)
        admit_size(store, settings, change)

    tournament = store.tournaments.change(tournament_id, edit)
    if "bots" in changes:
        ping_entrants(store, tournament, tournament.entrants)
    return tournament


def _change_at_any_time(change: TournamentChange, changes: Mapping[str, Any]) -> None:
    tournament = change.tournament
    tournament.receiver = changes.get("receiver", tournament.receiver)
    if "name" in changes:
        tournament.name = changes["name"]
        change.even_if_full()
        change.commands.append(("INCR", keys.RENAMES))


def _set_roster(store: Store, change: TournamentChange, labels: Sequence[str] | None) -> None:
    tournament = change.tournament
    if labels is not None and tournament.entry != "open":
        raise BadValue("roster", 'is for a tournament whose entry is "open"')
    change.commands.append(saving_roster(tournament, with_labels(store.rosters.of(tournament), labels)))


def _set_terms(tournament: Tournament, changes: Mapping[str, Any]) -> None:
    """Leaving the Swiss format clears `rounds`, and closing entry clears the code, unless they are given."""
    terms = {term: value for term, value in changes.items() if term not in ("bots", "roster")}
    if terms.get("format", "swiss") != "swiss":
        terms.setdefault("rounds", None)
    if terms.get("entry") == "closed":
        terms.setdefault("entry_code", None)
    if "entry_code" in terms:
        terms["entry_code_digest"] = terms["entry_code"] and code_digest(terms["entry_code"])
    if "seed" in terms:
        terms["seed_chosen"] = True
    for term, value in terms.items():
        setattr(tournament, term, value)
    tournament.games_per_match = tournament.games_per_match or usual_games(tournament.players_per_game)


def as_creator(store: Store, actor: Actor, tournament_id: str) -> Tournament:
    """A tournament, for those who may read its entry code and change it."""
    tournament = store.results.tournament(tournament_id)
    actor.require("the tournament's creator", tournament.owner_id)
    return tournament


def start(store: Store, actor: Actor, tournament_id: str) -> Tournament:
    as_creator(store, actor, tournament_id)
    return long_read(lambda: store.tournaments.change(tournament_id, running.start))


def cancel(store: Store, actor: Actor, tournament_id: str) -> Tournament:
    as_creator(store, actor, tournament_id)
    return running.stop(store, tournament_id, "cancelled")


def delete(store: Store, actor: Actor, tournament_id: str) -> None:
    as_creator(store, actor, tournament_id)

    def attempt() -> None:
        change = TournamentChange(store.results.tournament(tournament_id))
        if not change.tournament.ended:
            change.end("cancelled")
        store.tournaments.delete(change)

    retried(attempt)
