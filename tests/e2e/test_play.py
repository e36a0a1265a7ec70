"""Playing at /play in real Chromium, on an arena without Redis."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from farkle_arena.engine import PRESETS
from farkle_arena.http.web.play import pages
from tests.support.arena import Arena
from tests.support.browser import LEAST_CONTRAST, PHONE, Site, local_storage, visiting

KEPT_GAME = Path(__file__).parents[1] / "kept" / "play-1.json"
MARKUP = "<b>'\"&amp;</b>"
LOST = "ERR_FAILED"

# The same dice in every run.
SEEDED = "crypto.getRandomValues = (values) => values.fill(7);"
# The long timers are requests' timeouts, which must stay.
NO_PAUSES = "{ const later = setTimeout; window.setTimeout = (task, ms) => later(task, ms > 9999 ? ms : 0); }"
AS_SAFARI_15 = "delete AbortSignal.timeout;"

# Plays by taps, on the hint's dice or else on the first that score. Gives the places that the buttons had.
PLAY = """async (moves) => {
  const $ = (selector) => document.querySelector(selector), places = new Set();
  const tap = async (button) => {
    button.click();
    while ($("#game").ariaBusy === "true") {
      await new Promise((resolve) => new MutationObserver(resolve).observe($("#game"), { attributes: true }));
    }
    places.add($("#actions").offsetTop);
  };
  for (; moves && !$("#again") && $("#trouble").hidden; moves--) {
    const dice = [...document.querySelectorAll("[data-face]")];
    for (let some = 2 ** dice.length - 1; !$("[data-action]"); some--) {
      dice.forEach((die, at) => (die.ariaPressed === "true") !== Boolean(some >> at & 1) && die.click());
    }
    await tap($(".cross, .piggyback, .bank[data-action]") ?? $("[data-action]"));
  }
  return [...places];
}"""


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """By their setting of FARKLE_ADVICE."""
    nowhere = f"unix://{tmp_path_factory.mktemp('no')}/redis.sock"
    served = {advice: Site(Arena(nowhere, advice=advice).app) for advice in ("open", "admin")}
    yield served
    for site in served.values():
        site.stop()


@pytest.fixture
def table(request, browser, sites):
    """Opens the page on a phone, with a script that runs before the page's own."""
    site = sites[getattr(request, "param", "open")]
    with visiting(browser, site.url) as visit:

        def sit(script="", saved=None, pauses=False, path="/play", expected=None):
            page = visit(
                path,
                expected,
                script=SEEDED + AS_SAFARI_15 + ("" if pauses else NO_PAUSES) + script,
                storage_state=local_storage(site.url, {"farkle.play": saved} if saved else {}),
                viewport=PHONE,
                reduced_motion="reduce",
            )
            return idle(page) if path == "/play" else page

        yield sit


def idle(page):
    page.wait_for_function("() => document.querySelector('#game')?.ariaBusy === 'false'")
    return page


def tap(page, selector):
    page.locator(selector).first.dispatch_event("click")
    idle(page)


def start(page, preset, target="", names=(), exact=False):
    tap(page, "#new-game")
    page.select_option("[name=preset]", preset)
    page.select_option("[name=people]", str(len(names) or 1))
    for seat, name in enumerate(names):
        page.fill(f"[name='players.{seat}']", name)
    page.fill("[name='rules.target']", target)
    if exact:
        page.get_by_label("Hit it exactly").check()
    tap(page, "#setup .main")


def saved_game(page):
    return json.loads(page.evaluate("localStorage.getItem('farkle.play')"))


def events_of(game):
    return [event for position in game["positions"] for event in position["events"]]


def game_at(page, roll):
    """The first visit's game, had its one throw been `roll`."""
    game = saved_game(page)
    thrown = game["positions"][1]
    thrown["state"]["turn"]["roll"] = thrown["events"][0]["dice"] = roll
    return game


def throws(page):
    return [event["dice"] for event in events_of(saved_game(page)) if event["type"] == "rolled"]


