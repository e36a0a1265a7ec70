"""How a banked score is lost: a penalty, an undone bank, and what a bank does to the banker and to rivals."""

from .events import Log, PenaltyReason
from .rules import Rules
from .state import Player, Players, seats_in


def penalize(rules: Rules, player: Player, seat: int, reason: PenaltyReason, cost: int, log: Log) -> Player:
    left = _floored(rules, player.score - cost)
    return _dumped(rules, _lowered(player, seat, reason, left, log), seat, log)


def undo_bank(player: Player, seat: int, reason: PenaltyReason, log: Log) -> Player:
    return _lowered(player, seat, reason, score_after_undo(player), log)


def score_after_penalty(rules: Rules, score: int, cost: int) -> int:
    """The score that `penalize` leaves."""
    left = _floored(rules, score - cost)
    return 0 if left == rules.dump_truck else left


def score_after_undo(player: Player) -> int:
    """With no bank to undo the score becomes 0, unless that would raise it."""
    return player.earlier_scores[-1] if player.earlier_scores else min(player.score, 0)


def settle_bank(rules: Rules, players: Players, seat: int, before: int, log: Log) -> Players:
    """Apply the rules that follow a bank. The banker's score already has its points, and was `before`."""
    seats, banker = list(players), players[seat]
    if rules.barrel is not None and rules.barrel < banker.score < rules.target:
        banker = _lowered(banker, seat, "barrel", rules.barrel, log)
    seats[seat] = banker = _dumped(rules, banker, seat, log)
    in_play_order = sorted(seats_in(players), key=lambda other: (other - seat) % len(players))
    rivals = in_play_order[1:]
    if rules.overtake_penalty:
        for rival in rivals:
            if before < seats[rival].score < banker.score:
                seats[rival] = penalize(rules, seats[rival], rival, "overtaken", rules.overtake_penalty, log)
    if rules.knock_back:
        _knock_back(seats, rivals, banker.score, log)
    return tuple(seats)


def _knock_back(seats: list[Player], rivals: list[int], banked: int, log: Log) -> None:
    """Undo a bank of each rival on the score `banked`, then of each on whom those land, and so on."""
    landings = {banked}
    while hit := [rival for rival in rivals if seats[rival].score in landings - {0}]:
        for rival in hit:
            seats[rival] = undo_bank(seats[rival], rival, "knocked_back", log)
        landings = {seats[rival].score for rival in hit}
        rivals = [rival for rival in rivals if rival not in hit]  # One bank knocks nobody back twice.


def _floored(rules: Rules, score: int) -> int:
    return score if rules.floor is None else max(score, rules.floor)


def _dumped(rules: Rules, player: Player, seat: int, log: Log) -> Player:
    return _lowered(player, seat, "dump_truck", 0, log) if player.score == rules.dump_truck else player


def _lowered(player: Player, seat: int, reason: PenaltyReason, left: int, log: Log) -> Player:
    if log is not None:
        lost = player.score - left
        log.append({"type": "penalized", "player": seat, "reason": reason, "points": lost, "score": left})
    # A bank that is wholly lost no longer stands, so a later undo can never raise the score.
    standing = tuple(score for score in player.earlier_scores if score < left)
    return player._replace(score=left, earlier_scores=standing)
