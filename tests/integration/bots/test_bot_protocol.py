"""What an honest bot is sent, and how it is treated."""

import json
import ssl
import threading
from collections import Counter
from http.server import HTTPServer

import pytest
import trustme
from standardwebhooks import Webhook, WebhookVerificationError

from examples.bot import Handler
from tests.support.arena import Arena
from tests.support.bots import example
from tests.support.specs import validator


def test_calls_follow_the_spec_and_verify_with_the_official_library(arena, new_bot):
    server = new_bot(keep_calls=True)
    first = arena.user.admin.register("my-name", server.url)["signing_secret"]
    rotated = arena.user.admin.ok("POST", "/v1/bots/my-name/secret")["signing_secret"]
    path = arena.play(
        ["my-name", "bold"], rules="five-dice", games_per_match=2, timeout_ms=5000, seed="hidden"
    )
    requests = [Webhook(rotated).verify(body, headers) for headers, body in server.calls]
    with pytest.raises(WebhookVerificationError):
        Webhook(first).verify(*server.calls[0][::-1])
    assert len({headers["webhook-id"] for headers, _ in server.calls}) == len(requests)
    assert {headers["Accept-Encoding"] for headers, _ in server.calls} == {"identity"}
    for request in requests[:10]:
        validator("Decision", "bot-protocol.json").validate(request)
    assert all(len(one["legal_actions"]) > 1 and one["seat"] == one["state"]["current"] for one in requests)
    assert not any(word in body for _, body in server.calls for word in (b"my-name", b"bold", b"hidden"))
    asked = {
        game["game_id"]: sum(
            not step["forced"] and game["names"][step["player"]] == "my-name" for step in game["steps"]
        )
        for game in arena.user.games(path)
    }
    assert Counter(request["game_id"] for request in requests) == asked


def test_batches_give_the_same_results_in_fewer_calls(arena, new_bot):
    single, batched, results = new_bot(), new_bot(keep_calls=True), []
    arena.user.admin.register("mine", single.url)
    for changes in ({}, {"url": batched.url, "batch_size": 8, "max_concurrency": 1}):
        arena.user.admin.ok("PATCH", "/v1/bots/mine", changes)
        results.append(arena.user.results(arena.play(["mine", "random"], games_per_match=20, seed="same")))
    assert results[0] == results[1]
    batches = [[request["game_id"] for request in json.loads(body)] for _, body in batched.calls]
    assert all(len(set(batch)) == len(batch) <= 8 for batch in batches)
    assert sum(map(len, batches)) == single.count > 4 * batched.count


def test_a_match_keeps_as_many_calls_in_flight_as_the_bot_allows(arena, new_bot):
    server = new_bot(delay=0.01)
    arena.user.admin.register("mine", server.url, max_concurrency=3)
    arena.play(["mine", "bold"], games_per_match=10, rules="greed")
    assert server.most_at_once == 3


def test_a_reply_may_be_spelled_loosely(arena, new_bot):
    def loosely(handler, body):
        action = example(json.loads(body))
        loose = {
            "type": action["type"].upper(),
            "keep": [str(die) for die in action["keep"][::-1]],
            "why": "luck",
        }
        handler.reply(b"\xef\xbb\xbf" + json.dumps(loose, indent=2).encode(), Content_Type="text/html")

    arena.user.admin.register("mine", new_bot(misbehave=loosely).url)
    assert arena.user.standings(arena.play(["mine", "bold"]))["mine"]["faults"] == 0


def test_proxy_variables_are_ignored(arena, new_bot, monkeypatch):
    proxy, server = new_bot(), new_bot()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.delenv("no_proxy", raising=False)
    arena.user.admin.register("mine", server.url)
    arena.play(["mine", "bold"], games_per_match=2)
    assert (proxy.count, server.count > 0) == (0, True)


def test_https_works_and_a_certificate_that_is_untrusted_or_misnamed_does_not(
    redis_server, new_bot, tmp_path
):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    arena = Arena(redis_server.url, ca_bundle=tmp_path / "ca.pem")
    issued = {
        "good": (trusted, "127.0.0.1"),
        "untrusted": (trustme.CA(), "127.0.0.1"),
        "misnamed": (trusted, "a.test"),
    }
    for name, (authority, host) in issued.items():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        arena.user.admin.register(name, new_bot(tls=context).url)
    rows = arena.user.standings(arena.play(["bold", *issued], format="gauntlet", games_per_match=2))
    assert [rows[name]["forfeits"] for name in issued] == [0, 2, 2]
    assert rows["good"]["faults"] == 0
    fault = arena.user.admin.get("/v1/bots/misnamed/faults")["items"][0]
    assert (fault["kind"], "certificate" in fault["detail"]) == ("unreachable", True)


def test_http_server_without_threads_is_not_starved_by_kept_connections(arena):
    with HTTPServer(
        ("127.0.0.1", 0), type("KeepAlive", (Handler,), {"protocol_version": "HTTP/1.1"})
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        arena.user.admin.register("mine", f"http://127.0.0.1:{server.server_port}/")
        path = arena.play(["mine", "bold"], games_per_match=20)
        server.shutdown()
    assert arena.user.standings(path)["mine"]["faults"] == 0
