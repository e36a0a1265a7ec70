"""Whom a mover has to beat: who is still in, who is still to play, and what total is enough."""

from math import ceil, inf

from farkle_arena.engine import Move, Rules, State, after_move, legal_moves


def rival_seats(state: State) -> list[int]:
    """The others who are not out, in playing order."""
    players, seat = state.players, state.current
    if len(players) == 2:  # Neither is out, or the game would be over.
        return [1 - seat]
    return [other for other in (*range(seat + 1, len(players)), *range(seat)) if not players[other].out]


def replies_to_closing(state: State, rivals: list[int]) -> int:
    """How many of the rivals would have a turn if the mover were the first to reach the target."""
    ending = state.rules.ending
    if ending == "equal_turns":
        return _playing_before(state, rivals, state.first or 0)
    return 0 if ending == "first_to_target" else len(rivals)


def winning_margin(rules: Rules) -> int:
    """By how much a bank must pass the leader. With knock-backs a tie is enough, as it sends them back."""
    return 0 if rules.knock_back else 1


def last_turn(state: State, rivals: list[int]) -> tuple[int, int]:
    """Once there is a closer: how many rivals are still to play, and the least total that can still win."""
    players, closer, ending = state.players, state.closer, state.rules.ending
    assert closer is not None
    margin = winning_margin(state.rules)
    if ending == "last_licks":
        # A mover who has inherited the lead from a closer who left needs nothing more.
        return len(rivals), players[closer].score + margin if closer != state.current else 0
    to_play = _playing_before(state, rivals, (state.first or 0) if ending == "equal_turns" else closer)
    # Of equal scores, the earliest from the closer wins.
    own = (state.current - closer) % len(players)
    totals = [players[seat].score + margin * ((seat - closer) % len(players) < own) for seat in rivals]
    return to_play, max(totals)


def total_to_lead(state: State) -> int:
    """Once there is a closer, the total from which a house bot banks."""
    if state.rules.ending == "last_licks":
        return last_turn(state, [])[1]
    return max(player.score for player in state.players if not player.out) + winning_margin(state.rules)


def certain_result(state: State, move: Move) -> int:
    """1 if a move wins the game whatever follows, -1 if it leaves the mover no chance, and otherwise 0."""
    if move.throws:
        return 0
    after, seat = after_move(state, move), state.current
    if after.phase == "cross":
        return max(certain_result(after, cross) for cross in legal_moves(after))
    if after.phase == "over":
        return 1 if after.winner == seat else -1
    if after.players[seat].out:
        return -1
    if state.closer is None or state.rules.ending == "last_licks":
        return 0
    return -1 if _is_beaten(state._replace(players=after.players)) else 0


def _is_beaten(state: State) -> bool:
    """Whether a mover who has had their last turn trails by more than penalties can yet take from others."""
    if state.rules.knock_back or state.rules.overtake_penalty:  # A later bank may change any score.
        return False
    rivals = rival_seats(state)
    to_play, _ = last_turn(state, rivals)
    if state.rules.has_penalties:  # One who is still to play may lose points by it.
        rivals = rivals[to_play:]
    crosses_to_come = max(to_play - 1, 0)  # The last turn of all gives none.
    return sum(_crosses_to_overtake(state, rival) for rival in rivals) > crosses_to_come


def _crosses_to_overtake(state: State, rival: int) -> float:
    """How many more a rival must get for the mover's score to beat theirs."""
    short, crosses = last_turn(state, [rival])[1] - state.players[state.current].score, state.rules.crosses
    if short <= 0:
        return 0
    if not (crosses and crosses.penalty):
        return inf
    return ceil(short / crosses.penalty) * crosses.limit - state.players[rival].crosses


def _playing_before(state: State, rivals: list[int], round_starts: int) -> int:
    count = len(state.players)
    own = (state.current - round_starts) % count
    return sum([(seat - round_starts) % count > own for seat in rivals])
