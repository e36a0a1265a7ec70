"""Finds the contradictions in a state that came from outside."""

from collections.abc import Iterator
from itertools import pairwise

from .cosmic import FLASH_DICE
from .errors import ImpossibleState, ImpossibleThrow
from .moves import legal_moves
from .rules import Rules
from .scoring import score
from .state import (
    Player,
    State,
    is_last_turn,
    last_round_starts,
    leader,
    may_be_offered,
    next_seat,
    room_left,
    seats_in,
)


def check_state(state: State) -> None:
    for check in (_seats, _players, _turn, _offer, _closer, _ending):
        for contradiction in check(state):
            raise ImpossibleState(contradiction)


def _seats(state: State) -> Iterator[str]:
    seats = {"current": state.current, "closer": state.closer, "winner": state.winner, "first": state.first}
    for name, seat in seats.items():
        if seat is not None and not 0 <= seat < len(state.players):
            yield f"{name} is {seat}, but the seats are 0 to {len(state.players) - 1}"


def _players(state: State) -> Iterator[str]:
    rules = state.rules
    for seat, player in enumerate(state.players):
        if player.score < 0 and (rules.floor is not None or not rules.has_penalties):
            yield f"seat {seat} has {player.score} points, but these rules leave no score below 0"
        if player.score > 0 and not player.on_board:
            yield f"seat {seat} has banked {player.score} points, so on_board must be true"
        if player.score > rules.target and rules.finish == "exact":
            yield f"seat {seat} has {player.score} points, but the target of {rules.target} cannot be passed"
        if player.crosses and not rules.crosses:
            yield f"seat {seat} has crosses, but these rules have none"
        if rules.crosses and player.crosses >= rules.crosses.limit:
            yield f"seat {seat} has {player.crosses} crosses, but they are wiped at {rules.crosses.limit}"
        if rules.farkle_streak and player.farkles >= rules.farkle_streak.length:
            length = rules.farkle_streak.length
            yield f"seat {seat} has {player.farkles} farkles running, but the count is reset at {length}"
        if player.earlier_scores:
            yield from (f"seat {seat} {flaw}" for flaw in _earlier_scores(rules, player))


def _earlier_scores(rules: Rules, player: Player) -> Iterator[str]:
    if not rules.undoes_banks:
        yield "has earlier_scores, but these rules never undo a bank"
    if not player.on_board:
        yield "has earlier_scores, so has banked, and on_board must be true"
    if any(before >= after for before, after in pairwise((*player.earlier_scores, player.score))):
        yield f"has earlier_scores that do not rise, oldest first, to below the score of {player.score}"
    if rules.floor is not None and player.earlier_scores[0] < rules.floor:
        yield "has a negative score in earlier_scores, but these rules leave no score below 0"
    if rules.dump_truck in player.earlier_scores:
        yield f"has {rules.dump_truck} in earlier_scores, but the dump truck lets no score stay there"


def _turn(state: State) -> Iterator[str]:
    if state.phase != "keep":
        if state.roll or state.turn_points or state.sun_die is not None or state.flash:
            yield f"in phase {state.phase} the turn has 0 points and an empty roll"
    elif not 0 < len(state.roll) <= state.rules.dice:
        yield f"in phase keep turn.roll has 1 to {state.rules.dice} dice, not {len(state.roll)}"
    else:
        yield from _roll(state)
    if state.phase == "cross" and not state.rules.crosses:
        yield "the phase is cross, but these rules have no crosses"
    if state.phase == "cross" and not state.players[state.current].on_board:
        yield "in phase cross the current player has just banked, and so is on the board"


def _roll(state: State) -> Iterator[str]:
    rules, roll = state.rules, state.roll
    try:
        if rules.cubes.sun_die_of(roll, state.sun_die, len(roll) == rules.dice or None) != state.sun_die:
            yield "the roll shows the sun, so turn.sun_die is 0"
    except ImpossibleThrow as error:
        yield f"turn.{'roll' if error.field == 'dice' else error.field} {error.problem}"
    if state.flash is not None:
        if not rules.cubes.has_sun_die:
            yield "the turn has a flash, but these rules have none"
        if not state.flash or state.flash not in roll:
            yield f"the roll {list(roll)} has cleared a flash of {state.flash}s, so turn.flash is null"
        if rules.dice - FLASH_DICE < len(roll) < rules.dice:
            yield f"a flash leaves 1, 2 or all {rules.dice} dice to clear it, not {len(roll)}"
    elif not legal_moves(state):
        scored = score(rules, roll)
        if scored.keeps:
            room = room_left(rules, state.players[state.current])
            yield f"every keep of {list(roll)} passes the {room} points that the turn needs: a farkle"
        what = {None: "a farkle", "instant_win": "an instant win", "supernova": "a supernova"}[scored.special]
        yield f"the roll {list(roll)} is {what}, so the turn has already passed"


