"""Leaks as they are reported: one by one for programs, and gathered into findings for people."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Annotated, Generic, NamedTuple, TypedDict, TypeVar

from farkle_arena.words import counted

from .leaks import KIND_OF_FLAW, WHOLE_GAME, Example, Flaw, LeakKind, Leaks, Spot, Stage, Total

Shown = TypeVar("Shown")

FINDINGS_SHOWN = 3
_MOSTLY = 0.75  # The share of a finding's cost that its words must cover.
_STAGE_WORDS: dict[Stage, str] = {
    "opening": "early in the game",
    "middle": "in the middle of the game",
    "endgame": "in the endgame",
}


class _Wording(NamedTuple):
    habit: str
    when: str  # Empty where the number of dice says nothing.
    change: str


_COULD_THROW = "when {dice} could be thrown"
_WORDINGS: dict[Flaw, _Wording] = {
    "banked_early": _Wording(
        "Banks too early",
        _COULD_THROW,
        # The dice are those of the best keep, which a bot that weighs only its largest never sees.
        "throw on for longer, even if that takes a smaller keep; "
        "it banks {points} on average, where it could throw {dice}",
    ),
    "closed_too_soon": _Wording(
        "Banks the target with too small a lead",
        "",
        "throw on for a larger lead, since rivals get another turn",
    ),
    "threw_too_long": _Wording(
        "Throws on too long",
        "with {dice}",
        "bank sooner, with the keep that scores most; it risks {points} on average, on {dice}",
    ),
    "kept_too_many": _Wording(
        "Keeps too many dice", _COULD_THROW, "leave low-scoring dice in play, to throw more of them"
    ),
    "kept_too_few": _Wording(
        "Keeps too few dice", "when the better keep leaves {dice}", "take more of the dice that score"
    ),
    "wrong_keep": _Wording(
        "Keeps the wrong dice", "with {dice} left", "of keeps with as many dice, compare the points"
    ),
    "banked_too_many": _Wording(
        "Banks too many dice",
        "",
        "bank fewer where that puts off the game's end, lands on a better score or leaves a poorer offer",
    ),
    "took_offer": _Wording(
        "Takes poor offers",
        "with {dice}",
        "start afresh more often; it takes {points} on average, with {dice}",
    ),
    "declined_offer": _Wording(
        "Turns down good offers",
        "with {dice}",
        "piggyback more often; it turns down {points} on average, with {dice}",
    ),
    "gave_no_cross": _Wording("Passes when it could give a cross", "", "cross the most dangerous rival"),
    "wrong_cross": _Wording("Gives the wrong cross", "", "weigh each rival's score and crosses"),
    "fault": _Wording("Loses turns to faults", "", "answer every call in time, with a legal action"),
    "forfeit": _Wording(
        "Forfeits games and loses turns through faults",
        "",
        "answer every call in time, with a legal action; a third fault forfeits the game",
    ),
}


class _Figures(TypedDict, Generic[Shown]):
    kind: LeakKind
    count: Annotated[int, "Decisions, and for `fault` forfeits too."]
    # It is None only for lone positions, which are no games. The API has none of those.
    cost_per_game: Annotated[float | None, "The win probability given away."]
    share: Annotated[float, "Of all that the bot gave away."]
    words: Annotated[str, "The habit, and what to change."]
    example: Shown


class Leak(_Figures[Shown]):
    """The costly decisions of one kind, at one stage, with one number of dice."""

    stage: Annotated[
        Stage, "By the leading score: under a quarter of the target, under three quarters, or more."
    ]
    dice_left: Annotated[
        int, "What the better move leaves to throw; for a throw or an offer too many, what was thrown."
    ]


class Finding(_Figures[Shown]):
    """One flaw, at every stage and with any dice. Its example is from where it costs most."""

    habit: Annotated[str, "The first half of `words`."]
    change: Annotated[str, "The second."]


_Group = dict[Spot, Total[Example]]


def cost_per_game(cost: int, games: int) -> float | None:
    return round(cost / WHOLE_GAME / games, 9) if games else None


def leak_items(leaks: Leaks[Example], show: Callable[[Example], Shown]) -> list[Leak[Shown]]:
    """Dearest first."""
    items: list[Leak[Shown]] = []
    for group in _groups(leaks, lambda spot: (KIND_OF_FLAW[spot.flaw], spot.stage, spot.dice_left)):
        (flaw, stage, dice), total = next(iter(group.items()))
        wording = _WORDINGS[flaw]
        where = _joined(wording.when.format(dice=_dice(dice, dice)), _STAGE_WORDS[stage])
        words = f"{wording.habit} {where}: {_change(flaw, dice, [total])}."
        figures = _figures(leaks, group, words, show(total.example))
        items.append({**figures, "stage": stage, "dice_left": dice})
    return items


def findings(leaks: Leaks[Example], show: Callable[[Example], Shown]) -> list[Finding[Shown]]:
    """Dearest first. Once a game is forfeited, faults and forfeits are one finding, and that one leads."""
    forfeited = any(spot.flaw == "forfeit" for spot in leaks.totals)

    def flaw_of(spot: Spot) -> Flaw:
        return "forfeit" if forfeited and spot.flaw == "fault" else spot.flaw

    found: list[Finding[Shown]] = []
    for group in _groups(leaks, flaw_of):
        by_dice: Counter[int] = Counter()
        by_stage: Counter[Stage] = Counter()
        for spot, total in group.items():
            by_dice[spot.dice_left] += total.cost
            by_stage[spot.stage] += total.cost
        flaw, dice = flaw_of(spot), by_dice.most_common(1)[0][0]
        dearest = [total for spot, total in group.items() if spot.dice_left == dice]
        habit, change = _habit(flaw, by_dice, by_stage), _change(flaw, dice, dearest)
        figures = _figures(leaks, group, f"{habit}: {change}.", show(dearest[0].example))
        found.append({**figures, "habit": habit, "change": f"{change[0].upper()}{change[1:]}."})
    return sorted(found, key=lambda finding: not (forfeited and finding["kind"] == "fault"))


def _figures(leaks: Leaks[Example], group: _Group[Example], words: str, example: Shown) -> _Figures[Shown]:
    cost = sum(total.cost for total in group.values())
    return {
        "kind": KIND_OF_FLAW[next(iter(group)).flaw],
        "count": sum(total.count for total in group.values()),
        "cost_per_game": cost_per_game(cost, leaks.games),
        "share": round(cost / leaks.cost, 9),
        "words": words,
        "example": example,
    }


def _groups(leaks: Leaks[Example], key: Callable[[Spot], Hashable]) -> list[_Group[Example]]:
    """The dearest group first, and in each its dearest spot."""
    groups: dict[Hashable, _Group[Example]] = {}
    for spot in sorted(leaks.totals, key=lambda spot: (-leaks.totals[spot].cost, spot)):
        groups.setdefault(key(spot), {})[spot] = leaks.totals[spot]
    return sorted(groups.values(), key=lambda group: -sum(total.cost for total in group.values()))


def _habit(flaw: Flaw, by_dice: Counter[int], by_stage: Counter[Stage]) -> str:
    """Names the fewest dice counts that hold most of the cost, and the stage if one does.

    Faults get no stage: a late one costs more, so the stage would not say where the bot fails.
    """
    wording, enough = _WORDINGS[flaw], _MOSTLY * by_dice.total()
    where, always = [], True
    if wording.when:
        spans = {
            (low, high): sum(by_dice[dice] for dice in range(low, high + 1))
            for low in by_dice
            for high in by_dice
        }
        low, high = min(
            (span for span, cost in spans.items() if cost >= enough),
            key=lambda span: (span[1] - span[0], -spans[span]),
        )
        where.append(wording.when.format(dice=_dice(low, high)))
        always = spans[low, high] == by_dice.total()
    stage, its_cost = by_stage.most_common(1)[0]
    if its_cost >= enough and KIND_OF_FLAW[flaw] != "fault":
        where.append(_STAGE_WORDS[stage])
        always &= len(by_stage) == 1
    return f"{wording.habit}{'' if always else ', mostly'} {_joined(*where)}".rstrip()


def _joined(*circumstances: str) -> str:
    return ", ".join(filter(None, circumstances))


def _change(flaw: Flaw, dice: int, totals: list[Total[Example]]) -> str:
    points = sum(total.points for total in totals) / sum(total.count for total in totals)
    return _WORDINGS[flaw].change.format(
        points=f"{round(points, -1 if points >= 100 else 0):,.0f}", dice=_dice(dice, dice)
    )


def _dice(low: int, high: int) -> str:
    if low == high:
        return counted(low, "die", "dice")
    return f"{low} {'or' if high == low + 1 else 'to'} {high} dice"


def cost_words(finding: Finding[Shown]) -> str:
    """Such as `5.1% of a win each game, 75% of the cost of all its mistakes`."""
    share = f"{finding['share']:.0%}" if finding["share"] >= 0.005 else "under 1%"
    if (cost := finding["cost_per_game"]) is None:
        return f"{share} of the cost of all its mistakes"
    of_a_win = f"{cost:.{1 if cost >= 0.01 else 2}%}" if cost >= 0.00005 else "under 0.01%"
    return f"{of_a_win} of a win each game, {share} of the cost of all its mistakes"
