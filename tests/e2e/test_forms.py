"""Owners and organisers at work in real Chromium, by the pages alone."""

import json
import time

import pytest
from playwright.sync_api import expect

from tests.support.arena import Arena
from tests.support.browser import LEAST_CONTRAST, LONG_MARKUP, PHONE, Site, visiting
from tests.support.forms import REFUSED, confirm, error_beside, field, keeping_token, kept_token, press
from tests.support.users import ADMIN_TOKEN

HOUSE = ["random", "bold", "cautious", "solver"]


@pytest.fixture
def owner(arena):
    return arena.user.new_owner()


@pytest.fixture
def visit_as(visit, site):
    """Opens a page in a browser that keeps a user's token."""

    def open_page(user, path, **options):
        return visit(path, REFUSED, storage_state=keeping_token(site.url, user), **options)

    return open_page


def tournaments(arena):
    return arena.user.get("/v1/tournaments")["items"]


def test_a_newcomer_creates_a_tournament_once_and_loses_nothing_on_the_way(arena, visit):
    page = visit("/tournaments/new", REFUSED, timezone_id="Asia/Kolkata")
    page.get_by_text("House rules", exact=True).click()
    page.locator("[value=five-dice]").check()
    expect(field(page, "rules.opening")).to_have_attribute("placeholder", "600")
    typed = {
        "name": "Lesson",
        "entry_code": "dice",
        "starts_at": "2999-01-01T10:00",
        "games_per_match": "7",
        "rules.target": "2,000",
        "rules.toxic": "2,2,2,2\n3333",
    }
    for name, text in typed.items():
        field(page, name).fill(text)
    page.reload()
    press(page, "Create")
    press(page, "Get a new token")
    expect(error_beside(page, "games_per_match")).to_contain_text("try 8")
    expect(field(page, "games_per_match")).to_be_focused()
    assert {name: field(page, name).input_value() for name in typed} == typed
    field(page, "games_per_match").fill("8")
    expect(page.locator("#length")).to_contain_text("10 bots, 360 games")
    expect(page.locator("#rules-preview")).to_contain_text("The first to bank 2,000")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/v1/tournaments", lose_the_reply, times=1)
    press(page, "Create")
    expect(page.locator(".error")).to_contain_text("did not answer")
    page.reload()
    page.get_by_role("button", name="Create").dblclick()
    expect(page.locator("#entry-code")).to_contain_text("dice")
    (made,) = tournaments(arena)
    assert (made["rank_by"], made["starts_at"][:16]) == ("skill", "2999-01-01T04:30")
    rules = made["rules"]
    assert (rules["base"], rules["target"], rules["toxic"]) == ("five-dice", 2000, [[2] * 4, [3] * 4])


def test_an_edit_sends_only_what_changed_and_a_copy_has_the_same_rules(arena, owner, visit_as):
    rules = {"base": "zilch", "floor": 0, "crosses": {"limit": 2}, "farkle_streak": None, "toxic": [[2] * 4]}
    rules |= {"target": 1000, "scoring": {"single": {"5": 100}}}
    path = owner.create(["bold"], entry="open", entry_code="a", rules=rules, starts_at="2999-01-01T00:00:30Z")
    page = visit_as(owner, f"{path}/edit")
    field(page, "entry_code").fill("")
    owner.ok("POST", f"{path}/entries", {"bot": "random"})
    before = owner.get(path)
    press(page, "Save")
    page.get_by_role("button", name="Start now").wait_for()
    assert owner.get(path) == before | {"needs_entry_code": False}
    page.goto(f"/tournaments/new?like={before['id']}")
    press(page, "Create")
    page.get_by_role("button", name="Start now").wait_for()
    assert [one["rules"] for one in tournaments(arena)] == [before["rules"]] * 2


