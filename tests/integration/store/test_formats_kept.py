"""What users stored opens whole. Each file in tests/kept was written by the version in its name."""

import json

import pytest
from standardwebhooks import Webhook

from farkle_arena.store.bots import faults
from farkle_arena.store.bots import registry as bots
from farkle_arena.store.tournaments import records
from tests.support.bots import first_action
from tests.support.commands import report
from tests.support.kept import KEPT, load, samples, still
from tests.support.polling import Poller


def clumsy(request):
    """The bot that played in the `killed` samples."""
    return {"type": "pass"} if request["decision"] == 7 else first_action(request)


@pytest.fixture
def killed(arena, redis_server, new_bot, sample):
    """An arena on every key, RQ's too, that a release left when its processes were killed in mid-match."""
    server = new_bot(clumsy, keep_calls=True)
    kept = load(sample, redis_server.client, server.url)
    arena.store.database.check_format()
    return arena, arena.user.with_token(kept["tokens"]["Zoë"]), kept, server


@samples("killed-*.json")
def test_a_killed_arena_gives_the_replies_that_it_gave_before(killed):
    _, owner, kept, _ = killed
    for path, reply in kept["replies"].items():
        for tournament in reply["items"] if path == "/v1/tournaments" else ():
            del tournament["progress"]["eta_seconds"]  # It follows the clock.
            if tournament["status"] == "running":
                del tournament["reason"]  # It now says that no worker is running.
        now = owner.get(path)
        for old, new in zip(reply["items"], now["items"], strict=True) if path == "/v1/bots" else ():
            if old["house"]:  # Its description is not stored, and may gain a sentence.
                new["description"] = new["description"][: len(old["description"])]
        assert still(reply, now) == reply, path


@samples("killed-*.json")
def test_a_killed_arena_plays_the_games_that_it_would_have_played(killed):
    arena, owner, kept, server = killed
    arena.finish()
    for name, undisturbed in kept["undisturbed"].items():
        path = kept["paths"][name]
        games = [game | {"steps": len(game["steps"])} for game in owner.games(path)]
        assert still(undisturbed["games"], games) == undisturbed["games"]
        assert still(undisturbed["standings"], owner.results(path)) == undisturbed["standings"]
    requests = [Webhook(kept["signing_secret"]).verify(body, headers) for headers, body in server.calls]
    assert requests[0]["decision"] > 10  # From the checkpoint.


@samples("killed-*.json")
def test_a_killed_arena_keeps_its_tokens_entry_codes_and_idempotency_keys(killed):
    arena, owner, kept, _ = killed
    first = kept["idempotent"]
    again = owner.ok("POST", "/v1/tournaments", first["request"], Idempotency_Key=first["key"])
    assert f"/v1/tournaments/{again['id']}" == kept["paths"]["finished"]
    entries = kept["paths"]["scheduled"] + "/entries"
    assert owner.call("POST", entries, {"bot": "Zoë", "entry_code": "another"}).status == 403
    entered = owner.ok("POST", entries, {"bot": "Zoë", "entry_code": kept["entry_code"]})
    assert [bot["name"] for bot in entered["entrants"]] == ["team/1", "Zoë"]
    other = arena.user.with_token(kept["tokens"]["team/1"])
    assert other.get(f"/v1/bots/{entered['bots'][0]}")["url"] is not None


@samples("killed-*.json")
def test_each_record_is_written_back_with_all_that_it_held(redis_server, sample):
    redis = redis_server.client
    load(sample, redis)
    codecs = {
        "farkle:bots": (redis.hvals, bots.unpack_bot, bots.pack_bot),
        "farkle:bot:*:faults": (lambda key: redis.lrange(key, 0, -1), faults.unpack_fault, faults.pack_fault),
        "farkle:*:matches": (redis.hvals, records.unpack_match, records.pack_match),
        "farkle:*:checkpoints": (redis.hvals, records.unpack_checkpoint, records.pack_checkpoint),
        "farkle:tournament:tournament_" + "?" * 16: (
            lambda key: [redis.hget(key, "record")],
            lambda record: records.unpack_tournament({b"record": record}),
            records.pack_tournament,
        ),
    }
    for pattern, (read, unpack, pack) in codecs.items():
        stored = [record for key in redis.keys(pattern) for record in read(key)]
        assert stored, pattern
        for record in stored:
            assert still(json.loads(record), json.loads(pack(unpack(record)))) == json.loads(record)


