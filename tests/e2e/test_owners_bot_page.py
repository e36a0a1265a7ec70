"""An owner's page for a bot, in Chromium: what it says stays true as the bot changes."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.forms import confirm, press


@pytest.fixture
def mine(arena, new_bot, visit):
    """A bot's server, its id, and its owner's page."""
    server, owner = new_bot(), arena.user.new_owner()
    bot_id = owner.register("mine", server.url)["id"]
    page, kept = visit(f"/yours/bots/{bot_id}"), json.dumps({"version": 1, "token": owner.token})
    page.evaluate("kept => localStorage.setItem('farkle.token', kept)", kept)
    page.reload()
    return server, bot_id, page


def test_a_pings_answer_goes_when_the_bot_fails_and_both_pages_say_why(arena, visit, mine):
    server, bot_id, page = mine
    public, answer = visit(f"/bots/{bot_id}"), page.get_by_text("It played a legal move")
    with page.expect_request("**/ping"):
        press(page, "Ping")
    arena.run_until(answer.is_visible)
    server.misbehave = lambda handler, body: handler.reply(b"KeyError: 'score'", 500)
    arena.store.presence.request_pings([bot_id])
    arena.run_until(page.get_by_text("KeyError: 'score'").is_visible)
    expect(answer).to_be_hidden()
    expect(page.locator("#practice .notice")).to_contain_text("The status was 500")
    expect(public.locator("#presence .fault")).to_contain_text("The bot answered with an HTTP error.")
    expect(public.locator("#presence .status")).to_have_text("Unavailable")


def test_a_replaced_secret_ends_at_once_unless_its_owner_asks_for_a_day(arena, mine):
    _, bot_id, page = mine
    shown, secrets = page.locator("#settings .outcome code"), [arena.store.bots.get(bot_id).signing_secret]
    for overlap, in_use in (("After a day", 2), (None, 1)):
        if overlap:
            page.get_by_label(overlap).check()
        press(page, "Replace the secret")
        confirm(page)
        expect(shown).to_contain_text("whsec_")
        expect(shown).not_to_have_text(secrets[0])
        secrets.insert(0, shown.inner_text())
        bot = arena.store.bots.get(bot_id)
        assert bot.secrets_at(bot.created_at + 86_000) == tuple(secrets[:in_use])
        assert bool(bot.old_secret) == bool(overlap)
