"""How a turn ends, who plays next, and how a game ends."""

from .events import Log
from .penalties import penalize, settle_bank, undo_bank
from .state import (
    Offer,
    Player,
    Players,
    State,
    is_last_turn,
    leader,
    may_be_offered,
    next_seat,
    seat_after,
    seats_in,
)


def farkle(state: State, lost: int, thrown: int, log: Log) -> State:
    """`thrown` is the number of dice that farkled: 0 for a turn lost without a throw."""
    rules, seat, streak = state.rules, state.current, state.rules.farkle_streak
    if log is not None:
        log.append({"type": "farkled", "player": seat, "points": lost})
    player = state.players[seat]
    player = player._replace(farkles=player.farkles + 1)
    if rules.full_farkle_penalty and thrown == rules.dice:
        player = penalize(rules, player, seat, "full_farkle", rules.full_farkle_penalty, log)
    if streak and player.farkles >= streak.length:
        player = player._replace(farkles=0)
        if streak.penalty == "last_bank":
            player = undo_bank(player, seat, "farkle_streak", log)
        else:
            player = penalize(rules, player, seat, "farkle_streak", streak.penalty, log)
    return _end_turn(state, _seated(state.players, seat, player), None, state.closer, log)


def bank(state: State, points: int, dice_left: int | None, log: Log) -> State:
    """Without `dice_left` the bank makes no offer."""
    rules, seat, closer = state.rules, state.current, state.closer
    banker = state.players[seat]
    total = banker.score + points
    earlier = (*banker.earlier_scores, banker.score) if rules.undoes_banks else ()
    paid = banker._replace(score=total, on_board=True, farkles=0, earlier_scores=earlier)
    players = _seated(state.players, seat, paid)
    if log is not None:
        log.append({"type": "banked", "player": seat, "points": points, "score": total})
    if rules.settles_banks:
        players = settle_bank(rules, players, seat, banker.score, log)
    if players[seat].score >= rules.target and closer is None:
        if rules.ending == "first_to_target":
            return win(state, players, None, seat, log)
        closer = _new_closer(seat, log)
    offer = None
    if rules.piggyback and dice_left and may_be_offered(rules, players[seat_after(players, seat)], points):
        offer = Offer(points, dice_left)
    if rules.crosses and points >= rules.crosses.turn_points and not is_last_turn(state, closer):
        return State(rules, players, seat, "cross", offer=offer, closer=closer, first=state.first)
    return _end_turn(state, players, offer, closer, log)


def cross(state: State, target: int, log: Log) -> State:
    crosses = state.rules.crosses
    if log is not None:
        log.append({"type": "crossed", "player": state.current, "target": target})
    player = state.players[target]._replace(crosses=state.players[target].crosses + 1)
    if crosses and player.crosses >= crosses.limit:
        player = penalize(state.rules, player, target, "crosses", crosses.penalty, log)._replace(crosses=0)
    return _end_turn(state, _seated(state.players, target, player), state.offer, state.closer, log)


def give_no_cross(state: State, log: Log) -> State:
    if log is not None:
        log.append({"type": "passed", "player": state.current})
    return _end_turn(state, state.players, state.offer, state.closer, log)


def put_out(state: State, seat: int, log: Log) -> State:
    """The game without a player, in any phase. If it is their turn, its points go and play passes on."""
    players, closer = _seated(state.players, seat, state.players[seat]._replace(out=True)), state.closer
    if len(playing := seats_in(players)) == 1:
        return win(state, players, closer, playing[0], log)
    if seat == closer and state.rules.ending == "last_licks":
        new_leader = leader(players, seat)
        closer = _new_closer(new_leader, log) if players[new_leader].score >= state.rules.target else None
    receiver = next_seat(state) if state.phase == "cross" else state.current
    state = state._replace(players=players, closer=closer, offer=None if seat == receiver else state.offer)
    if seat == state.current or (state.phase == "cross" and is_last_turn(state, closer)):
        return _end_turn(state, players, state.offer, closer, log)
    return state


def win(state: State, players: Players, closer: int | None, winner: int, log: Log) -> State:
    if log is not None:
        log.append({"type": "won", "player": winner})
    return State(state.rules, players, state.current, "over", closer=closer, winner=winner, first=state.first)


def _seated(players: Players, seat: int, player: Player) -> Players:
    seats = list(players)
    seats[seat] = player
    return tuple(seats)


def _new_closer(seat: int, log: Log) -> int:
    if log is not None:
        log.append({"type": "final_round", "player": seat})
    return seat


def _end_turn(state: State, players: Players, offer: Offer | None, closer: int | None, log: Log) -> State:
    seat = state.current
    if closer is not None:
        if is_last_turn(state, closer):
            return win(state, players, closer, leader(players, closer), log)
        if state.rules.ending == "last_licks" and seat != closer and not players[seat].out:
            if players[seat].score <= players[closer].score:
                if log is not None:
                    log.append({"type": "eliminated", "player": seat, "reason": "last_licks"})
                # In phase `cross` the offer belongs to the next player, so `put_out` keeps it.
                return put_out(state._replace(players=players, phase="cross", offer=offer), seat, log)
            closer = _new_closer(seat, log)
    following = seat_after(players, seat)
    return State(state.rules, players, following, "start", offer=offer, closer=closer, first=state.first)
