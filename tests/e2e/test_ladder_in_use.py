"""An author edits a file and runs connect.py again, while the ladder's pages are open."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.arena import Arena
from tests.support.browser import LEAST_CONTRAST, LONG_MARKUP, PHONE
from tests.support.ladders import shorten
from tests.support.students import EXAMPLES, Student

VERDICT = "(Better than|Worse than|As good as|Too close to) version W"


@pytest.fixture
def arena(redis_server):
    """Its ladder has short games."""
    return Arena(redis_server.url, ladders="greed")


def test_an_edit_is_rated_in_the_terminal_and_on_the_open_pages(arena, site, visit, tmp_path, monkeypatch):
    shorten(monkeypatch, patience=30)
    student, first_label = Student(site, tmp_path), "W" * 40
    student.name = LONG_MARKUP

    def settle(*options):
        running = student.connect(
            "--ladder", *options, seconds={"RATING_SECONDS": 0.2, "TIMED_DECISIONS": 20}
        )
        try:
            arena.run_until(lambda: "To try a change" in running.output or running.popen.poll())
        finally:
            running.kill()
        return running.output

    page = visit("/", viewport=PHONE)
    expect(page.locator("#be-first")).to_be_visible()
    student.write('def decide(request): return request["legal_actions"][0]')
    assert "Fix this first: Banks too early" in settle("--version", first_label)
    page.locator("#rungs").get_by_role("link", name=LONG_MARKUP).press("Enter")
    expect(page.locator(".point")).to_have_count(1)

    shutil.copy(EXAMPLES / "bot.py", tmp_path)
    printed = settle()
    size = arena.user.get("/v1/bots?limit=100")["items"][-1]["batch_size"]
    assert f"it will get up to {size} decisions a call" in printed
    assert re.search(rf"^Rating \d+ \(\d+ to \d+\) after \d+ games: rank \d\.\n{VERDICT}", printed, re.M)
    page.evaluate("document.dispatchEvent(new Event('live:refresh'))")
    expect(page.locator(".point")).to_have_count(2)
    expect(page.locator("#verdict")).to_contain_text(first_label)

    match = page.locator("#replays a").first.get_attribute("href")
    for path in (page.url, "/", "/ladders/greed", match):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (path, scheme)
