"""What the table shows as a game goes by."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from farkle_arena.engine import Dice, State, Step, leader
from farkle_arena.game.retracing import Traced
from farkle_arena.words.events import Line, narrate

_TURNS_SHOWN = 12
_MOST_STEPS_PLAYED_OUT = 40

Mood = Literal["thrown", "kept", "banked", "lost", "past"]
_PAUSES_MS: dict[Mood, int] = {"thrown": 850, "kept": 750, "banked": 1100, "lost": 1700, "past": 700}


class Seating(NamedTuple):
    names: tuple[str, ...]  # As they stand within a sentence.
    against_bot: bool  # Then seat 0 is "you", and seat 1 the bot.

    def is_bot(self, seat: int) -> bool:
        return self.against_bot and seat == 1

    def title(self, seat: int) -> str:
        """A name that stands first, or alone."""
        return "You" if self.against_bot and seat == 0 else self.names[seat]


class Told(NamedTuple):
    """A step, with its words."""

    step: Step
    lines: list[Line]
    first: int  # The index of its first event.


class Scene(NamedTuple):
    state: State  # For the scores.
    player: int  # Whose turn it shows.
    mood: Mood
    roll: Dice = ()
    sun_die: int | None = None
    keep: Dice = ()
    aside: Sequence[Dice] = ()  # The turn's keeps since it last had all the dice.
    points: int = 0  # The turn's.
    lines: Sequence[Line] = ()

    @property
    def pause_ms(self) -> int:
        """Long enough to read."""
        return _PAUSES_MS[self.mood] + 500 * max(len(self.lines) - 2, 0)

    @property
    def to_top(self) -> int | None:
        """Once the end has begun, the score that the player must beat, unless it is their own."""
        state = self.state
        if state.closer is None or (ahead := leader(state.players, state.closer)) == self.player:
            return None
        return state.players[ahead].score


def latest_turns(game: Iterable[Traced]) -> list[list[Told]]:
    turns: deque[list[Traced]] = deque(maxlen=_TURNS_SHOWN)
    for traced in game:
        if not turns or traced.step.state.phase == "start":
            turns.append([])
        turns[-1].append(traced)
    return [[Told(step, narrate(step.state, made), first) for step, made, first in turn] for turn in turns]


def scenes_of(turns: Sequence[Sequence[Told]], now: State, seating: Seating, seen: int) -> list[Scene]:
    """The steps from event `seen` on. The last scene is the one in which somebody is to act."""
    shown: deque[Scene] = deque(maxlen=2 * _MOST_STEPS_PLAYED_OUT)
    last = Scene(now, now.current, "past", now.roll, now.sun_die)
    for turn in turns:
        for first, last in _turn_scenes(turn, seating):
            if first >= seen:
                shown.append(last)
    if now.phase in ("keep", "cross"):
        return [*list(shown)[:-1], last]
    player = now.current if now.winner is None else now.winner
    return [*shown, last._replace(player=player, mood="past", aside=(), points=0)]


def _turn_scenes(turn: Sequence[Told], seating: Seating) -> Iterator[tuple[int, Scene]]:
    """Each with its step's first event. A bot's keep has a scene of its own, before its next throw."""
    start = turn[0].step.state
    scene = Scene(start, start.current, "past")
    for step, lines, first in turn:
        move, kinds = step.move, {line.kind for line in lines}
        if move and move.keep:
            scene = scene._replace(keep=move.keep, points=move.turn_points)
        if move and step.dice:
            if move.keep and seating.is_bot(scene.player):
                keeping = [line for line in lines if line.kind in ("kept", "hot_dice")]
                yield first, scene._replace(mood="kept", lines=keeping)
                lines = lines[len(keeping) :]
            aside = () if move.hot_dice else (*scene.aside, move.keep)
            sun_die = step.dice[0] if move.sun_die_left else None
            scene = Scene(step.after, scene.player, "thrown", step.dice, sun_die, (), aside, move.turn_points)
        if "farkled" in kinds or ("eliminated" in kinds and step.dice):
            scene = scene._replace(mood="lost")
        elif not step.dice:
            scene = scene._replace(mood="banked")
        scene = scene._replace(state=step.after, lines=lines)
        yield first, scene
