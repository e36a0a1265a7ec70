"""The immutable values that a game is made of."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from .dice import Dice
from .rules import Pit, Rules

Phase = Literal["start", "keep", "cross", "over"]
ActionType = Literal["roll", "bank", "piggyback", "cross", "pass"]


class Player(NamedTuple):
    name: str
    score: int = 0
    on_board: bool = False
    crosses: int = 0
    farkles: int = 0  # How many of the player's latest turns were farkles in a row.
    out: bool = False  # Has left or been eliminated: the seat is skipped, and its score cannot win.
    # The score before each bank that still stands, oldest first. Kept only if the rules can undo a bank.
    earlier_scores: tuple[int, ...] = ()


Players = tuple[Player, ...]


class Offer(NamedTuple):
    """What a bank leaves the next player to piggyback on."""

    points: int
    dice_left: int


class State(NamedTuple):
    """A game between two actions. `turn_points` excludes `roll`, the throw on the table."""

    rules: Rules
    players: Players
    current: int = 0
    phase: Phase = "start"
    turn_points: int = 0
    roll: Dice = ()
    offer: Offer | None = None
    closer: int | None = None  # Who began the final round; in last licks, who is to be beaten.
    winner: int | None = None
    first: int | None = None  # Who began the game. Only the ending `equal_turns` needs it.
    sun_die: int | None = None  # The face on the sun die, if it is among `roll`.
    flash: int | None = None  # The face that made `roll` void, if it is.


class Action(NamedTuple):
    """What a player asks to do. `keep` is sorted."""

    type: ActionType
    keep: Dice = ()
    target: int | None = None


class Move(NamedTuple):
    """A legal action with what it leads to. `turn_points` includes the keep's `points`."""

    type: ActionType
    keep: Dice
    target: int | None
    points: int
    turn_points: int
    dice_left: int
    hot_dice: bool
    flash: int | None = None  # The face that its throw must clear.
    sun_die_left: bool = False  # Whether the sun die is among `dice_left`.

    @property
    def action(self) -> Action:
        """What a player asks for to make this move."""
        return Action(self.type, self.keep, self.target)

    @property
    def throws(self) -> int:
        """How many dice this move throws."""
        return self.dice_left if self.type in ("roll", "piggyback") else 0


class Step(NamedTuple):
    """One thing that happened in a game: a move and its throw, or no move and why the turn was lost."""

    state: State
    move: Move | None
    dice: Dice  # The sun die first, if it was thrown.
    after: State
    lost: str | None = None


def new_game(rules: Rules, names: Sequence[str], first: int = 0) -> State:
    players = tuple(Player(name) for name in names)
    return State(rules, players, first, first=first if rules.ending == "equal_turns" else None)


def seats_in(players: Sequence[Player]) -> list[int]:
    """The seats of those who are not out."""
    return [seat for seat, player in enumerate(players) if not player.out]


def next_seat(state: State) -> int:
    """Who plays after the current player."""
    return seat_after(state.players, state.current)


def seat_after(players: Sequence[Player], seat: int) -> int:
    """The next seat that is not out."""
    following = (seat + 1) % len(players)
    while players[following].out and following != seat:
        following = (following + 1) % len(players)
    return following


def last_round_starts(state: State, closer: int) -> int:
    """The seat at which a final round, or a round of equal turns, begins and so is over."""
    return (state.first or 0) if state.rules.ending == "equal_turns" else closer


def is_last_turn(state: State, closer: int | None) -> bool:
    """Whether nobody is left to play after the current player. Last licks have no set last turn."""
    if closer is None or state.rules.ending == "last_licks":
        return False
    start, seats = last_round_starts(state, closer), len(state.players)
    return (next_seat(state) - start) % seats <= (state.current - start) % seats


def room_left(rules: Rules, player: Player) -> int | None:
    """The points that take a player to the target, if the rules forbid passing it."""
    return rules.target - player.score if rules.finish == "exact" else None


def pit_at(rules: Rules, score: int) -> Pit | None:
    return next((pit for pit in rules.pits if pit[0] <= score < pit[1]), None)


def on_barrel(rules: Rules, score: int) -> bool:
    return rules.barrel is not None and rules.barrel <= score < rules.target


def first_bank(rules: Rules) -> int:
    """The points that a player needs to get on the board."""
    return max(rules.min_bank, rules.opening)


def least_bank(rules: Rules, on_board: bool, score: int) -> int:
    """The fewest points that a player may bank. A keep that must be thrown on still forbids it."""
    least = rules.min_bank if on_board else first_bank(rules)
    if rules.pits and (pit := pit_at(rules, score)):
        least = max(least, pit[1] - score)
    if rules.barrel and on_barrel(rules, score):
        least = max(least, rules.target - score)
    return least


def may_be_offered(rules: Rules, player: Player, points: int) -> bool:
    """Whether a player could take an offer and go on to bank it."""
    room = room_left(rules, player)
    return player.on_board and (room is None or points < room)


def leader(players: Sequence[Player], closer: int) -> int:
    """The highest score not out; among equals the earliest from the closer, since a score must be topped."""
    seats = [(closer + step) % len(players) for step in range(len(players))]
    return max(seats, key=lambda seat: (not players[seat].out, players[seat].score))