@pytest.mark.parametrize(
    ("preset", "target", "names", "among"),
    [
        ("farkle", "1,500", (), {"farkled", "final_round"}),
        ("five-dice", "3000", (), {"piggybacked", "crossed"}),
        ("cosmic-wimpout", "150", (), {"voided", "eliminated"}),
        ("basic", "700", (MARKUP, "", "W" * 16, "Dee", "Eve", "Fay"), {"banked"}),
    ],
)
def test_a_whole_game_is_told_and_reviewed_as_the_api_has_it(table, stateless, preset, target, names, among):
    page = table()
    start(page, preset, target, names)
    assert len(page.evaluate(PLAY, 200)) == 1, "The buttons moved."
    game = saved_game(page)
    events, end = events_of(game), game["positions"][-1]["state"]
    assert {event["type"] for event in events} >= among | {"won"}
    expect(page.locator("#scene .figure")).to_have_text([f"{one['score']:,}" for one in end["players"]])
    expect(page.locator(".felt h2")).to_contain_text(end["players"][end["winner"]]["name"])
    expect(page.locator("#scene .scores bdi").first).to_have_text(names[0] if names else "You")

    turns = [turn.locator("span:not(.declined)") for turn in page.locator("#log li").all()[::-1]]
    told = [
        line
        for turn in turns
        for line in turn.evaluate_all("all => all.map(e => [e.className, e.innerText])")
    ]
    for (kind, words), event in zip(told, events[-len(told) :], strict=True):
        assert kind == event["type"]
        assert " ".join(str(face or "sun") for face in event.get("dice", ())) in words
        assert not event.get("points") or f"{event['points']:,}" in words

    state = game["positions"][0]["state"] | {"rules": game["rules"]}
    review = stateless.ok("POST", "/v1/games/review", {"state": state, "events": events})
    luck, skill, given_away = page.locator(".verdict tbody tr").first.locator("td").all_inner_texts()
    assert luck.replace("−", "-") == f"{review['luck'][0]:+.1%}"
    assert skill == f"{review['best_moves'][0]} of {review['decisions'][0]}"
    assert given_away == f"{review['errors'][0]:.1%}"
    worst = max(step["cost"] for step in review["steps"] if names or step["player"] == 0)
    expect(page.locator("#costliest .bad").first).to_have_text(f"Cost {worst:.1%} of a win")
    expect(page.locator("#review")).to_contain_text("estimates")

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5, scheme
    tap(page, "#again")
    assert saved_game(page)["positions"][0]["state"]["current"] == 1


def test_every_preset_can_be_played(table):
    page = table()
    for preset in PRESETS:
        page.evaluate("name => document.querySelector('form').preset.value = name", preset)
        tap(page, "#setup .main")
        page.evaluate(PLAY, 2)
        game = saved_game(page)
        assert (game["rules"]["base"], len(game["positions"]) > 2) == (preset, True)


def test_one_tap_from_home_throws_and_a_turn_is_played_by_keyboard(table, stateless):
    page = table(path="/", expected="503")
    page.get_by_role("link", name="Play a game").click()
    game = saved_game(idle(page))
    state = game["positions"][-1]["state"] | {"rules": game["rules"]}
    expect(page.get_by_role("log")).to_contain_text("Threw " + " ".join(map(str, state["turn"]["roll"])))

    page.keyboard.press("h")
    best = stateless.ok("POST", "/v1/advice", {"state": state})["actions"][0]
    expect(page.locator(".best")).to_have_text(f"{best['value']:.1%} to win")
    picked = (
        idle(page).locator("[aria-pressed=true]").evaluate_all("all => all.map(die => +die.dataset.face)")
    )
    assert sorted(picked) == best["keep"]
    idle_die = str(next(place for place, face in enumerate(state["turn"]["roll"], 1) if face not in picked))
    page.keyboard.press(idle_die)
    expect(page.locator("#note")).to_contain_text("score")
    expect(page.locator("[data-action]")).to_have_count(0)
    page.keyboard.press(idle_die)
    page.locator(".roll[data-action]").press("Enter")
    assert events_of(saved_game(idle(page)))[1]["dice"] == best["keep"]
    expect(page.locator("#game :focus")).to_have_count(1)


