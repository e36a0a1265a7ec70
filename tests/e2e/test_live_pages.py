"""Pages that follow the arena in real Chromium, and leave alone what their visitor is doing."""

import re

from playwright.sync_api import expect

from tests.support.browser import PHONE

SHORT = {"rules": "greed", "games_per_match": 2}
CUT_SHORT = """() => [...document.querySelectorAll("main bdi")].filter((name) => {
  for (let box = name; !box.matches("main, .scroll"); box = box.parentElement) {
    if (getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1) return true;
  }
}).length"""


def refresh(page):
    page.evaluate("document.dispatchEvent(new Event('live:refresh'))")


def test_an_ended_tournament_follows_a_disqualification_and_its_deletion(arena, visit):
    path = arena.play(["solver", "bold", "random"], **SHORT)
    first, *_ = arena.user.standings(path)
    page = visit(path, expected="404")
    arena.user.admin.ok("DELETE", f"{path}/entries/{first}")
    expect(page.locator("#standings tbody th")).to_have_text(list(arena.user.standings(path)))
    expect(page.locator("#winner")).not_to_contain_text(first)
    arena.user.admin.ok("DELETE", path)
    refresh(page)
    expect(page.locator("main")).to_contain_text("no such tournament")
    expect(page).to_have_title(re.compile("^Nothing here"))


def test_the_home_page_is_live_and_keeps_what_was_opened_focused_and_typed(arena, visit):
    page = visit("/")
    page.locator("#other-ways summary").press("Enter")
    path = arena.user.admin.create(["bold", "cautious"], name="Newest")
    expect(page.locator("#tournaments li").first).to_contain_text("Newest")
    expect(page.locator("#other-ways")).to_have_attribute("open", "")
    expect(page.locator("#other-ways summary")).to_be_focused()

    page.evaluate("""() => {
      window.box = (html) => Object.assign(document.createElement("div"), { innerHTML: html });
      document.body.append(window.form = box('<p>Gone</p> <input id="typed"> <i></i>'));
    }""")
    page.locator("#typed").fill("half a wor")
    page.evaluate("""patch(form, box('<i></i> <b>New</b> <input id="typed" value="theirs">'))""")
    page.keyboard.type("d")
    expect(page.locator("#typed")).to_have_value("half a word")

    arena.user.admin.ok("DELETE", path)
    refresh(page)
    expect(page.locator("#tournaments")).not_to_contain_text("Newest")


def test_the_connection_banner_covers_nothing(arena, visit):
    page = visit(arena.user.admin.create(["bold", "cautious"]), expected="ERR_FAILED", viewport=PHONE)
    page.route("**/tournaments/*", lambda route: route.abort())
    refresh(page)
    expect(page.locator("#connection")).to_contain_text("not answering")
    banner = page.locator("#connection").bounding_box()
    assert banner["y"] + banner["height"] <= page.locator(".top").bounding_box()["y"]


def test_the_entry_command_and_a_class_fit_a_small_projector(arena, new_bot, visit):
    url = new_bot().url
    bots = [arena.user.admin.register(f"pupil-{number}", url)["id"] for number in range(30)]
    path = arena.user.admin.create(bots, entry="open", entry_code="open-sesame")
    page = visit(path, viewport={"width": 1280, "height": 720})
    command = page.locator("#how > .command code")
    assert command.evaluate("code => code.getClientRects().length") == 1
    assert command.evaluate("code => parseFloat(getComputedStyle(code).fontSize)") >= 24
    expect(page.locator("#entrants li").last).to_be_in_viewport(ratio=1)
    page.goto(re.search(r"/join/\w+", command.inner_text())[0])
    expect(page).to_have_url(re.compile(f"{path.removeprefix('/v1')}$"))


def test_a_phone_shows_whole_names_and_what_decides_the_rank(arena, new_bot, visit):
    url = new_bot().url
    names = [f"Year 10 computing, the Thursday group, team {number}" for number in (1, 2)]
    bots = [*(arena.user.register(name, url)["id"] for name in names), "bold"]
    terms = SHORT | {"seed": "phone", "rank_by": "wins"}
    swiss, cup = (arena.play(bots, format=kind, **terms) for kind in ("swiss", "knockout"))
    match = "/matches/" + arena.user.get(f"{cup}/matches")["items"][-1]["id"]
    page = visit("/", viewport=PHONE)
    for path, headings in {
        swiss: ["Points", "Byes"],
        cup: ["Out in", "Won"],
        f"/bots/{bots[0]}": ["Skill", "Faults"],
        match: ["Notes"],
        f"{match}/games/0": ["Faults"],
    }.items():
        page.goto(path.removeprefix("/v1"))
        assert page.evaluate(CUT_SHORT) == 0, path
        for heading in headings:
            box = page.get_by_role("columnheader", name=heading, exact=True).bounding_box()
            assert box["x"] + box["width"] <= PHONE["width"], (path, heading)


def test_back_returns_to_the_step_that_a_link_in_a_replay_left(arena, visit):
    path = arena.play(["random", "bold"], seed="back", **SHORT)
    page = visit(f"/matches/{arena.user.get(f'{path}/matches')['items'][0]['id']}/games/0")
    shown, link = page.locator("#steps > li:visible"), page.locator("#costly a").first
    for presses, left in ((0, "step-1"), (2, "step-3")):
        for _ in range(presses):
            page.keyboard.press("ArrowRight")
        link.press("Enter")
        expect(shown).to_have_id(link.get_attribute("href")[1:])
        page.go_back()
        expect(shown).to_have_id(left)


def test_a_poller_drops_a_late_reply_and_pauses_in_a_hidden_tab(arena, visit):
    shown = visit("/").evaluate("""async () => {
      const answers = [], shown = [], pause = () => new Promise((resolve) => setTimeout(resolve, 20));
      const load = () => new Promise((answer) => answers.push(answer));
      const poller = new Poller({ load, show: (reply) => shown.push(reply) && 1 });
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      const first = poller.refresh();
      poller.refresh();
      answers[1]("new");
      answers[0]("old");
      await first.then(pause);
      shown.push(answers.length);
      delete document.hidden;
      document.dispatchEvent(new Event("visibilitychange"));
      return [...shown, answers.length];
    }""")
    assert shown == ["new", 2, 3]
