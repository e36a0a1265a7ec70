"""What happened in a game, in words: a sentence for each event, in their order.

No sentence has a player for its subject, so each reads the same of a bot and of a person.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from farkle_arena.engine import Dice, Event, State, score
from farkle_arena.engine.events import Crossed, Farkled, Penalized
from farkle_arena.wire.rule_options import PENALTY_SENTENCES
from farkle_arena.wire.text import counted, faces

from .prose import number


class Line(NamedTuple):
    """One sentence. A number among its `parts` is a seat, and stands for that player's name."""

    kind: str  # The event's type, or "declined" for an offer that was not taken.
    player: int
    parts: tuple[str | int, ...]

    def text(self, names: Sequence[str]) -> str:
        return "".join(part if isinstance(part, str) else names[part] for part in self.parts)


def narrate(before: State, events: Iterable[Event]) -> list[Line]:
    """The events of one move, or of one whole turn, which followed the state `before`."""
    narrator, lines = _Narrator(before), list[Line]()
    for event in events:
        if not lines and event["type"] == "rolled" and before.phase == "start" and (offer := before.offer):
            words = f"Declined the offer of {_offer(offer.points, offer.dice_left)}."
            lines.append(Line("declined", event["player"], (words,)))
        lines.append(Line(event["type"], event["player"], narrator.tell(event)))
    return lines


def _offer(points: int, dice_left: int) -> str:
    return f"{number(points)} with {counted(dice_left, 'die', 'dice')}"


class _Narrator:
    """Tracks the scores, crosses and dice between events, where an event alone is not enough to word it."""

    def __init__(self, before: State) -> None:
        self._rules = before.rules
        self._scores = [player.score for player in before.players]
        self._crosses = [player.crosses for player in before.players]
        self._playing = sum(not player.out for player in before.players)
        self._thrown: Dice = ()  # The dice of the previous event, if that event was a throw.

    def tell(self, event: Event) -> tuple[str | int, ...]:
        words = self._words(event)
        self._thrown = event["dice"] if event["type"] == "rolled" else ()
        if event["type"] == "banked" or event["type"] == "penalized":
            self._scores[event["player"]] = event["score"]
        self._playing -= event["type"] in ("left", "eliminated")
        return (words,) if isinstance(words, str) else words

    def _words(self, event: Event) -> str | tuple[str | int, ...]:
        seat = event["player"]
        match event["type"]:
            case "rolled":
                return f"Threw {faces(event['dice'])}."
            case "voided":
                return f"A {event['flash']} shows, so the flash is not cleared and the throw is void."
            case "kept":
                return f"Kept {faces(event['dice'])} for {number(event['points'])}."
            case "hot_dice":
                return "Hot dice: every die scored."
            case "farkled":
                return self._farkled(event)
            case "banked":
                return f"Banked {number(event['points'])}, for a score of {number(event['score'])}."
            case "piggybacked":
                return f"Took the offer of {_offer(event['points'], event['dice_left'])}."
            case "crossed":
                return self._crossed(event)
            case "passed":
                return "Gave no cross."
            case "penalized":
                return _penalized(event)
            case "final_round":
                return self._final_round(seat)
            case "won" if self._thrown:
                return "That throw wins the game at once for ", seat, "."
            case "won":
                return "The game goes to ", seat, "."
            case "eliminated" if event["reason"] == "supernova":
                return "Supernova! Five 10s put ", seat, " out of the game."
            case "eliminated":
                return "That does not top the leader, and puts ", seat, " out of the game."
            case "joined":
                return "The table has a new seat, for ", seat, "."
            case "left":
                return "The game goes on without " if self._playing > 2 else "The table loses ", seat, "."

    def _farkled(self, event: Farkled) -> str:
        lost = f" {number(event['points'])} points are lost." if event["points"] else ""
        return self._farkle_cause() + lost

    def _farkle_cause(self) -> str:
        """Give the cause where the dice on the table look as if they score."""
        rules, dice = self._rules, self._thrown
        if not dice:
            return "The turn ends."
        if rules.dice_set == "cosmic":
            return "Wimpout!"
        for toxic in rules.toxic:
            if Counter(toxic) <= Counter(dice):
                return f"Farkle! {faces(toxic)} is toxic."
        if score(rules, tuple(dice)).keeps:
            return "Farkle! Every keep would pass the target, which must be hit exactly."
        return "Farkle!"

    def _crossed(self, event: Crossed) -> tuple[str | int, ...]:
        assert self._rules.crosses is not None
        target = event["target"]
        return (
            "Gave ",
            target,
            f" a cross, which makes {self._crosses[target] + 1} of {self._rules.crosses.limit}.",
        )

    def _final_round(self, seat: int) -> str:
        if self._rules.ending == "last_licks":
            return f"Last licks: whoever does not top {number(self._scores[seat])} is out."
        if self._rules.ending == "equal_turns":
            return "That reaches the target: the game ends with this round."
        return (
            f"That reaches the target: {'the' if self._playing == 2 else 'each'} opponent has one last turn."
        )


def _penalized(event: Penalized) -> tuple[str | int, ...]:
    lost = (
        f"{number(event['points'])} points" if event["points"] else "nothing, as that score can go no lower"
    )
    before, after = PENALTY_SENTENCES[event["reason"]].split("{player}")
    return before, event["player"], after.format(lost=lost, score=number(event["score"]))
