"""Deleting a tournament, or forgetting a ladder's match, leaves none of its keys in Redis."""

from farkle_arena.store.core.keys import TournamentKeys


def test_a_deleted_tournament_leaves_no_key(arena, redis_server):
    path, redis = arena.play(["random", "bold", "cautious"], games_per_match=2), redis_server.client
    tournament_id = path.rpartition("/")[2]
    stored = {key.decode() for key in redis.keys(f"*{tournament_id}*")}
    assert len(stored) > 10
    assert stored <= set(TournamentKeys(tournament_id).all(matches=3, entrants=3))
    arena.user.admin.ok("DELETE", path)
    assert redis.keys(f"*{tournament_id}*") == []