@samples("redis-*.json")
def test_redis_data_reads_the_same_and_a_match_cut_short_plays_on(arena, redis_server, new_bot, sample):
    server = new_bot(first_action, keep_calls=True)
    kept = load(sample, redis_server.client, server.url)
    arena.store.database.check_format()
    owner = arena.user.with_token(kept["token"])
    for path, reply in kept["replies"].items():
        assert still(reply, owner.get(path)) == reply
    exported = (KEPT / sample.name.replace("redis", "replays")).with_suffix(".ndjson").read_bytes()
    games = list(map(json.loads, exported.splitlines()))
    assert still(games, owner.games(kept["finished"])) == games
    arena.finish()
    assert [game["scores"] for game in owner.games(kept["running"])] == kept["final_scores"]
    assert min(json.loads(body)["decision"] for _, body in server.calls) > 10


@samples("table-*.json")
def test_a_table_reads_the_same_and_its_stored_games_are_those_that_it_exported(arena, redis_server, sample):
    kept = load(sample, redis_server.client)
    arena.store.database.check_format()
    for path, reply in kept["replies"].items():
        assert still(reply, arena.user.get(path)) == reply
    exported = (KEPT / sample.name.replace("table", "replays")).with_suffix(".ndjson").read_bytes()

    def course(game):  # Without the solver's marks, which at a table are estimates and may improve.
        steps = [[step[fact] for fact in ("player", "dice", "fault", "scores")] for step in game["steps"]]
        return game["bots"], game["winner"], game["forfeited"], steps

    games = map(json.loads, exported.splitlines())
    assert list(map(course, arena.user.games(kept["finished"]))) == list(map(course, games))


@samples("ladder-*.json")
def test_a_ladder_reads_the_same_and_its_held_match_plays_on(arena, redis_server, new_bot, sample):
    kept = load(sample, redis_server.client, new_bot(first_action).url)
    arena.store.database.check_format()
    for path, reply in kept["replies"].items():
        if "comparison" in reply:
            reply["comparison"] = None  # Its version of two games is no baseline now.
        for row in [reply, *reply.get("standings", ()), *reply.get("versions", ())]:
            if row.get("rating_interval") == [0, 3000]:
                row["rating_interval"] = [0, 2000]  # The upgrade holds it to the rating of perfect play.
        assert still(reply, arena.user.get(path)) == reply, path
    arena.user.admin.ok("PATCH", "/v1/bots/Zoë", {"version": "1"})
    arena.run_until(lambda: arena.user.get(kept["held"])["status"] == "finished")
    assert [game["scores"] for game in arena.user.games(kept["held"])] == kept["final_scores"]


@samples("in-flight-*.json")
def test_a_tournament_a_ladder_match_and_a_connected_bots_call_go_on_to_the_same_games(
    arena, redis_server, new_bot, sample
):
    kept = load(sample, redis_server.client, new_bot().url)
    arena.store.database.check_format()
    owner, paths = arena.user.with_token(kept["token"]), kept["paths"]
    assert {owner.get(path)["status"] for path in paths.values()} == {"running"}

    with Poller(owner, kept["calls"]):
        arena.run_until(lambda: all(owner.get(path)["ended_at"] for path in paths.values()), workers=8)

    scores = {name: [game["scores"] for game in owner.games(path)] for name, path in paths.items()}
    assert scores == kept["final_scores"]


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
