"""The fields of the form for house rules that hold lists, in real Chromium."""

import json

from playwright.sync_api import expect


def test_an_empty_list_keeps_the_presets_and_none_removes_it(arena, site, visit):
    kept = {
        "name": "farkle.token",
        "value": json.dumps({"version": 1, "token": arena.user.new_owner().token}),
    }
    storage = {"cookies": [], "origins": [{"origin": site.url, "localStorage": [kept]}]}
    page = visit("/tournaments/new", storage_state=storage)
    preview, pits = page.locator("#rules-preview"), page.locator('[name="rules.pits"]')
    page.get_by_text("House rules", exact=True).click()
    page.locator("[value=thousand]").check()
    expect(pits).to_have_attribute("placeholder", "200 to 300\n600 to 700")
    expect(preview).to_contain_text("The pits are from 200 to 300 and from 600 to 700.")
    pits.fill("None")
    expect(preview).not_to_contain_text("pits")
    pits.fill("100-200")
    page.locator('[name="rules.scoring.custom"]').fill("4 5 6 = 30")
    page.locator('[name="rules.farkle_streak"]').select_option("true")
    page.locator('[name="rules.farkle_streak.penalty"]').fill("last bank")
    page.locator('[name="name"]').first.fill("Lesson")
    page.get_by_role("button", name="Create").click()
    expect(page.locator("h1")).to_contain_text("Lesson")
    rules = arena.user.get("/v1/tournaments")["items"][0]["rules"]
    assert (rules["pits"], rules["barrel"], rules["farkle_streak"]["penalty"]) == (
        [[100, 200]],
        880,
        "last_bank",
    )
    assert rules["scoring"]["custom"] == [{"dice": [4, 5, 6], "points": 30}]