def _offer(state: State) -> Iterator[str]:
    if state.offer is None:
        return
    if not state.rules.piggyback:
        yield "there is an offer, but these rules have no piggyback"
    if state.phase not in ("start", "cross"):
        yield f"an offer cannot stand in phase {state.phase}"
    if state.offer.dice_left > state.rules.dice:
        yield f"the offer has {state.offer.dice_left} dice, but the game has {state.rules.dice}"
    receiver = _next_to_throw(state)
    if not state.players[receiver].on_board:
        yield f"seat {receiver} is not on the board, and so gets no offer"
    if not may_be_offered(state.rules, state.players[receiver], state.offer.points):
        yield f"the offer leaves seat {receiver} no way to land on the target, and so is not made"


def _next_to_throw(state: State) -> int:
    return next_seat(state) if state.phase == "cross" else state.current


def _closer(state: State) -> Iterator[str]:
    rules, closer = state.rules, state.closer
    if closer is None:
        return
    if rules.ending == "first_to_target":
        yield "there is a closer, but these rules have no final round"
    may_have_fallen = rules.has_penalties if rules.ending == "last_licks" else rules.harms_rivals
    if state.players[closer].score < rules.target and not may_have_fallen:
        yield f"the closer, seat {closer}, has not reached the target of {rules.target}"
    if state.phase != "over":
        yield from _last_licks(state, closer) if rules.ending == "last_licks" else _last_round(state, closer)


def _last_round(state: State, closer: int) -> Iterator[str]:
    start, seats = last_round_starts(state, closer), len(state.players)
    order = [(start + step) % seats for step in range(seats)]
    closed, to_play = order.index(closer), order.index(_next_to_throw(state))
    if to_play <= closed or (state.phase == "cross" and is_last_turn(state, closer)):
        if state.rules.ending == "equal_turns":
            yield f"the round began at seat {start} and all have had their turn, so this game is over"
        yield "the closer gets no further turn, so this game is over"
    for seat in order[:closed] + order[to_play:]:
        if state.players[seat].score >= state.rules.target:
            yield f"seat {seat} reached the target before the closer did"


def _last_licks(state: State, closer: int) -> Iterator[str]:
    players = state.players
    if players[closer].out:
        yield f"the closer, seat {closer}, is out"
    # Only one who took over from a closer who left can come to throw.
    if _next_to_throw(state) == closer and state.phase != "cross" and len(seats_in(players)) == len(players):
        yield "in last licks the closer has no turn until somebody tops their score"
    ahead = leader(players, closer)
    if ahead != closer and not state.rules.has_penalties:
        yield f"seat {ahead} has more points than the closer, and so would be the closer"


def _ending(state: State) -> Iterator[str]:
    rules, players, playing = state.rules, state.players, seats_in(state.players)
    at_target = [seat for seat in playing if players[seat].score >= rules.target]
    if not playing:
        yield "every player is out, but the last one in wins"
    if state.phase != "over":
        if state.winner is not None:
            yield f"there is a winner, so the phase is over, not {state.phase}"
        if len(playing) == 1:
            yield f"only seat {playing[0]} is not out, so the game is over"
        if state.current not in playing:
            yield f"seat {state.current} is out, and so cannot be current"
        if at_target and state.closer is None:
            mend = "the game is over" if rules.ending == "first_to_target" else "set closer"
            yield f"seat {at_target[0]} has reached the target of {rules.target}, so {mend}"
    elif state.winner is not None and state.winner not in playing:
        yield f"seat {state.winner} is out, and so cannot be the winner"
    elif playing == [state.winner] or (rules.has_instant_wins and state.winner == state.current):
        return  # Won whatever the scores.
    elif rules.ending == "last_licks" or len(playing) == 1:
        yield "in a finished game the winner is the one player not out"
    elif rules.ending == "first_to_target":
        if at_target != [state.winner]:
            yield "in a finished game the winner, and nobody else, has reached the target"
    elif state.closer is None or state.winner != leader(players, state.closer):
        yield "a finished game has a closer, and its winner has the highest score"
