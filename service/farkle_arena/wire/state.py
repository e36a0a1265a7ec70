"""A game state as JSON. Clients store these, so the format carries a version."""

from typing import Annotated, Any, NotRequired, TypedDict, get_args

import orjson

from farkle_arena.engine import (
    MAX_DICE,
    MAX_PLAYERS,
    MIN_PLAYERS,
    SUN,
    Dice,
    ImpossibleState,
    Offer,
    Phase,
    Player,
    Rules,
    State,
    check_state,
    leader,
    seats_in,
)

from .field_types import Face, Faces
from .rules import RulesJson, read_rules, rules_fragment
from .values import (
    BadValue,
    Json,
    read_bool,
    read_dice,
    read_face,
    read_int,
    read_list,
    read_name,
    read_object,
    read_present,
    read_word,
)

STATE_VERSION = 1
MAX_SCORE = 10**15  # Every JSON reader holds this exactly.
MAX_PLAYER_NAME = 200
MAX_EARLIER_SCORES = 10_000
PHASES: tuple[Phase, ...] = get_args(Phase)
_STATE_KEYS = (
    "version",
    "rules",
    "phase",
    "current",
    "players",
    "turn",
    "offer",
    "closer",
    "winner",
    "first",
)
_TURN_KEYS = ("points", "roll", "sun_die", "flash")


class PlayerJson(TypedDict):
    name: str
    score: int
    on_board: bool
    crosses: int
    farkles: Annotated[int, "The current run of them."]
    out: NotRequired[
        Annotated[bool, "Has left or been eliminated: the seat is skipped, and its score cannot win."]
    ]
    earlier_scores: NotRequired[
        Annotated[
            list[int],
            "Only if the rules can undo a bank: the score before each bank that still stands, oldest first.",
        ]
    ]


class TurnJson(TypedDict):
    points: Annotated[int, "Without the roll on the table."]
    roll: Faces
    sun_die: NotRequired[
        Annotated[
            Face | None,
            "With cosmic dice, the face on the sun die if it was thrown. It is also among the dice.",
        ]
    ]
    flash: NotRequired[
        Annotated[int | None, "The face that made the roll void, if it is: all its dice are thrown again."]
    ]


class OfferJson(TypedDict):
    points: int
    dice_left: int


class StateJson(TypedDict):
    """A new state has every field. A stored request may lack those that are not required."""

    version: int
    rules: RulesJson | orjson.Fragment  # `dump_state` gives a fragment.
    phase: Phase
    current: Annotated[int, "The seat to act."]
    players: list[PlayerJson]
    turn: TurnJson
    offer: OfferJson | None
    closer: Annotated[int | None, "The seat that began the final round; in last licks, the one to beat."]
    winner: int | None
    first: NotRequired[Annotated[int | None, "Under the ending `equal_turns`, the seat that began the game."]]


def dump_state(state: State) -> StateJson:
    """The state, ready for `dump_json`. Its rules are already serialised."""
    offer = state.offer
    return {
        "version": STATE_VERSION,
        "rules": rules_fragment(state.rules),
        "phase": state.phase,
        "current": state.current,
        "players": [_dump_player(state.rules, player) for player in state.players],
        "turn": {
            "points": state.turn_points,
            "roll": state.roll,
            "sun_die": state.sun_die,
            "flash": state.flash,
        },
        "offer": {"points": offer.points, "dice_left": offer.dice_left} if offer else None,
        "closer": state.closer,
        "winner": state.winner,
        "first": state.first,
    }


def _dump_player(rules: Rules, player: Player) -> PlayerJson:
    dumped: PlayerJson = {
        "name": player.name,
        "score": player.score,
        "on_board": player.on_board,
        "crosses": player.crosses,
        "farkles": player.farkles,
        "out": player.out,
    }
    if rules.undoes_banks:
        dumped["earlier_scores"] = list(player.earlier_scores)
    return dumped