def test_an_organiser_starts_disqualifies_plays_a_final_and_deletes(arena, owner, visit_as):
    path = owner.create(HOUSE, entry="open", rules="greed", rank_by="skill", seed="s")
    page = visit_as(owner, path)
    press(page, "Start now")
    page.keyboard.press("Enter")  # On "Go back".
    expect(page.locator("#confirm")).to_be_hidden()
    assert owner.get(path)["status"] == "scheduled"
    press(page, "Start now")
    confirm(page)
    page.get_by_text("Ping or disqualify bots").click()
    press(page, "Disqualify: random")
    confirm(page)
    expect(page.locator("#managed-random")).to_contain_text("Disqualified")
    arena.finish()
    page.evaluate("document.dispatchEvent(new Event('live:refresh'))")
    page.get_by_role("button", name="Play a final").dblclick()
    confirm(page)
    expect(page.locator("h1")).to_contain_text("Test: final")
    assert tournaments(arena)[0]["bots"] == list(owner.standings(path))[:2]
    page.go_back()
    expect(page.locator("#later-rounds")).to_contain_text("Next round: Test: final")
    press(page, "Play again")
    confirm(page)
    expect(page.locator("h1")).to_contain_text("Test, again")
    again = tournaments(arena)[0]
    assert (again["bots"], again["rules"]["base"], again["seed_chosen"]) == (HOUSE[1:], "greed", False)
    press(page, "Cancel it")
    confirm(page)
    expect(page.locator("h1")).to_contain_text("Cancelled")
    press(page, "Delete it")
    confirm(page)
    expect(page.locator("#tournaments li a")).to_have_text(["Test: final", "Test"])


def test_a_final_takes_the_present_top_few_and_warns_of_unreachable_bots(arena, owner, visit_as, new_bot):
    server = new_bot()
    owner.register("mine", server.url)
    path = owner.create([*HOUSE, "max-score", "mine"], rules="greed", games_per_match=2, seed="final")
    arena.finish()
    server.stop()
    owner.ok("PATCH", "/v1/bots/mine", {"url": f"{server.url}/moved"})
    page = visit_as(owner, path)
    question = page.locator("#question")
    field(page, "_top").select_option("3")
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")  # It stops polling.
    owner.ok("DELETE", f"{path}/entries/{next(name for name in owner.standings(path) if name in HOUSE)}")
    top = owner.standings(path)
    press(page, "Play again")
    expect(question).to_contain_text("5 bots? It starts at once. Not known to be reachable: mine.")
    press(page, "Go back")
    press(page, "Play a final")
    expect(question).to_contain_text(f"3 bots: {', '.join(list(top)[:3])}?")
    owner.ok("DELETE", f"{path}/entries/{next(iter(top))}")
    confirm(page)
    top = list(owner.standings(path))[:3]
    expect(question).to_contain_text(f"3 bots: {', '.join(top)}?")
    confirm(page)  # It asked again, since the finalists were no longer those agreed to.
    expect(page.locator("h1")).to_contain_text("Test: final")
    assert [bot["name"] for bot in tournaments(arena)[0]["entrants"]] == top


def test_an_open_question_follows_the_entries_and_goes_with_the_start(owner, visit_as):
    path = owner.create(HOUSE[:2], entry="open")
    page = visit_as(owner, path)
    press(page, "Start now")
    expect(page.locator("#question")).to_contain_text("Start with 2 bots?")
    owner.ok("POST", f"{path}/entries", {"bot": "solver"})
    expect(page.locator("#question")).to_contain_text("Start with 3 bots?")
    owner.ok("POST", f"{path}/start")
    expect(page.locator("#confirm")).to_be_hidden()
    expect(page.locator("#toast")).to_contain_text("can no longer be done")


def test_a_question_stays_open_while_the_page_learns_that_the_tournament_has_started(owner, visit_as):
    path = owner.create(HOUSE, entry="open")
    page = visit_as(owner, path)
    page.get_by_text("Ping, add or remove bots").click()
    press(page, "Delete it")
    owner.ok("POST", f"{path}/start")
    expect(page.locator("#standings")).to_be_attached()
    expect(page.locator("#managed-random")).to_contain_text("Disqualify")
    expect(page.locator("#entry-list")).to_have_attribute("open", "")
    confirm(page)
    page.wait_for_url("**/yours#tournaments")
    assert owner.call("GET", path).status == 404


def test_an_abandoned_edit_is_forgotten_and_tables_can_become_a_swiss(owner, visit_as):
    path = owner.create(HOUSE, entry="open", players_per_game=4)
    page, before = visit_as(owner, f"{path}/edit"), owner.get(path)
    page.locator("[value=knockout]").check()
    field(page, "games_per_match").fill("40")
    page.reload()
    expect(field(page, "games_per_match")).to_have_value("40")
    page.locator(".trail a").click()
    page.get_by_role("link", name="Edit").click()
    field(page, "name").fill("Renamed")
    press(page, "Save")
    page.get_by_role("link", name="Edit").click()
    assert owner.get(path) == before | {"name": "Renamed"}
    page.locator("[value=swiss]").check()
    press(page, "Save")
    expect(page.locator("#headline")).to_contain_text("Swiss")
    assert owner.get(path)["players_per_game"] == 2