def test_an_undo_a_reload_and_a_lost_connection_all_bring_the_same_dice(table):
    page = table(expected=LOST)
    page.evaluate(PLAY, 6)
    played, shown = saved_game(page), page.inner_text("#scene")
    tap(page, "#undo")
    assert len(saved_game(page)["positions"]) < len(played["positions"])
    idle(page.reload() and page)

    undone = saved_game(page)
    page.route("**/play/scenes", lambda route: route.abort())
    page.evaluate(PLAY, 1)
    expect(page.get_by_role("alert").first).to_contain_text("did not answer")
    assert saved_game(page) == undone
    page.unroute("**/play/scenes")
    tap(page, "#retry")
    while len(saved_game(page)["positions"]) < len(played["positions"]):
        page.evaluate(PLAY, 1)
    assert saved_game(page) == played | {"undos": 1}
    assert page.inner_text("#scene") == shown


def test_a_double_tap_acts_once_and_the_bots_turn_waits_to_be_read(table):
    page = table(pauses=True)
    start(page, "cosmic-wimpout")  # Its dice are picked for the player, so a second tap would find a move.
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    page.locator("[data-action]").first.dispatch_event("click")
    expect(page.locator("[data-face]")).to_have_count(5)
    page.clock.run_for(400)
    page.locator("[data-action]").first.dispatch_event("click")
    page.clock.resume()
    assert len(throws(idle(page))) == 1

    while not page.locator("#skip").count():
        page.locator("[data-action]").last.dispatch_event("click")
        page.wait_for_selector("#skip, #game[aria-busy=false]")
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 0.2"))
    expect(page.locator(".felt h2")).to_have_text("cautious's turn")
    assert page.evaluate("document.getAnimations().filter(one => one.animationName).length") == 0
    page.click("#skip")
    expect(page.locator(".felt h2")).to_have_text("Your turn")


def test_a_second_tab_follows_the_first(table):
    page = table()
    other = page.context.new_page()
    idle(other.goto("/play") and other)
    page.evaluate(PLAY, 3)
    expect(other.locator("#log")).to_have_text(page.locator("#log").text_content())
    idle(other).evaluate(PLAY, 1)
    expect(page.locator("#log")).to_have_text(other.locator("#log").text_content())


def test_a_move_in_a_tab_that_is_behind_is_dropped(table):
    page = table()
    page.evaluate("text => localStorage.setItem('farkle.play', text)", KEPT_GAME.read_text())
    page.evaluate(PLAY, 1)
    assert saved_game(page) == json.loads(KEPT_GAME.read_text())
    expect(page.locator("h1")).to_contain_text("five-dice")


@pytest.mark.parametrize("button", ["[data-action]", "#hint", "#undo", "#again"])
def test_a_tab_that_failed_to_catch_up_drops_the_next_tap_and_catches_up(table, button):
    page = table(expected=LOST)
    start(page, "basic", "500" if button == "#again" else "")
    page.evaluate(PLAY, 200 if button == "#again" else 2)
    page.route("**/play/scenes", lambda route: route.abort(), times=1)
    other = page.context.new_page()
    other.goto("/static/icon.svg")
    other.evaluate("text => localStorage.setItem('farkle.play', text)", KEPT_GAME.read_text())
    expect(page.locator("#trouble")).to_contain_text("did not answer")
    tap(idle(page), button)
    assert saved_game(page) == json.loads(KEPT_GAME.read_text())
    expect(page.locator("h1")).to_contain_text("five-dice")


def test_trying_again_plays_the_dice_that_are_selected_now(table):
    page = table(saved=json.dumps(game_at(table(), [1, 5, 2, 3, 4, 4])), expected=LOST)
    page.keyboard.press("1")
    page.route("**/v1/games/advance", lambda route: route.abort(), times=1)
    tap(page, ".roll[data-action]")
    page.click("[data-face='5']")
    tap(page, "#retry")
    assert events_of(saved_game(page))[1]["dice"] == [1, 5]


def test_an_exact_finish_ends_the_game_and_stray_taps_leave_the_result(table):
    page = table()
    start(page, "greed", "300", ("Ann", "Bob", "Cy", "Dee"), exact=True)
    page.evaluate(PLAY, 200)
    game = saved_game(page)
    assert [event["type"] for event in events_of(game)[-2:]] == ["banked", "won"]
    assert "final_round" not in {event["type"] for event in events_of(game)}
    for part in ("#actions", ".felt .roll"):
        for across in (20, 160, 300):
            page.locator(part).click(position={"x": across, "y": 20})
    assert saved_game(idle(page)) == game
    expect(page.locator("#review")).to_contain_text("Luck")