def read_state(value: Any, field: str = "state") -> State:
    """A state as the API returned it, or as typed, with all but the scores left out."""
    given = read_present(value, field, _STATE_KEYS)
    version = read_int(given.get("version", STATE_VERSION), f"{field}.version", 0, MAX_SCORE)
    if version != STATE_VERSION:
        problem = f"is {version}, and this release reads version {STATE_VERSION}"
        raise BadValue(f"{field}.version", problem, "unsupported_version")
    rules = read_rules(given.get("rules"), f"{field}.rules")
    listed = read_list(given.get("players"), f"{field}.players", MIN_PLAYERS, MAX_PLAYERS)
    players = tuple(_player(player, f"{field}.players.{seat}", seat) for seat, player in enumerate(listed))
    turn = read_present(given.get("turn", {}), f"{field}.turn", _TURN_KEYS)
    roll = read_dice(turn.get("roll", []), f"{field}.turn.roll", "invalid_state", rules.cubes)
    sun_die = SUN if SUN in roll else None
    if "sun_die" in turn:
        sun_die = read_face(turn["sun_die"], f"{field}.turn.sun_die")
    closer, winner = _seat(given, field, "closer"), _seat(given, field, "winner")
    if "closer" not in value:
        closer = _implied_closer(rules, players)
    first = _seat(given, field, "first")
    implied = "keep" if roll else "start" if winner is None else "over"
    state = State(
        rules=rules,
        players=players,
        current=_seat(given, field, "current") or 0,
        phase=read_word(given.get("phase", implied), f"{field}.phase", PHASES),
        turn_points=read_int(turn.get("points", 0), f"{field}.turn.points", 0, MAX_SCORE),
        roll=roll,
        offer=_offer(given["offer"], f"{field}.offer") if "offer" in given else None,
        closer=closer,
        winner=winner,
        first=(first or 0) if rules.ending == "equal_turns" else None,
        sun_die=sun_die,
        flash=_flash(rules, turn["flash"], roll, f"{field}.turn.flash") if "flash" in turn else None,
    )
    try:
        check_state(state)
    except ImpossibleState as error:
        raise BadValue(field, str(error), "invalid_state") from None
    return state


def _implied_closer(rules: Rules, players: tuple[Player, ...]) -> int | None:
    at_target = [seat for seat in seats_in(players) if players[seat].score >= rules.target]
    if not at_target or rules.ending == "first_to_target":
        return None
    if rules.ending == "last_licks":
        return leader(players, at_target[0])
    return at_target[0] if len(at_target) == 1 else None


def _flash(rules: Rules, value: Any, roll: Dice, field: str) -> int | None:
    """A flash that the roll does not show is already cleared."""
    if (face := read_face(value, field, rules.cubes)) == SUN:
        raise BadValue(field, "must be the face that the flash counts as, not the sun")
    return face if face in roll or not rules.cubes.has_sun_die else None


def _seat(given: Json, field: str, key: str) -> int | None:
    return read_int(given[key], f"{field}.{key}", 0, MAX_PLAYERS - 1) if key in given else None


def _player(value: Any, field: str, seat: int) -> Player:
    given = read_present(value, field, Player._fields)
    score = read_int(given.get("score"), f"{field}.score", -MAX_SCORE, MAX_SCORE)
    earlier = _scores(given["earlier_scores"], f"{field}.earlier_scores") if "earlier_scores" in given else ()
    return Player(
        name=read_name(given.get("name", f"Seat {seat}"), f"{field}.name", MAX_PLAYER_NAME),
        score=score,
        on_board=read_bool(given.get("on_board", score > 0 or bool(earlier)), f"{field}.on_board"),
        crosses=read_int(given.get("crosses", 0), f"{field}.crosses", 0, MAX_SCORE),
        farkles=read_int(given.get("farkles", 0), f"{field}.farkles", 0, MAX_SCORE),
        out="out" in given and read_bool(given["out"], f"{field}.out"),
        earlier_scores=earlier,
    )


def _scores(value: Any, field: str) -> tuple[int, ...]:
    listed = enumerate(read_list(value, field, 0, MAX_EARLIER_SCORES))
    return tuple(read_int(score, f"{field}.{index}", -MAX_SCORE, MAX_SCORE) for index, score in listed)


def _offer(value: Any, field: str) -> Offer:
    given = read_object(value, field, Offer._fields)
    return Offer(
        read_int(given.get("points"), f"{field}.points", 1, MAX_SCORE),
        read_int(given.get("dice_left"), f"{field}.dice_left", 1, MAX_DICE),
    )
