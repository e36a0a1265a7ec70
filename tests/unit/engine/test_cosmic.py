"""Cosmic Wimpout: every throw against a scorer written apart from the engine's, and each ruling."""

from collections import Counter
from itertools import product

import pytest

from farkle_arena.engine import COSMIC, COSMIC_WIMPOUT, STANDARD, ImpossibleThrow, legal_moves, score
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.wire import BadValue, checked_score, read_dice, read_rules
from tests.support.positions import COSMIC_RULES, act, after, dice, kinds, outs, position, refusal, scores

RULES = COSMIC_WIMPOUT.rules
PLAIN_DIE, SUN_DIE = (2, 3, 4, 5, 6, 10), (2, 0, 4, 5, 6, 10)
HANDS = [(count, True) for count in range(1, 6)] + [(count, False) for count in range(1, 5)]


def every_fall(count, with_sun_die):
    """Die by die, the sun die first."""
    return product(SUN_DIE if with_sun_die else PLAIN_DIE, *[PLAIN_DIE] * (count - 1))


def by_the_sheet(fall, with_sun_die):
    """Each keep as (faces, points, flash, sun die left), found by picking up dice one at a time."""
    if len(fall) == 5 and len(set(fall)) == 1:
        return {6: "instant_win", 10: "supernova"}.get(fall[0]) or {(fall, 100 * fall[0], None, True)}
    readings = [(fall, True)]  # What the dice count as, and whether the first may be in a flash.
    if fall[0] == 0:
        pairs = {face for face in fall[1:] if fall.count(face) == 2}
        readings = [((face, *fall[1:]), bool(pairs)) for face in pairs or (5, 10, 0)]
    keeps = set()
    for faces, first_may_flash in readings:
        taken, points, flash = set(), 0, None
        for face in PLAIN_DIE:
            alike = [die for die in range(0 if first_may_flash else 1, len(faces)) if faces[die] == face]
            if len(alike) >= 3:
                taken, points, flash = set(alike[-3:]), 10 * face, face
        for die, face in enumerate(faces):
            if face in (5, 10) and die not in taken:
                taken, points = taken | {die}, points + face
        sun_die_left = len(taken) == len(faces) or (with_sun_die and 0 not in taken)
        if taken:
            keeps.add((tuple(sorted(faces[die] for die in taken)), points, flash, sun_die_left))
    return keeps


def turn(roll="", *players, **rest):
    return position(*(players or (100, 100)), rules=COSMIC_RULES, roll=roll, **rest)


def keeps(text, sun_die=None):
    return [(list(keep.dice), keep.points) for keep in score(RULES, dice(text), sun_die).keeps]


@pytest.mark.parametrize(("count", "with_sun_die"), HANDS)
def test_every_throw(count, with_sun_die):
    for fall in every_fall(count, with_sun_die):
        scored = score(RULES, fall, fall[0] if with_sun_die else None)
        found = {(keep.dice, keep.points, keep.flash, keep.sun_die_left) for keep in scored.keeps}
        assert (scored.special or found) == by_the_sheet(fall, with_sun_die), fall


@pytest.mark.parametrize(("count", "with_sun_die"), HANDS)
def test_the_dice_set_weighs_each_throw_as_it_falls(count, with_sun_die):
    falls = every_fall(count, with_sun_die)
    counted = Counter((tuple(sorted(fall)), fall[0] if with_sun_die else None) for fall in falls)
    assert {
        (throw.dice, throw.sun_die): throw.ways for throw in COSMIC.throws(count, with_sun_die)
    } == counted


def test_standard_dice_are_weighed_too():
    counted = Counter(tuple(sorted(fall)) for fall in product(range(1, 7), repeat=4))
    assert {throw.dice: throw.ways for throw in STANDARD.throws(4)} == counted


def test_the_number_of_wimpouts():
    wimpouts = [
        sum(throw.ways for throw in COSMIC.throws(*hand) if score(RULES, throw.dice, throw.sun_die).farkle)
        for hand in HANDS
    ]
    assert wimpouts == [3, 12, 45, 153, 450, 4, 16, 60, 204]