def test_an_exact_finish_ends_a_game_that_was_saved_with_a_last_round(table):
    page = table()
    start(page, "greed", "300", ("Ann", "Bob", "Cy"), exact=True)
    game = saved_game(page)
    game["rules"]["ending"] = "final_round"
    page = table(saved=json.dumps(game))
    page.evaluate(PLAY, 200)
    types = [event["type"] for event in events_of(saved_game(page))]
    assert types[-2:] == ["banked", "won"]
    assert "final_round" not in types


@pytest.mark.parametrize("people", [4, 6])
def test_the_whole_table_fits_a_small_phone(table, people):
    page = table()
    start(page, "farkle", names=[f"Player number {seat}" for seat in range(people)])
    page.evaluate(PLAY, 1)
    for width, height in ((360, 640), (375, 553)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        note, actions = (page.locator(part).bounding_box() for part in ("#note", "#actions"))
        assert note["y"] + note["height"] <= actions["y"] <= height - actions["height"]


def test_the_form_refuses_in_its_own_words(table):
    page = table(expected="422")
    game = saved_game(page)
    for names in (("Ann Lee", " ann  lee"), ("Player 2", "")):
        start(page, "farkle", names=names)
        expect(page.locator("#setup-error")).to_contain_text("Two players are called")
        expect(page.get_by_label("Player 2")).to_be_focused()
    start(page, "farkle", "1,025", exact=True)
    expect(page.locator("#setup-error")).to_contain_text("This game cannot be played: an exact finish")
    assert saved_game(page) == game
    start(page, "cosmic-wimpout")
    assert saved_game(page)["rules"]["base"] == "cosmic-wimpout"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("}", "", "damaged"),
        ('"version":1,"seed"', '"version":2,"seed"', "later version"),
        ("kept", "x", "cannot go on"),
    ],
)
def test_a_saved_game_that_cannot_be_read_stays_until_a_new_one_starts(table, old, new, words):
    saved = KEPT_GAME.read_text().replace(old, new, 1)
    page = table(saved=saved, expected="422")
    expect(page.locator("#trouble")).to_contain_text(words)
    expect(page.locator("#trouble")).not_to_contain_text("events")
    assert page.evaluate("localStorage.getItem('farkle.play')") == saved
    tap(page, "#retry")
    tap(page, "#setup .main")
    expect(page.locator("[data-action]")).to_contain_text("Throw 6 dice")


def test_a_game_goes_on_without_storage_and_a_bad_target_is_explained(table):
    page = table(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error() } });", expected="422"
    )
    page.evaluate(PLAY, 2)
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("#log .kept").first).to_be_visible()
    start(page, "farkle", "10.000")
    expect(page.locator("#setup-error")).to_contain_text("Play to:")
    expect(page.get_by_label("Play to")).to_be_focused()


@pytest.mark.parametrize("table", ["admin"], indirect=True)
def test_without_advice_a_kept_game_is_played_out_and_the_page_says_what_is_off(table):
    page = table(saved=KEPT_GAME.read_text())
    expect(page.locator("#replaced")).to_contain_text("solver is off")
    expect(page.locator("#no-advice")).to_be_visible()
    expect(page.locator("#hint")).to_have_count(0)
    assert page.locator("option:disabled").evaluate_all("all => all.map(one => one.value)") == [
        "max-score",
        "solver",
    ]
    page.evaluate(PLAY, 200)
    expect(page.locator("#review")).to_contain_text("keeps that for its admin")


def test_a_game_too_long_to_post_whole_is_resumed_and_reviewed_from_its_later_turns(table, monkeypatch):
    monkeypatch.setattr(pages, "MAX_EVENTS", 12)
    page = table(saved=KEPT_GAME.read_text())
    page.evaluate(PLAY, 200)
    with page.expect_request("**/play/review") as review, page.expect_request("**/play/scenes") as scenes:
        page.reload()
    assert 0 < len(scenes.value.post_data_json["events"]) <= 12
    expect(page.locator("#skipped")).to_contain_text(f"first {review.value.post_data_json['skipped']} turns")
