"""What went wrong for a bot in one tournament or on a ladder, as far as its replays would tell anyone."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.game.game import FaultKind
from farkle_arena.game.seating import seat_of
from farkle_arena.http.serving.context import store
from farkle_arena.store.bots.faults import KeptFault
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.ladders.change import label_of
from farkle_arena.store.tournaments.games import stored_game
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match
from farkle_arena.views.ladder_entries import LadderEntryView
from farkle_arena.views.sharing import shared
from farkle_arena.words.faults import mend

from .examples import Example, first_replayable

_GAMES_SEARCHED = 10
_ADVICE_BYTES = 500


class FaultAdvice(NamedTuple):
    """One kind of fault, or with no `kind` forfeits that no fault explains."""

    kind: FaultKind | None
    mend: str
    example: Example


def fault_advice(
    tournament: Tournament, entrant: int, bot: RegisteredBot, has_lost_by_them: bool
) -> list[FaultAdvice]:
    """The commonest first. `has_lost_by_them` is whether the standings count faults or forfeits."""

    def read() -> list[FaultAdvice]:
        faults = list(store().faults.latest(bot.id, tournament.id))
        found = _by_kind(bot, faults)
        if not found and has_lost_by_them and (example := _forfeited(tournament, entrant)):
            found.append(FaultAdvice(None, mend("unreachable", None, 1, bot.connected), example))
        return found

    return shared(
        tournament.id,
        ("fault advice", entrant, has_lost_by_them, tournament.revision),
        read,
        _size,
        live=tournament.status == "running",
    )


def ladder_fault_advice(entry: LadderEntryView, bot: RegisteredBot) -> list[FaultAdvice]:
    """Those of the present version, in the matches that it keeps and the one that it is playing."""
    kept, present = entry["versions"][-1]["latest_matches"], entry["present_version"]

    def read() -> list[FaultAdvice]:
        faults = list(store().faults.on_ladder(bot.id, entry["ladder"]))
        played_in = {
            tournament.id
            for tournament in store().results.tournaments(
                list({one.tournament_id.encode() for one in faults})
            )
            if not tournament.ended or tournament.match_id(0) in kept
            for played in tournament.entrants
            if (played.id, label_of(played)) == (bot.id, present)
        }
        return _by_kind(bot, [fault for fault in faults if fault.tournament_id in played_in])

    return shared("ladder faults", (bot.id, entry["ladder"], present, *kept), read, _size, live=True)


def _size(found: list[FaultAdvice]) -> int:
    return _ADVICE_BYTES * len(found)


def _by_kind(bot: RegisteredBot, faults: Sequence[KeptFault]) -> list[FaultAdvice]:
    return [
        # A reply's status is for the owner alone, and so is the mend that would give it away.
        FaultAdvice(kind, mend(kind, None, bot.batch_size, bot.connected), _example(kind, faults))
        for kind, _ in Counter(fault.kind for fault in faults).most_common()
    ]


def _example(kind: FaultKind, faults: Sequence[KeptFault]) -> Example:
    of_kind = [fault for fault in faults if fault.kind == kind]
    found = first_replayable(of_kind)
    return found[1] if found else Example(of_kind[0].match_id)


def _forfeited(tournament: Tournament, entrant: int) -> Example | None:
    """A bot that stays away forfeits the rest of a match, so the search starts from its end."""
    for match in store().results.each_match(tournament):
        if entrant in match.sides and match.tallies[match.sides.index(entrant)].forfeits:
            match_id = tournament.match_id(match.number)
            for number in reversed(range(match.games)[-_GAMES_SEARCHED:]):
                game = stored_game(store(), tournament, match.number, number)
                if _seat(match, entrant, number) in game.forfeited:
                    return Example(match_id, number)
            return Example(match_id)
    return None


def _seat(match: Match, entrant: int, game: int) -> int:
    return seat_of(match.sides.index(entrant), game, len(match.sides))
