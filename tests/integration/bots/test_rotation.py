"""Replacing a bot's secret while it plays, as the Standard Webhooks verifier sees it."""

import time

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.integration.bots.test_away_bots import OPTIONS, TWO, games


class Verifier:
    """Answers 401, as a careful bot does, to a call that its secret did not sign."""

    def __init__(self, secret):
        self.secret, self.verified = secret, []

    def __call__(self, handler, body):
        try:
            Webhook(self.secret).verify(body, dict(handler.headers))
        except WebhookVerificationError:
            return handler.reply(b"", 401)
        self.verified.append((self.secret, len(handler.headers["webhook-signature"].split())))
        return False


@pytest.fixture
def server(arena, new_bot):
    server = new_bot()
    server.misbehave = Verifier(arena.user.admin.register("mine", server.url)["signing_secret"])
    return server


def test_a_rotation_and_a_later_restart_cost_nothing(arena, server):
    verifier, undisturbed = server.misbehave, games(arena, arena.play(TWO, **OPTIONS))
    old, server.delay, server.count = verifier.secret, 0.15, 0
    path = arena.user.admin.create(TWO, **OPTIONS)
    arena.run_until(lambda: server.count, 10)
    new = arena.user.admin.ok("POST", "/v1/bots/mine/secret", {"keep_old_seconds": 86_400})["signing_secret"]
    arena.run_until(lambda: (old, 2) in verifier.verified, 10)
    server.stop()
    verifier.secret, server.delay = new, 0
    server.start()
    arena.finish()
    assert games(arena, path) == undisturbed
    assert verifier.verified[-1] == (new, 2)


@pytest.mark.parametrize(("body", "kept_for"), [(None, 0), ({}, 0), ({"keep_old_seconds": 60}, 60)])
def test_the_old_secret_signs_only_for_as_long_as_was_asked(arena, server, body, kept_for):
    new = arena.user.admin.ok("POST", "/v1/bots/mine/secret", body)["signing_secret"]
    bot = arena.store.bots.get("mine")
    assert bot.secrets_at(time.time()) == ((new, server.misbehave.secret) if kept_for else (new,))
    assert bot.secrets_at(time.time() + kept_for) == (new,)


def test_an_old_secret_is_kept_for_a_week_at_most(arena, server):
    reply = arena.user.admin.call("POST", "/v1/bots/mine/secret", {"keep_old_seconds": 7 * 86_400 + 1})
    assert list(reply.json["errors"]) == ["keep_old_seconds"]