class TestScoring:
    @pytest.mark.parametrize(
        ("throw", "points"),
        [("44445", 45), ("10 10 10 10", 110), ("22222", 200), ("55555", 500), ("333", 30)],
    )
    def test_what_a_throw_is_worth(self, throw, points):
        assert [worth for _, worth in keeps(throw)] == [points]

    def test_the_sun_is_a_5_or_a_10_or_left(self):
        assert keeps("025") == [([5, 10], 15), ([5, 5], 10), ([5], 5)]

    def test_the_sun_cannot_be_left_if_nothing_else_scores(self):
        assert keeps("023") == [([10], 10), ([5], 5)]

    def test_the_sun_and_a_pair_cannot_be_refused(self):
        assert keeps("02234") == [([2, 2, 2], 20)]

    def test_with_two_pairs_the_player_picks_one(self):
        assert keeps("02266") == [([6, 6, 6], 60), ([2, 2, 2], 20)]

    def test_every_die_that_scores_is_kept(self):
        assert refusal(turn("5 10 2"), "roll", "5", "22") == "illegal_keep"

    def test_three_alike_are_not_a_pair(self):
        assert keeps("04442") == [([4, 4, 4, 10], 50), ([4, 4, 4, 5], 45), ([4, 4, 4], 40)]

    def test_the_sun_makes_no_freight_train(self):
        assert keeps("05555") == [([5, 5, 5, 5, 10], 65), ([5, 5, 5, 5, 5], 60), ([5, 5, 5, 5], 55)]

    def test_the_sun_die_is_the_one_left_over_from_four_alike(self):
        assert [move.sun_die_left for move in legal_moves(turn("44445", sun_die=4))] == [True]

    def test_a_freight_train_is_no_flash(self):
        assert [(move.type, move.flash) for move in legal_moves(turn("44444", sun_die=4))] == [("roll", None)]

    def test_five_6s_win_off_the_board_and_in_last_licks(self):
        state, events = act(turn("", 0, 500), "roll", throw="66666", sun_die=6)
        assert (kinds(events), state.winner, scores(state)) == (["rolled", "won"], 0, [0, 500])

    def test_a_supernova_puts_the_player_out_with_their_score(self):
        state, events = act(turn("5", 100, 0, 0, points=40), "roll", "5", "10" * 5, sun_die=10)
        assert events[-1] == {"type": "eliminated", "player": 0, "reason": "supernova"}
        assert (outs(state), scores(state), state.current) == ([0], [100, 0, 0], 1)

    def test_the_one_player_not_out_wins_whatever_the_scores(self):
        assert after(turn("", 400, 0), "roll", throw="10" * 5, sun_die=10).winner == 1


class TestThrowingOn:
    FLASH = "44423"

    @pytest.mark.parametrize(("roll", "keep"), [("4442", "444"), ("5 10", "5 10")])
    def test_a_flash_or_the_last_die_cannot_be_banked(self, roll, keep):
        assert refusal(turn(roll), "bank", keep) == "must_roll"

    def test_the_opening_is_35(self):
        assert refusal(turn("52", 0, 0, points=25), "bank", "5") == "below_opening"

    def test_the_keep_decides_and_not_the_throw(self):
        assert [move.keep for move in legal_moves(turn("05")) if move.type == "bank"] == [(5,)]

    def test_a_throw_that_shows_the_flash_is_void(self):
        state, events = act(turn(self.FLASH, sun_die=4), "roll", "444", "42")
        assert events[-1] == {"type": "voided", "player": 0, "flash": 4}
        assert (state.phase, state.roll, state.flash, state.turn_points) == ("keep", (4, 2), 4, 40)

    def test_all_dice_of_a_void_throw_are_thrown_again_as_often_as_it_takes(self):
        state = after(after(turn(self.FLASH, sun_die=4), "roll", "444", "45"), "roll", throw="4 10")
        assert [(move.type, move.keep, move.throws, move.flash) for move in legal_moves(state)] == [
            ("roll", (), 2, 4)
        ]

    def test_nothing_of_a_void_throw_is_kept_or_banked(self):
        state = turn("45", flash=4, points=40)
        assert (refusal(state, "roll", "5", "2"), refusal(state, "bank", "5")) == (
            "illegal_keep",
            "must_roll",
        )

    def test_any_other_throw_counts_as_usual(self):
        state = turn("45", flash=4, points=40)
        assert kinds(act(state, "roll", throw="23")[1]) == ["rolled", "farkled"]
        assert scores(after(after(state, "roll", throw="25"), "bank", "5")) == [145, 100]

    @pytest.mark.parametrize("face", ["6", "10"])
    def test_five_6s_or_10s_can_be_void(self, face):
        state = after(turn(face * 3), "roll", face * 3, face * 5, sun_die=int(face))
        assert state.flash == int(face)

    def test_the_sun_never_voids_and_may_count_as_the_face_of_the_flash(self):
        state = after(turn("55523", sun_die=2), "roll", "555", "02")
        assert (5,) in [move.keep for move in legal_moves(state) if move.type == "bank"]

    def test_only_the_latest_flash_has_to_be_cleared(self):
        state = after(turn("444"), "roll", "444", "22236", sun_die=2)
        assert after(state, "roll", "222", "45").flash is None

    def test_a_typed_flash_that_the_roll_does_not_show_is_cleared(self):
        assert turn("25", flash=4).flash is None


