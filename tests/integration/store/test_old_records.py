"""Records that the releases stored are read with every field, and written back with the same values."""

import json
from unittest.mock import Mock

import pytest

from farkle_arena.engine import legal_moves
from farkle_arena.store.ladders import records as ladder_records
from farkle_arena.store.tournaments import games
from farkle_arena.wire import dump_move, read_state
from tests.support.kept import load, samples, still


@samples("ladder-*.json")
def test_a_ladders_records_are_written_back_with_the_same_values(redis_server, sample):
    redis = redis_server.client
    load(sample, redis)
    for pattern, unpack, pack in [
        ("*:entries", ladder_records.unpack_entry, ladder_records.pack_entry),
        ("*:house", ladder_records.unpack_version, ladder_records.pack_version),
        ("*:versions:*", ladder_records.unpack_version, ladder_records.pack_version),
        ("*:open", ladder_records.unpack_open_match, ladder_records.pack_open_match),
    ]:
        stored = [record for key in redis.keys(f"farkle:ladder:{pattern}") for record in redis.hvals(key)]
        assert stored, pattern
        kept = list(map(json.loads, stored))
        assert still(kept, [json.loads(pack(unpack(record))) for record in stored]) == kept


@samples("table-*.json")
def test_mistakes_stored_with_their_positions_lose_them_and_show_the_same(arena, redis_server, sample):
    redis = redis_server.client
    kept = load(sample, redis)

    def members():
        return [member for key in redis.keys("*:mistakes:*") for member in redis.zrange(key, 0, -1)]

    stored = {member.split()[0].decode(): json.loads(member.split()[1]) for member in members()}
    arena.store.database.check_format()
    assert max(map(len, members())) < 50
    shown = arena.user.get(f"{kept['finished']}/mistakes?limit=100")["items"]
    assert shown
    for mistake in shown:
        old = stored[f"{mistake['match_id'].rpartition('_')[2]}:{mistake['game']}:{mistake['step']}"]
        state = read_state(mistake["state"])
        moves = [dump_move(move) for move in legal_moves(state)]
        assert [player.score for player in state.players] == [score for score, *_ in old["players"]]
        assert (list(state.roll), state.turn_points) == (old["roll"], old["points"])
        assert [mistake["played"], mistake["best"]] == json.loads(
            json.dumps([moves[old["played"]], moves[old["best"]]])
        )


@pytest.mark.parametrize("rules", ["farkle", "five-dice", "zilch"])
def test_a_mistake_is_replayed_once_and_shows_the_same_without_its_better_move(
    arena, redis_server, monkeypatch, rules
):
    path, redis = (
        arena.play(["random", "bold"], games_per_match=2, rules=rules, seed="kept"),
        redis_server.client,
    )
    monkeypatch.setattr(games, "RefereedGame", played := Mock(wraps=games.RefereedGame))
    shown, again = (arena.user.get(f"{path}/mistakes?limit=30") for _ in range(2))
    assert (again, played.call_count) == (shown, 30)
    for key in redis.keys("*:mistakes:*"):  # As format 1 stored them.
        bare = {member.split()[0]: cost for member, cost in redis.zrange(key, 0, -1, withscores=True)}
        redis.delete(key)
        redis.zadd(key, bare)
    assert arena.user.get(f"{path}/mistakes?limit=30") == shown
    assert arena.user.call("GET", "/bots/random").status == 200
