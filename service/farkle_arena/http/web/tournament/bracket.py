"""A knockout's whole tree, with its byes and the ties still to come."""

from collections.abc import Sequence, Set
from typing import Literal, NamedTuple

from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.formats import bracket
from farkle_arena.tournament.match import Decider, Match, Tally

Slot = int | Literal["bye", "undecided"]  # A number is an index among the entrants.
_LAST_ROUNDS = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


class Tie(NamedTuple):
    slots: list[Slot]
    through: Slot
    match_id: str | None
    tallies: list[Tally]  # By slot; empty without a match.
    decider: Decider | None  # Of a finished match.
    extra_games: int  # Played because it was level.
    won_in_play: bool  # The bot that goes through won the match, and owes nothing to a disqualification.


def bracket_rounds(tournament: Tournament, matches: Sequence[Match]) -> list[tuple[str, list[Tie]]]:
    size, disqualified = len(tournament.entrants), set(tournament.disqualified)
    seeds = bracket(size)
    line = {seed: index for index, seed in enumerate(seeds)}
    played = {(match.round, line[match.sides[0]] >> match.round): match for match in matches}
    slots: list[Slot] = [seed if seed < size else "bye" for seed in seeds]
    rounds = []
    for number in range(1, len(seeds).bit_length()):
        ties = []
        for section in range(len(slots) // 2):
            pair, match_id, tallies = slots[2 * section : 2 * section + 2], None, []
            if match := played.get((number, section)):
                entrants = sorted(match.sides, key=line.__getitem__)
                pair, match_id = [*entrants], tournament.match_id(match.number)
                tallies = [match.tallies[match.sides.index(entrant)] for entrant in entrants]
            through = _through(pair, match, disqualified)
            if len(slots) == 2 and through in disqualified:  # The title passes to the other finalist.
                through = next((slot for slot in pair if slot not in disqualified), "bye")
            decider = match.decider if match and match.finished else None
            extra_games = max(match.games - match.length, 0) if match else 0
            won_in_play = bool(match and match.finished and through == match.winner)
            ties.append(Tie(pair, through, match_id, tallies, decider, extra_games, won_in_play))
        rounds.append((_LAST_ROUNDS.get(len(ties), f"Round {number}"), ties))
        slots = [tie.through for tie in ties]
    return rounds


def _through(pair: list[Slot], match: Match | None, disqualified: Set[int]) -> Slot:
    if match and match.finished:
        return sum(match.sides) - match.loser
    left: list[Slot] = [slot for slot in pair if slot != "bye"]
    if len(left) == 2:
        left = [slot for slot in left if slot not in disqualified]
    return "undecided" if len(left) == 2 else left[0] if left else "bye"