def test_a_start_time_that_has_passed_brings_a_question_and_errors_use_labels(arena, owner, visit_as):
    page = visit_as(owner, "/tournaments/new", timezone_id="UTC")
    field(page, "name").fill("Lesson")
    for bot in HOUSE[:2]:
        page.locator(f"[type=checkbox][value={bot}]").check()
    field(page, "starts_at").fill(time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 3600)))
    press(page, "Create")
    expect(page.locator("#question")).to_contain_text("That start time has passed")
    press(page, "Go back")
    assert tournaments(arena) == []
    field(page, "starts_at").fill("")
    page.get_by_text("House rules", exact=True).click()
    field(page, "rules.min_bank").fill("lots")
    expect(page.locator("#rules-preview")).to_contain_text("yet. Smallest bank: must be a whole number")
    field(page, "rules.min_bank").fill("")
    field(page, "rules.finish").select_option("exact")
    field(page, "rules.farkle_streak").select_option("true")
    field(page, "rules.farkle_streak.penalty").fill("7")
    press(page, "Create")
    for place in (error_beside(page, "rules"), page.locator("#rules-preview")):
        expect(place).to_contain_text("so “Penalty for a run” must be one too")
    expect(page.locator("#rules-preview")).to_contain_text("yet. An exact finish")


def test_an_entry_code_outlasts_a_live_update_and_its_error_stands_beside_it(arena, owner, visit_as):
    path = arena.user.admin.create([], entry="open", entry_code="dice")
    owner.register("mine", None, kind="connected")
    page = visit_as(owner, path)
    field(page, "entry_code").fill("dic")
    page.keyboard.press("Enter")
    expect(error_beside(page, "entry_code")).to_contain_text("The entry code is missing or wrong")
    owner.admin.ok("POST", f"{path}/entries", {"bot": "bold"})
    page.evaluate("document.dispatchEvent(new Event('live:refresh'))")
    page.locator("#entrant-bold").wait_for()
    page.keyboard.type("e\n")
    press(page, "Withdraw")
    expect(page.locator("#toast")).to_have_text("mine is withdrawn.")
    assert owner.get(path)["bots"] == ["bold"]


def test_an_owner_looks_after_a_bot(arena, owner, visit_as, new_bot):
    page, url = visit_as(owner, "/yours"), new_bot().url
    form = page.locator("[data-name=register-http]")
    form.get_by_label("Name").fill("bold")
    form.get_by_label("URL").fill(url)
    page.keyboard.press("Enter")
    expect(error_beside(form, "name")).to_contain_text("already called")
    form.get_by_label("Name").fill(LONG_MARKUP)
    page.keyboard.press("Enter")
    expect(form.locator(".outcome code")).to_contain_text("whsec_")
    first = arena.store.bots.get(LONG_MARKUP)
    page.get_by_role("link", name="Ping it").click()
    with page.expect_request("**/ping"):
        press(page, "Ping")
    arena.run_until(lambda: page.get_by_text("It played a legal move").is_visible())
    field(page, "version").fill("2")
    press(page, "Save")
    expect(page.locator("#status")).to_contain_text("Version 2")
    press(page, "Replace the secret")
    confirm(page)
    secret = page.locator("#settings .outcome code")
    expect(secret).to_contain_text("whsec_")
    assert arena.store.bots.get(first.id).secrets_at(first.created_at) == (secret.inner_text(),)
    press(page, "Delete this bot")
    confirm(page)
    expect(page.locator("#bots")).to_contain_text("no bot yet")


def test_a_bot_enters_a_ladder_and_leaves_it(owner, visit_as):
    bot = owner.register("mine", None, kind="connected")
    page, entry = visit_as(owner, f"/yours/bots/{bot['id']}"), "/v1/ladders/farkle/entries/mine"
    press(page, "Enter: the farkle ladder")
    expect(page.locator("#ladder-farkle")).to_contain_text("It is on this ladder.")
    assert owner.call("GET", entry).status == 200
    press(page, "Leave: the farkle ladder")
    confirm(page)
    expect(page.locator("#toast")).to_have_text("It has left the ladder.")
    assert owner.call("GET", entry).status == 404


