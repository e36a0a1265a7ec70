"""The pages in real Chromium, served over loopback from a real Redis."""

import re

from playwright.sync_api import expect

from tests.support.browser import LEAST_CONTRAST, LONG_MARKUP, PHONE, PROJECTOR
from tests.support.users import ADMIN_TOKEN

HOUSE = ["random", "bold", "cautious", "max-score", "solver"]


def first_match(arena, path):
    return "/matches/" + arena.user.get(f"{path}/matches")["items"][0]["id"]


def test_every_page_fits_a_phone_and_reads_in_light_and_dark(arena, new_bot, visit):
    bot = arena.user.register(LONG_MARKUP, new_bot().url)["id"]
    bots, options = [bot, *HOUSE[:2]], {"name": LONG_MARKUP, "games_per_match": 2, "seed": "W" * 200}
    options["rules"] = "greed"  # Short games.
    paths = [arena.user.admin.create(bots, format=kind, **options) for kind in ("swiss", "knockout")]
    arena.finish()
    played = first_match(arena, paths[0])
    paths += [arena.user.admin.create(bots, entry="open", **options), played, f"{played}/games/0"]
    page = visit("/", expected="404", viewport=PHONE)
    for path in (*paths, "/", f"/bots/{bot}", "/nope"):
        page.goto(path.removeprefix("/v1"))
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
        assert (LONG_MARKUP in page.inner_text("main")) == (path != "/nope")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert 4.5 <= page.evaluate(LEAST_CONTRAST) <= 21, (path, scheme)


def test_a_table_of_six_fits_a_phone_and_reads_in_light_and_dark(arena, new_bot, visit):
    bot = arena.user.register(LONG_MARKUP, new_bot().url)["id"]
    rules = {"base": "greed", "target": 1500}
    path = arena.play([bot, *HOUSE], rules=rules, players_per_game=6, games_per_match=6, seed="six")
    played, page = first_match(arena, path), visit("/", viewport=PHONE)
    for address in (path.removeprefix("/v1"), played, "/bots/random", f"{played}/games/1#step-9"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], address
        assert LONG_MARKUP in page.inner_text("main")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (address, scheme)
    chances = arena.user.get(f"/v1{played}/games/1")["steps"][8]["win_probabilities"]
    expect(page.locator("#step-9 .scores .quiet")).to_have_text([f"{one:.1%} to win" for one in chances])


def test_thirty_bots_fit_a_projector(arena, new_bot, visit):
    url = new_bot().url
    bots = [arena.user.admin.register(f"bot-{number}", url)["id"] for number in range(25)]
    path = arena.user.admin.create([*HOUSE, *bots], format="swiss", rounds=1, games_per_match=2, seed=None)
    arena.finish()
    rows = visit(path, viewport=PROJECTOR).locator("#standings tbody tr")
    expect(rows).to_have_count(30)
    expect(rows.last).to_be_in_viewport(ratio=1)
    assert rows.last.evaluate("row => parseFloat(getComputedStyle(row).fontSize)") >= 18
    page = rows.page
    page.set_viewport_size({"width": 1280, "height": 720})
    page.evaluate("token => localStorage['farkle.token'] = JSON.stringify({version: 1, token})", ADMIN_TOKEN)
    page.reload()
    page.locator("#organiser").wait_for()
    expect(rows.last).to_be_in_viewport(ratio=1)


def test_the_page_follows_play_and_keeps_the_readers_place(arena, site, visit):
    path = arena.user.admin.create(HOUSE, entry="open", games_per_match=2, seed="live")
    page = visit(path, expected="ERR_CONNECTION|ERR_EMPTY_RESPONSE", viewport=PHONE)
    arena.user.admin.ok("POST", f"{path}/start")
    expect(page.locator(".progress")).to_contain_text("0 of 20 games")

    link = page.locator("#cross-solver a").first
    link.focus()
    followed = link.get_attribute("href")
    page.evaluate("scrollTo(0, 300); document.querySelector('#cross-table .scroll').scrollLeft = 40")
    site.stop()
    expect(page.get_by_role("status")).to_contain_text("not answering")
    arena.finish()
    site.start()

    expect(page.locator(".progress")).to_contain_text("20 of 20 games")
    expect(page.get_by_role("status")).to_be_empty()
    ranked = list(arena.user.standings(path))
    assert ranked != HOUSE
    expect(page.locator("#standings tbody th")).to_have_text(ranked)
    expect(page.locator(f"#cross-solver a[href='{followed}']")).to_be_focused()
    assert page.evaluate("[scrollY, document.querySelector('#cross-table .scroll').scrollLeft]") == [300, 40]
    patched = page.inner_html("main")
    page.reload()
    assert patched == page.inner_html("main")


def test_a_replay_steps_by_link_key_button_and_chart_and_reads_without_scripts(arena, visit):
    path = arena.play(HOUSE[:2], games_per_match=2, rules="greed", seed="replay")
    game = f"{first_match(arena, path)}/games/0"
    steps = arena.user.get(f"/v1{game}")["steps"]
    page = visit(f"{game}#step-5")

    def expect_step(number):
        shown = page.locator("#steps > li:visible")
        expect(shown).to_have_id(f"step-{number}")
        expect(shown.locator(".figure")).to_have_text([f"{score:,}" for score in steps[number - 1]["scores"]])
        expect(page.locator("#cursor")).to_have_attribute("x1", str(number))
        expect(page).to_have_url(re.compile(f"#step-{number}$"))

    expect_step(5)
    page.keyboard.press("ArrowRight")
    expect_step(6)
    page.get_by_label("Previous step").press("Enter")
    page.get_by_role("slider").press("ArrowLeft")
    expect_step(4)
    page.get_by_text("Next mistake").click()
    expect_step(next(number for number, step in enumerate(steps, 1) if number > 4 and step["cost"] >= 0.0005))
    page.locator("#costly a").first.click()
    expect_step(max(range(len(steps)), key=lambda index: steps[index]["cost"]) + 1)
    page.locator("#chart").click(position={"x": 1, "y": 50})
    page.keyboard.press("ArrowLeft")
    expect_step(1)
    page.get_by_role("slider").press("End")
    page.keyboard.press("ArrowRight")
    expect_step(len(steps))

    plain = visit(game, java_script_enabled=False)
    expect(plain.locator("#steps > li:visible")).to_have_count(len(steps))
    expect(plain.locator("button:visible")).to_have_count(0)


def test_a_command_is_copied_by_keyboard(site, visit):
    page = visit("/", permissions=["clipboard-read", "clipboard-write"])
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    button = page.locator("#be-first").get_by_label("Copy the command to enter the ladder")
    button.press("Enter")
    expect(button).to_have_text("Copied")
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == f"curl -sSL 127.0.0.1:{site.port}/join | python3 - --name NAME --ladder"
    )
