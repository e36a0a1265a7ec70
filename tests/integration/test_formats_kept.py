"""What users stored opens whole. Each file in tests/kept was written by the version in its name."""

import json

import pytest

from tests.support.bots import first_action
from tests.support.commands import report
from tests.support.specs import ROOT

KEPT = ROOT / "tests" / "kept"


def samples(pattern):
    return pytest.mark.parametrize("sample", sorted(KEPT.glob(pattern)), ids=lambda path: path.name)


def still(kept, now):
    """`now` without the fields that have been added since `kept` was written."""
    if isinstance(kept, dict):
        return {key: still(value, now[key]) for key, value in kept.items()}
    if isinstance(kept, list):
        return [still(*pair) for pair in zip(kept, now, strict=True)]
    return pytest.approx(now, abs=2e-6) if isinstance(now, float) else now


@samples("redis-*.json")
def test_redis_data_reads_the_same_and_a_match_cut_short_plays_on(arena, redis_server, new_bot, sample):
    server = new_bot(first_action, keep_calls=True)
    kept = json.loads(sample.read_text().replace("BOT_URL", server.url))
    for key, (command, *values) in kept["commands"].items():
        redis_server.client.execute_command(command, key, *(value.encode("latin-1") for value in values))
    owner = arena.user.with_token(kept["token"])
    for path, reply in kept["replies"].items():
        assert still(reply, owner.get(path)) == reply
    exported = (KEPT / sample.name.replace("redis", "replays")).with_suffix(".ndjson").read_bytes()
    games = list(map(json.loads, exported.splitlines()))
    assert still(games, owner.games(kept["finished"])) == games
    arena.finish()
    assert [game["scores"] for game in owner.games(kept["running"])] == kept["final_scores"]
    assert min(json.loads(body)["decision"] for _, body in server.calls) > 10


@samples("replays-*.ndjson")
def test_an_export_verifies(sample):
    code, verified = report("verify", sample)
    assert (code, verified["games"]) == (0, len(sample.read_bytes().splitlines()))


@samples("state-*.json")
def test_a_state_plays_on(stateless, sample):
    state = json.loads(sample.read_text())
    after = stateless.ok("POST", "/v1/games/advance", {"state": state, "action": {"type": "pass"}})["state"]
    for field in ("rules", "players", "offer"):
        assert still(state[field], after[field]) == state[field]
