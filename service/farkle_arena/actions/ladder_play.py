"""A ladder's matches: starting, holding, resuming and closing them, and rating the versions that played.

To hold a match is to withdraw its task until both of its versions can play again.
"""

import secrets
from collections.abc import Sequence

from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.engine import is_preset
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.game.seating import seat_of
from farkle_arena.ladder import MATCH_GAMES, Meeting, Totals, after_house_match, after_match, capped
from farkle_arena.ladder.pace import SHORTEST_REST
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys
from farkle_arena.store.ladders import matches as ladder_matches
from farkle_arena.store.ladders.change import LadderChange, label_of
from farkle_arena.store.ladders.records import BotVersion, GameResult, KeptVersion, OpenMatch
from farkle_arena.store.ladders.state import LadderState
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.store.tournaments.results import Results
from farkle_arena.tournament.match import Match

OWNER = "ladder"  # The owner of every ladder's match. No token has this id.
MATCHES_KEPT = 10  # Of a bot's present version. An earlier version keeps one.
MISTAKES_KEPT = 10  # Of each side, once the match has ended.
LATEST_GAMES = 10  # The games of its last match whose results a version keeps.
MOST_HELD = 5  # Of one version's matches with other entries. Past that, the oldest is closed.


def awaits_solving(ladder: LadderState) -> bool:
    """House rules are solved as part of the first match between house bots, and the entries wait for it."""
    return not ladder.games and not is_preset(ladder.record.rules)


def start_match(change: LadderChange, bots: Sequence[RegisteredBot]) -> None:
    """Each match has a seed of its own, so that the seed can be shown as soon as the match ends."""
    record = change.ladder.record
    tournament = Tournament(
        id=keys.new_id("tournament"),
        name=record.name,
        owner_id=OWNER,
        rules=record.rules,
        format="round_robin",
        rounds=None,
        games_per_match=MATCH_GAMES,
        timeout_ms=DEFAULT_TIMEOUT_MS,
        rank_by="skill",
        entry="closed",
        entry_code_digest=None,
        seed=secrets.token_hex(32),
        seed_chosen=False,
        entrants=[],
        created_at=change.now,
        starts_at=None,
        started_at=change.now,
        status="running",
        ladder=record.id,
    )
    stored = change.add_match(tournament, OpenMatch(tuple(BotVersion(bot.id, label_of(bot)) for bot in bots)))
    ladder_matches.add_match(stored)
    ladder_matches.open_task(stored, bots)
    if awaits_solving(change.ladder):
        stored.add_solve_task()


def hold_match(change: LadderChange, tournament_id: str) -> None:
    ladder = change.ladder
    match = ladder.open.get(tournament_id)
    if match is None or match.held:
        return
    if stored := change.match(tournament_id):
        ladder_matches.withdraw_task(stored)
    change.put_open_match(tournament_id, match._replace(held=True))
    if not _is_between_entries(ladder, tournament_id):
        return
    for player in match.players:
        theirs = [one for one in ladder.open_matches_of(player) if _is_between_entries(ladder, one)]
        if len(theirs) > MOST_HELD:
            close_match(change, min(theirs, key=lambda one: _created_at(change, one)))


def _is_between_entries(ladder: LadderState, tournament_id: str) -> bool:
    return all(player.bot_id not in ladder.house for player in ladder.open[tournament_id].players)


def _created_at(change: LadderChange, tournament_id: str) -> float:
    stored = change.match(tournament_id)
    return stored.tournament.created_at if stored else 0.0


def resume_match(change: LadderChange, tournament_id: str, bots: Sequence[RegisteredBot]) -> None:
    stored = change.match(tournament_id)
    if stored is None or stored.tournament.ended:  # The admin has deleted or cancelled it.
        close_match(change, tournament_id)
        return
    ladder_matches.open_task(stored, bots)
    change.put_open_match(tournament_id, change.ladder.open[tournament_id]._replace(held=False))


