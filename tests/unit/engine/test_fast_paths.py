"""Each cache and short cut gives what the plain code gives."""

import tracemalloc
from types import SimpleNamespace

import orjson
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from farkle_arena.bots.faults import Failure
from farkle_arena.bots.replies import Reply, judge
from farkle_arena.engine import PRESETS, STANDARD, IllegalMove, distinct_throws, find_move, legal_moves, score
from farkle_arena.solver.slices import finish
from farkle_arena.solver.throws import _making_throws, throws_for
from farkle_arena.wire import (
    BadValue,
    dump_move,
    dump_rules,
    dump_score,
    moves_fragment,
    read_action,
    read_rules,
    rules_fragment,
    score_json,
)
from farkle_arena.wire.values import dump_json
from tests.support.positions import STANDARD_PRESETS, position

STATE = position(600, 0, roll="115234")
faces = st.sampled_from([1, 1, 5, 2, 7, 0, 10, 1.0, "1", True, 1.5, None, [1]])
replies = st.one_of(
    faces,
    st.fixed_dictionaries(
        {},
        optional={
            "type": st.sampled_from(["roll", "BANK", "pass", "x" * 200, None, 1]),
            "keep": st.lists(faces, max_size=3) | faces,
            "target": faces,
            "note": faces,
        },
    ),
)


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except (BadValue, IllegalMove) as error:
        return str(error).rstrip(".")


@given(st.sampled_from(STANDARD_PRESETS), st.lists(st.integers(1, 6), min_size=1, max_size=5))
def test_serialised_scores_and_rules(preset, dice):
    rules = PRESETS[preset].rules
    assert score_json(rules, tuple(dice)) == orjson.dumps(dump_score(score(rules, tuple(dice))))
    assert orjson.loads(orjson.dumps(rules_fragment(rules))) == dump_rules(rules)


@pytest.mark.parametrize("typed", ["farkle", "zilch", {"scoring": {"single": {"2": 20}}}, {"toxic": ["11"]}])
def test_a_throw_with_a_safe_face_has_a_keep(typed):
    rules, throws = read_rules(typed), [throw for count in range(1, 7) for throw in distinct_throws(count)]
    assert all(score(rules, throw).keeps for throw in throws if rules.safe_faces.intersection(throw))


def test_serialised_legal_actions():
    moves = legal_moves(STATE)
    assert orjson.dumps(moves_fragment(moves)) == orjson.dumps([dump_move(move) for move in moves])


def test_dumped_json_takes_little_more_than_its_length():
    tracemalloc.start()
    kept = [dump_json(list(range(300))) for _ in range(100)]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 * sum(map(len, kept))


@pytest.mark.parametrize(
    "typed", ["farkle", "cosmic-wimpout", {"target": 1000, "scoring": {"single": {"1": 101}}}]
)
def test_the_throws_of_a_player_who_wants_points(typed):
    def facts(throws):
        return throws.unit, throws.unrounded, throws.max_rows, [part.tolist() for part in throws.tree]

    rules = read_rules(typed)
    assert facts(throws_for(rules, False)) == facts(finish(_making_throws(rules, False)))


@given(st.lists(replies, min_size=1))
@example([{"type": "roll", "keep": [1]}, {"type": "roll", "keep": [True]}])
def test_remembered_replies(batch):
    game = SimpleNamespace(state=STATE, moves=legal_moves(STATE))

    def judged(reply, games, batched):
        verdicts = judge(Reply(200, orjson.dumps(reply)), [game] * games, batched)
        return [one.quote.rstrip(".") if isinstance(one, Failure) else one for one in verdicts]

    plainly = [
        outcome(lambda reply=reply: find_move(STATE, read_action(reply, "reply", STANDARD)))
        for reply in batch
    ]
    assert judged(batch, len(batch), True) == [judged(reply, 1, False)[0] for reply in batch] == plainly