def test_ping_all_gives_each_entrant_its_own_answer(arena, owner, visit_as, new_bot):
    good, away = owner.register("good", new_bot().url), owner.register("away", None, kind="connected")
    page = visit_as(owner, owner.create([good["id"], away["id"], "bold"], entry="open"))
    page.locator("#entry-list summary").click()
    with page.expect_request("**/ping"):
        press(page, "Ping all")
    arena.run_until(lambda: page.locator(".ping:visible").count() == 2)
    expect(page.locator(f"#managed-{good['id']} .good")).to_be_visible()
    expect(page.locator(f"#managed-{away['id']} .bad")).to_contain_text("connect.py")


def test_a_token_is_read_as_people_paste_it(owner, visit):
    token = owner.token
    file = json.dumps(
        {"arena": "http://x", "name": "a", "token": token, "signing_secret": "whsec_a"}, indent=1
    )
    pasted = [
        f" {token}\n",
        f"“{token}”",
        f"Authorization: Bearer {token}",
        file,
        f"{token[:30]}\n{token[30:]}",
    ]
    admins = [
        f"\ufeff{ADMIN_TOKEN} ",
        f'"bearer {ADMIN_TOKEN}"',
        f"export FARKLE_ADMIN_TOKEN='{ADMIN_TOKEN}'",
    ]
    read = visit("/yours").evaluate(
        "async (all) => all.map((await import('/static/forms/token.js')).tokenIn)",
        [*pasted, *admins, "", "é"],
    )
    assert read == [token] * len(pasted) + [ADMIN_TOKEN] * len(admins) + [None, None]


def test_a_replaced_token_is_asked_for_again_and_forgetting_one_warns(owner, visit_as):
    page = visit_as(owner, "/yours")
    page.locator("#bots").wait_for()
    new = owner.admin.ok("POST", f"/v1/owners/{owner.get('/v1/owners/me')['id']}/token")["token"]
    field(page, "name").fill("mine")
    page.keyboard.press("Enter")
    dialog = page.locator("#token-dialog")
    expect(dialog.locator(".refused")).to_be_visible()
    field(dialog, "token").fill(owner.token)
    page.keyboard.press("Enter")
    expect(error_beside(dialog, "token")).to_contain_text("not known here")
    field(dialog, "token").fill(f"Bearer {new}")
    page.keyboard.press("Enter")
    expect(page.locator("#run .command code")).to_contain_text(f"--name mine --token {new}")
    assert new not in page.evaluate("JSON.stringify(sessionStorage)")
    page.goto("/yours")
    press(page, "Forget it")
    expect(page.locator("#confirm")).to_contain_text("the only one")
    confirm(page)
    expect(page.locator("#bots")).to_be_hidden()
    assert kept_token(page) is None


def test_where_registration_is_closed_the_admin_invites(redis_server, browser):
    arena = Arena(redis_server.url, registration="admin")
    site = Site(arena.app)
    with visiting(browser, site.url) as visit:
        page = visit("/yours")
        expect(page.get_by_role("button", name="Get a new token")).to_have_count(0)
        field(page, "token").fill(ADMIN_TOKEN)
        press(page, "Use this token")
        press(page, "Make a token")
        invited = page.locator("[data-name=invite] code")
        expect(invited).to_contain_text("owner_")
        assert arena.user.with_token(invited.inner_text()).get("/v1/owners/me")["admin"] is False
        assert kept_token(page) == ADMIN_TOKEN
    site.stop()


def test_the_pages_fit_a_phone_and_can_be_read_in_both_schemes(owner, visit_as):
    bot = owner.register(LONG_MARKUP, None, kind="connected")
    path = owner.create([bot["id"]], name=LONG_MARKUP, entry="open", entry_code=LONG_MARKUP)
    page = visit_as(owner, "/yours", viewport=PHONE)
    for address in ("/yours", f"/yours/bots/{bot['id']}", "/tournaments/new", path.removeprefix("/v1")):
        page.goto(address)
        page.locator(".whole.ready, #organiser").wait_for()
        page.evaluate("for (const box of document.querySelectorAll('details')) box.open = true")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], address
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (address, scheme)
