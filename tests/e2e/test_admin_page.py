"""The admin's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import LONG_MARKUP, PHONE
from tests.support.forms import REFUSED, confirm, field, keeping_token, press


@pytest.fixture
def admin_page(arena, site, visit):
    return lambda **options: visit(
        "/admin", storage_state=keeping_token(site.url, arena.user.admin), **options
    )


def rename(row, name):
    field(row, "name").fill(name)
    press(row, "Rename")


def find(page, sought):
    field(page, "find").fill(sought)
    with page.expect_navigation():
        press(page, "Find")


def test_the_admin_signs_in_and_then_cancels_renames_and_deletes(arena, visit):
    owner = arena.user.new_owner()
    path = owner.create(["bold", "cautious"], name=LONG_MARKUP)
    ladder = owner.ok("POST", "/v1/ladders", {"name": "Spam", "rules": "farkle"})["id"]
    page = visit("/admin", viewport=PHONE)
    field(page, "token").fill(arena.user.admin.token)
    press(page, "Use this token")
    expect(page.locator("#stopped")).to_contain_text("No worker or scheduler is running")
    work = page.locator("#work li")
    expect(work).to_contain_text(LONG_MARKUP)
    expect(work).to_contain_text("0 playing, 1 waiting")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    press(work, "Cancel")
    confirm(page)
    expect(page.locator("#work")).to_contain_text("No tournament is running")
    rename(page.locator("#tournaments li"), "Removed")
    expect(page.locator("#tournaments")).to_contain_text("Removed")
    assert (owner.get(path)["name"], owner.get(path)["status"]) == ("Removed", "cancelled")
    rename(page.locator("#ladders li"), "Tidied")
    expect(page.locator("#ladders")).to_contain_text("Tidied")
    press(page.locator("#ladders li"), "Close")
    confirm(page)
    expect(page.locator("#ladders .status")).to_have_text("Closed")
    assert owner.get(f"/v1/ladders/{ladder}")["name"] == "Tidied"

    press(page.locator("#owners"), "Delete")
    expect(page.locator("#question")).to_contain_text("0 bots, 1 tournament and 1 ladder")
    confirm(page)
    expect(page.locator("#owners li")).to_have_count(1)
    expect(page.locator("#tournaments, #ladders")).to_have_count(0)
    assert owner.call("GET", "/v1/owners/me").status == 401


def test_a_bot_is_found_by_name_and_once_deleted_by_its_link(arena, admin_page, new_bot, visit):
    arena.user.new_owner().register("spam & eggs", new_bot().url)
    path = arena.play(["spam & eggs", "bold"])
    page = admin_page(expected=REFUSED)
    find(page, " Spam & Eggs")
    rename(page.locator("#bots li"), "bold")
    expect(page.locator("#bots .error")).to_be_visible()
    press(page.locator("#bots li"), "Delete")
    confirm(page)
    expect(page.locator("#nothing")).to_be_visible()

    public = visit(path)
    find(page, public.get_by_role("link", name="spam & eggs").first.evaluate("link => link.href"))
    rename(page.locator("#bots li"), "Removed")
    expect(page.locator("#toast")).to_have_text("It is renamed.")
    assert set(arena.user.standings(path)) == {"Removed", "bold"}
