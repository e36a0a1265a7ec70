"""What the pages say of a throw, and how they mark its dice."""

import pytest

from farkle_arena.engine import SUN, Action, Offer, Player, State, advance
from farkle_arena.http.web.words import marked
from farkle_arena.wire import read_rules
from farkle_arena.words import position_words
from farkle_arena.words.events import narrate
from tests.support.positions import position

PLAYERS = (Player("Ann", 1000, True), Player("Bob", 1000, True))


def told(state, action, dice=()):
    _, events = advance(state, action, dice)
    return [line.text([player.name for player in state.players]) for line in narrate(state, events)]


@pytest.mark.parametrize(
    ("changes", "banked", "dice", "said"),
    [
        ({}, 0, (2, 2, 3, 3, 4, 6), "Farkle!"),
        ({"toxic": [[2, 2, 2, 2]]}, 0, (2, 1, 2, 2, 5, 2), "Farkle! 2 2 2 2 is toxic."),
        (
            {"finish": "exact"},
            9950,
            (1, 2, 3, 3, 4, 6),
            "Farkle! Every keep would pass the target, which must be hit exactly.",
        ),
        ({"instant_win": [[1] * 6]}, 0, (1,) * 6, "That throw wins the game at once for A."),
        (
            {"full_farkle_penalty": 500},
            0,
            (2, 2, 3, 3, 4, 6),
            "A farkle with all the dice costs A nothing, as that score can go no lower.",
        ),
    ],
)
def test_what_a_throw_leads_to_is_explained(changes, banked, dice, said):
    state = State(read_rules(changes), (Player("A", banked, bool(banked)), Player("B")))
    assert told(state, Action("roll"), dice)[-1] == said


def test_hot_dice_come_with_their_keep_and_before_the_throw():
    state = State(read_rules("farkle"), PLAYERS, phase="keep", turn_points=300, roll=(5,))
    assert told(state, Action("roll", (5,)), (4, 3, 2, 2, 6, 6)) == [
        "Kept 5 for 50.",
        "Hot dice: every die scored.",
        "Threw 4 3 2 2 6 6.",
        "Farkle! 350 points are lost.",
    ]


def test_an_offer_is_taken_or_declined():
    state = State(read_rules("five-dice"), PLAYERS, offer=Offer(1200, 1))
    assert told(state, Action("piggyback"), (1,))[0] == "Took the offer of 1,200 with 1 die."
    assert told(state, Action("roll"), (1, 2, 3, 4, 6))[0] == "Declined the offer of 1,200 with 1 die."


@pytest.mark.parametrize(
    ("roll", "keep", "sun_die", "kept", "sun"),
    [
        ((5, 2, 5), (5,), None, [0], []),
        ((3, 2, 5), (5,), 3, [2], [0]),
        ((4, 4, 2, 4, 4), (4, 4, 4), 4, [1, 3, 4], [0]),
        ((3, SUN, 3, 2), (3, 3, 3), SUN, [0, 1, 2], [1]),
        ((SUN, 5, 2), (5,), None, [1], [0]),
    ],
)
def test_kept_dice_and_the_sun_die_are_marked(roll, keep, sun_die, kept, sun):
    dice = marked(roll, keep, sun_die)
    assert [index for index, die in enumerate(dice) if die[1]] == kept
    assert [index for index, die in enumerate(dice) if die[2]] == sun


def test_a_position_is_told_before_its_first_throw_and_in_a_pit():
    assert position_words(position(220, 0, rules="thousand")) == (
        "At 220 against 0, in a pit until 300, about to start a turn."
    )
