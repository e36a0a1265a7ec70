"""Finds the contradictions in a state that came from outside."""

from collections.abc import Iterator

from .errors import ImpossibleState
from .scoring import score
from .state import State, leader, next_seat


def check_state(state: State) -> None:
    for check in (_seats, _players, _turn, _offer, _final_round, _ending):
        for contradiction in check(state):
            raise ImpossibleState(contradiction)


def _seats(state: State) -> Iterator[str]:
    for name, seat in (("current", state.current), ("closer", state.closer), ("winner", state.winner)):
        if seat is not None and not 0 <= seat < len(state.players):
            yield f"{name} is {seat}, but the seats are 0 to {len(state.players) - 1}"


def _players(state: State) -> Iterator[str]:
    rules = state.rules
    for seat, player in enumerate(state.players):
        if player.score < 0 and (rules.floor is not None or not rules.has_penalties):
            yield f"seat {seat} has {player.score} points, but these rules leave no score below 0"
        if player.score > 0 and not player.on_board:
            yield f"seat {seat} has banked {player.score} points, so on_board must be true"
        if player.crosses and not rules.crosses:
            yield f"seat {seat} has crosses, but these rules have none"
        if rules.crosses and player.crosses >= rules.crosses.limit:
            yield f"seat {seat} has {player.crosses} crosses, but they are wiped at {rules.crosses.limit}"
        if rules.farkle_streak and player.farkles >= rules.farkle_streak.length:
            length = rules.farkle_streak.length
            yield f"seat {seat} has {player.farkles} farkles running, but the count is reset at {length}"


def _turn(state: State) -> Iterator[str]:
    if state.phase != "keep":
        if state.roll or state.turn_points:
            yield f"in phase {state.phase} the turn has 0 points and an empty roll"
    elif not 0 < len(state.roll) <= state.rules.dice:
        yield f"in phase keep turn.roll has 1 to {state.rules.dice} dice, not {len(state.roll)}"
    elif not score(state.rules, state.roll).keeps:
        yield f"the roll {list(state.roll)} is a farkle, so the turn has already passed"
    if state.phase == "cross" and not state.rules.crosses:
        yield "the phase is cross, but these rules have no crosses"
    if state.phase == "cross" and not state.players[state.current].on_board:
        yield "in phase cross the current player has just banked, and so is on the board"


def _offer(state: State) -> Iterator[str]:
    if state.offer is None:
        return
    if not state.rules.piggyback:
        yield "there is an offer, but these rules have no piggyback"
    if state.phase not in ("start", "cross"):
        yield f"an offer cannot stand in phase {state.phase}"
    if state.offer.dice_left > state.rules.dice:
        yield f"the offer has {state.offer.dice_left} dice, but the game has {state.rules.dice}"
    receiver = next_seat(state) if state.phase == "cross" else state.current
    if not state.players[receiver].on_board:
        yield f"seat {receiver} is not on the board, and so gets no offer"


def _final_round(state: State) -> Iterator[str]:
    rules, closer, seats = state.rules, state.closer, len(state.players)
    if closer is None:
        return
    if rules.ending != "final_round":
        yield "there is a closer, but these rules have no final round"
    if state.players[closer].score < rules.target and not rules.crosses:
        yield f"the closer, seat {closer}, has not reached the target of {rules.target}"
    if state.phase == "over":
        return
    to_play = next_seat(state) if state.phase == "cross" else state.current
    if to_play == closer:
        yield "the closer gets no further turn, so this game is over"
    for step in range((closer - to_play) % seats):
        if state.players[seat := (to_play + step) % seats].score >= rules.target:
            yield f"seat {seat} reached the target before the closer did"


def _ending(state: State) -> Iterator[str]:
    rules = state.rules
    at_target = [seat for seat, player in enumerate(state.players) if player.score >= rules.target]
    if state.phase != "over":
        if state.winner is not None:
            yield f"there is a winner, so the phase is over, not {state.phase}"
        if at_target and state.closer is None:
            mend = "set closer" if rules.ending == "final_round" else "the game is over"
            yield f"seat {at_target[0]} has reached the target of {rules.target}, so {mend}"
    elif rules.ending == "first_to_target":
        if at_target != [state.winner]:
            yield "in a finished game the winner, and nobody else, has reached the target"
    elif state.closer is None or state.winner != leader(state.players, state.closer):
        yield "a finished game has a closer, and its winner has the highest score"