def close_match(change: LadderChange, tournament_id: str) -> None:
    """Count and end a match that is over, or that cannot go on."""
    players = change.ladder.open[tournament_id].players
    match = count_games(change, tournament_id)
    if match and (stored := change.match(tournament_id)):
        if not stored.tournament.ended:
            reason = None if match.finished else "One of its bots did not come back to finish it."
            stored.end("finished" if match.finished else "cancelled", reason)
        ladder_matches.trim_mistakes(stored, MISTAKES_KEPT)
        for player in players:
            if stored.tournament.status == "failed" and (kept := change.version(player)):
                # The version's next match may fail too, so it does not start at once.
                rested = kept.version._replace(due_at=change.now + SHORTEST_REST)
                save_version(change, player.bot_id, kept._replace(version=rested))
            if match.finished and player.bot_id in change.ladder.entries:
                reset_pauses(change, player.bot_id)
        change.release_matches([tournament_id])
    change.remove_open_match(tournament_id)


def abandon_match(change: LadderChange, tournament_id: str) -> None:
    """End a match of a ladder that has closed, without counting it."""
    if stored := change.match(tournament_id, counting=False):
        if not stored.tournament.ended:
            stored.end("cancelled", "The ladder closed before this match was counted.")
        change.release_matches([tournament_id])
    change.remove_open_match(tournament_id)


def reset_pauses(change: LadderChange, bot_id: str) -> None:
    """Forget how often the bot was paused, so that it may play again as soon as it answers."""
    if (entry := change.ladder.entries[bot_id]).pauses:
        change.put_entry(entry._replace(pauses=0))


def count_games(change: LadderChange, tournament_id: str) -> Match | None:
    """Add a match's finished games to its versions, less those that an earlier call added.

    Returns the match, or None if the admin has deleted it.
    """
    if (stored := change.match(tournament_id)) is None:
        return None
    ladder = change.ladder
    unended, house = ladder.open[tournament_id], ladder.house_versions
    (match,) = change.results.some_matches(stored.tournament, 0, 1)
    if not (games := match.games - unended.counted[0].games):
        return match
    totals, players = tuple(Totals.of(match, side) for side in match.sides), unended.players
    change.put_open_match(tournament_id, unended._replace(counted=totals))
    change.count_games(games)
    if house_only := all(player.bot_id in house for player in players):
        house = after_house_match(house, (players[0].bot_id, players[1].bot_id), match, change.now)
        for bot_id, version in house.items():
            save_version(change, bot_id, ladder.house[bot_id]._replace(version=version))
    results = _last_results(change.results, stored.tournament, match)
    for side, (player, opponent) in enumerate((players, players[::-1])):
        # A house bot is rated only by its matches with other house bots.
        if (player.bot_id in house and not house_only) or (kept := change.version(player)) is None:
            continue
        meeting = Meeting(opponent.bot_id, opponent.label, totals[side].minus(unended.counted[side]))
        version = kept.version if house_only else after_match(kept.version, meeting, house, change.now)
        latest = (*(one for one in kept.matches if one != tournament_id), tournament_id)
        most = MATCHES_KEPT if ladder.is_present(player) else 1
        change.release_matches(latest[:-most])
        after = KeptVersion(
            version, kept.since, change.now, latest[-most:], opponent.bot_id, tuple(results[side].items())
        )
        save_version(change, player.bot_id, after)
    return match


def _last_results(results: Results, tournament: Tournament, match: Match) -> list[dict[int, GameResult]]:
    """By side, how each of the last finished games ended."""
    by_side: list[dict[int, GameResult]] = [{} for _ in match.sides]
    for number, choices in list(enumerate(results.games(tournament, match)))[-LATEST_GAMES:]:
        dice = GameDice(tournament.seed, match.number, number)
        outcome = RefereedGame(tournament.rules, dice, choices).outcome
        assert outcome is not None
        for side, own in enumerate(by_side):
            points = outcome.points(seat_of(side, number))
            own[number] = "won" if points == 1 else "drew" if points else "lost"
    return by_side


def save_version(change: LadderChange, bot_id: str, kept: KeptVersion) -> None:
    """Store a version, with its rating capped as the ladder's preset requires. House rules have no cap."""
    rules = change.ladder.record.rules
    if (rating := kept.version.rating) and is_preset(rules):
        kept = kept._replace(version=kept.version._replace(rating=capped(rating, rules.base)))
    change.put_version(bot_id, kept)