class TestTheSunDie:
    @pytest.mark.parametrize(
        "typed", [[0, 10, 5], ["Sun", "10", 5], "sun 10 5", "sun-10-5", "0105", "SUN,10,5"]
    )
    def test_faces_as_they_are_typed(self, typed):
        assert read_dice(typed, "dice", cubes=COSMIC) == (0, 10, 5)

    @pytest.mark.parametrize(
        ("throw", "sun_die", "cause"),
        [
            ("12345", 2, "not 1"),
            ("00245", None, "2 suns"),
            ("33333", None, "five 3s"),
            ("23456", None, "is required"),
            ("23456", 3, "sun die's faces"),
            ("23456", 10, "not among the dice"),
            ("02456", 2, "only the sun die has"),
        ],
    )
    def test_a_throw_that_cannot_be(self, throw, sun_die, cause):
        with pytest.raises(ImpossibleThrow, match=cause):
            act(turn(), "roll", throw=throw, sun_die=sun_die)

    @pytest.mark.parametrize(("throw", "sun_die"), [("0234", None), ("2345", 2)])
    def test_it_cannot_show_once_it_is_set_aside(self, throw, sun_die):
        with pytest.raises(ImpossibleThrow, match=r"set aside|not thrown"):
            act(turn("52346", sun_die=5), "roll", "5", throw, sun_die=sun_die)

    @pytest.mark.parametrize(
        "typed",
        [
            {"roll": "005"},
            {"roll": "23456"},
            {"roll": "35", "sun_die": 3},
            {"sun_die": 2},
            {"roll": "452", "flash": 4},
            {"roll": "6" * 5, "sun_die": 6},
        ],
    )
    def test_a_state_that_cannot_be(self, typed):
        with pytest.raises(BadValue) as caught:
            turn(**typed)
        assert caught.value.code == "invalid_state"

    def test_a_score_without_it_does_not_say_whether_it_is_left(self):
        left = [checked_score(RULES, (2, 5), face)["options"][0]["sun_die_left"] for face in (None, 2, 5)]
        assert left == [None, True, False]

    def test_seeded_dice_draw_as_ever_with_the_sun_die_first(self):
        seeded = GameDice("cosmic", 0, 0)
        for number in range(60):
            first, *rest = (10 if draw == 1 else draw for draw in seeded.throw(number, 5))
            assert seeded.throw(number, 5, COSMIC) == (first, *rest)
            assert seeded.throw(number, 5, COSMIC, True) == (0 if first == 3 else first, *rest)


def test_a_seeded_game_is_played_again_from_its_choices():
    game = RefereedGame(RULES, GameDice("cosmic", 0, 0))
    while game.outcome is None:
        game.choose(game.moves[0])
    assert RefereedGame(RULES, game.dice, bytes(game.choices)).steps[-1].after == game.state
    assert any(0 in step.dice for step in game.steps)


def test_the_target_opening_and_ending_may_change():
    assert read_rules(COSMIC_RULES | {"target": 300, "opening": 0, "ending": "equal_turns"}).target == 300


@pytest.mark.parametrize(
    "change", [{"dice": 6}, {"piggyback": True}, {"finish": "exact"}, {"scoring": {"straight": 5}}]
)
def test_any_other_mix_is_refused(change):
    with pytest.raises(BadValue, match=f"differ in {next(iter(change))}") as caught:
        read_rules(COSMIC_RULES | change)
    assert caught.value.code == "unplayable_rules"
