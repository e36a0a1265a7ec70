"""A teacher runs a course in real Chromium, by the pages alone."""

import csv
import re

from playwright.sync_api import expect

from tests.support.browser import LEAST_CONTRAST, LONG_MARKUP, PHONE
from tests.support.forms import REFUSED, confirm, error_beside, field, keeping_token, kept_token, press
from tests.support.ladders import shorten

PASTED = "Müller, Zoë\t1041\r\n\r\n  Ng\tWei\t\r\n=1+1\r\n"
LABELS = ["Müller, Zoë 1041", "Ng Wei", "=1+1"]


def roster(teacher, path):
    return {item["label"]: item["code"] for item in teacher.get(f"{path}/roster")["items"]}


def test_a_teacher_pastes_names_hands_out_codes_and_changes_the_roster(arena, visit):
    page = visit("/tournaments/new", REFUSED, timezone_id="Asia/Kolkata", locale="en-GB")
    page.get_by_role("link", name="A ladder").click()
    page.get_by_text("House rules", exact=True).click()
    typed = {"name": "CS 101", "closes_at": "2999-01-01T10:00", "rules.target": "2,000"}
    for name, text in {**typed, "roster": PASTED + "Ng\tWei"}.items():
        field(page, name).fill(text)
    press(page, "Create")
    press(page, "Get a new token")
    expect(error_beside(page, "roster")).to_contain_text(re.compile("Ng Wei. is listed twice"))
    field(page, "roster").fill(PASTED)
    press(page, "Create")
    expect(page.locator("#closing")).to_contain_text(re.compile(r"1 January 2999.*10:00 GMT\+5:30"))
    teacher, path = arena.user.with_token(kept_token(page)), "/v1/ladders/" + page.url.split("/")[-1]
    made, codes = teacher.get(path), roster(teacher, path)
    assert (made["closes_at"][:16], made["rules"]["target"]) == ("2999-01-01T04:30", 2000)
    assert list(codes) == LABELS

    page.get_by_role("link", name="0 of 3 entered").click()
    with page.expect_download() as download:
        press(page, "Download")
    saved = download.value.path().read_bytes()
    assert download.value.suggested_filename == "CS 101 grade book.csv"
    assert saved == teacher.call("GET", f"{path}/roster?format=csv").body
    assert [row["code"] for row in csv.DictReader(saved.decode("utf-8-sig").splitlines())] == [
        *codes.values()
    ]

    page.get_by_role("link", name="Print the codes").click()
    page.emulate_media(media="print")
    expect(page.locator(".slips pre")).to_contain_text([f"--code {code}" for code in codes.values()])
    expect(page.get_by_role("button", name="Print")).to_be_hidden()
    page.emulate_media(media="screen")

    page.goto(f"{path.removeprefix('/v1')}/edit")
    field(page, "roster").fill("Müller, Zoë\t1041\nNg Wei\nLate")
    press(page, "Save")
    expect(page.locator("#question")).to_contain_text("Remove =1+1 from the roster?")
    confirm(page)
    expect(page.locator("#organiser")).to_be_visible()
    changed = roster(teacher, path)
    assert list(changed) == [*LABELS[:2], "Late"]
    assert [changed[label] for label in LABELS[:2]] == [codes[label] for label in LABELS[:2]]
    assert teacher.get(path) == made


def test_a_teacher_moves_the_deadline_closes_reopens_removes_a_bot_and_starts_a_final(
    arena, visit, site, new_bot, monkeypatch
):
    shorten(monkeypatch)
    teacher, server = arena.user.new_owner(), new_bot()
    terms = {"name": LONG_MARKUP, "roster": LABELS, "rules": "greed"}
    path = "/v1/ladders/" + teacher.ok("POST", "/v1/ladders", terms)["id"]
    for name, code in zip(("ann", "bob", "cy"), roster(teacher, path).values(), strict=True):
        student = arena.user.new_owner()
        student.register(name, server.url)
        if name != "cy":
            student.ok("PUT", f"{path}/entries/{name}", {"entry_code": code})
    page = visit(path, REFUSED, storage_state=keeping_token(site.url, student), viewport=PHONE)
    field(page, "entry_code").fill("wrong")
    press(page, "Enter")
    expect(error_beside(page, "entry_code")).to_be_visible()
    field(page, "entry_code").fill(code.upper())
    page.get_by_role("button", name="Enter", exact=True).click()
    expect(page.locator("#entrant")).to_contain_text("Your bot cy is on this ladder")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.close()
    arena.run_until(lambda: all(item["rank"] for item in teacher.get(f"{path}/roster")["items"]))

    page = visit(path, REFUSED, storage_state=keeping_token(site.url, teacher), timezone_id="UTC")
    page.get_by_text("Set a deadline").click()
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    field(page, "closes_at").fill("2001-01-01T10:00")
    press(page, "Save")
    expect(error_beside(page, "closes_at")).to_contain_text("as passed")
    field(page, "closes_at").fill("2999-01-01T10:00")
    press(page, "Save")
    expect(page.locator("#closing")).to_contain_text("2999")
    press(page, "Close now")
    confirm(page)
    expect(page.locator("#closing")).to_contain_text("These standings are final")
    expect(page.locator("#deadline[open] summary")).to_have_text("Reopen it")
    press(page, "Reopen")
    confirm(page)
    expect(page.locator("#closing")).to_contain_text("no closing time")
    assert (teacher.get(path)["status"], teacher.get(path)["closes_at"]) == ("open", None)

    page.get_by_text("Remove a bot").click()
    press(page, "Remove: bob")
    confirm(page)
    expect(page.locator("#organiser")).to_contain_text("2 of 3 entered")
    best = [row["bot_id"] for row in teacher.get(path)["standings"] if not row["house"]]
    press(page, "Play a final")
    confirm(page)
    page.wait_for_url("**/tournaments/*")
    final = teacher.get("/v1/tournaments/" + page.url.split("/")[-1])
    assert (final["bots"], final["rules"]["base"], final["rank_by"]) == (best, "greed", "skill")


def test_an_open_tournament_takes_a_roster(arena, visit, site):
    teacher = arena.user.new_owner()
    page = visit("/tournaments/new", REFUSED, storage_state=keeping_token(site.url, teacher))
    field(page, "name").fill("Lesson")
    page.get_by_text("Give each person a code").click()
    field(page, "roster").fill(PASTED)
    press(page, "Create")
    page.get_by_role("link", name="0 of 3 entered").click()
    expect(page.locator(".roster tbody th")).to_have_text(LABELS)
