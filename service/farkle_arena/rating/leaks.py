"""Leaks: a bot's costly decisions, sorted by what was wrong with them, and added up."""

from dataclasses import dataclass, field, replace
from typing import Generic, Literal, NamedTuple, TypeVar, get_args

from farkle_arena.engine import Move, State

SMALLEST_MISTAKE = 1e-6  # Less win probability than this is lost in a table's rounding.
LeakKind = Literal[
    "banked_early", "threw_too_long", "kept_too_many", "kept_too_few", "wrong_keep", "offer", "cross", "fault"
]
# As the kinds, but four of those can each be wrong in two ways, which call for different advice.
Flaw = Literal[
    "banked_early", "threw_too_long", "kept_too_many", "kept_too_few", "wrong_keep",
    "banked_too_many", "took_offer", "declined_offer", "gave_no_cross", "wrong_cross", "fault",
    "closed_too_soon", "forfeit",
]  # fmt: skip
Stage = Literal["opening", "middle", "endgame"]

LEAK_KINDS: tuple[LeakKind, ...] = get_args(LeakKind)
FLAWS: tuple[Flaw, ...] = get_args(Flaw)  # Their order is stored, as is that of the stages.
STAGES: tuple[Stage, ...] = get_args(Stage)
KIND_OF_FLAW: dict[Flaw, LeakKind] = {
    "banked_early": "banked_early",
    "threw_too_long": "threw_too_long",
    "kept_too_many": "kept_too_many",
    "kept_too_few": "kept_too_few",
    "wrong_keep": "wrong_keep",
    "banked_too_many": "kept_too_many",
    "took_offer": "offer",
    "declined_offer": "offer",
    "gave_no_cross": "cross",
    "wrong_cross": "cross",
    "fault": "fault",
    "closed_too_soon": "banked_early",
    "forfeit": "fault",
}
WHOLE_GAME = 10**9  # Costs are whole billionths of a win, so that a sum does not depend on its order.

Example = TypeVar("Example")


class Spot(NamedTuple):
    """Where a costly decision is counted."""

    flaw: Flaw
    stage: Stage
    dice_left: int


class Slip(NamedTuple):
    """One costly decision, as a leak counts it."""

    spot: Spot
    cost: int
    points: int  # That were banked, risked or on offer.


def stage_of(state: State) -> Stage:
    """By the leading score: under a quarter of the target, under three quarters, or more."""
    leading, target = max([player.score for player in state.players if not player.out]), state.rules.target
    if state.closer is not None or 4 * leading >= 3 * target:
        return "endgame"
    return "opening" if 4 * leading < target else "middle"


def slip_of(state: State, played: Move | None, best: Move, cost: float, fault: bool = False) -> Slip:
    """`played` is None for a turn that was lost: to a `fault`, or else to the limit on throws."""
    flaw: Flaw
    telling = best  # The move whose dice and points describe the leak.
    if played is None:
        flaw = "fault" if fault else "threw_too_long"
    elif state.phase == "start":
        flaw, telling = ("took_offer", played) if played.type == "piggyback" else ("declined_offer", best)
    elif state.phase == "cross":
        flaw = "gave_no_cross" if played.type == "pass" else "wrong_cross"
    elif (played.type, best.type) == ("bank", "roll"):
        reaches = state.players[state.current].score + played.turn_points >= state.rules.target
        flaw = "closed_too_soon" if reaches and state.closer is None else "banked_early"
    elif played.type != best.type:
        flaw, telling = "threw_too_long", played
    elif len(played.keep) == len(best.keep):
        flaw = "wrong_keep"
    elif len(played.keep) < len(best.keep):
        flaw = "kept_too_few"
    else:
        flaw = "banked_too_many" if played.type == "bank" else "kept_too_many"
    points = (played if played and played.type == "bank" else telling).turn_points
    return Slip(Spot(flaw, stage_of(state), telling.dice_left), round(cost * WHOLE_GAME), points)


def forfeit_slip(state: State, best: Move, chance: float) -> Slip:
    """A forfeit costs all the `chance` of winning that the bot still had."""
    return Slip(Spot("forfeit", stage_of(state), best.dice_left), round(chance * WHOLE_GAME), 0)


@dataclass(slots=True)
class Total(Generic[Example]):
    """Slips added up. `example` stands for the costliest, and of equals the earliest."""

    count: int
    cost: int
    points: int
    worst: int
    example: Example

    def add(self, other: "Total[Example]") -> None:
        self.count += other.count
        self.cost += other.cost
        self.points += other.points
        if other.worst > self.worst:
            self.worst, self.example = other.worst, other.example


@dataclass
class Leaks(Generic[Example]):
    """One bot's slips in some games. However many those are, it has one total for each spot."""

    games: int = 0
    totals: dict[Spot, Total[Example]] = field(default_factory=dict)

    @property
    def cost(self) -> int:
        return sum(total.cost for total in self.totals.values())

    def add(self, slip: Slip, example: Example) -> None:
        self._add(slip.spot, Total(1, slip.cost, slip.points, slip.cost, example))

    def add_all(self, other: "Leaks[Example]") -> None:
        self.games += other.games
        for spot, total in other.totals.items():
            self._add(spot, total)

    def _add(self, spot: Spot, total: Total[Example]) -> None:
        if known := self.totals.get(spot):
            known.add(total)
        else:
            self.totals[spot] = replace(total)
