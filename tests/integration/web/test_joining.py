"""What a student copies from the board: the /join address and the entry code."""

import pytest

from tests.support.pages import text


@pytest.mark.parametrize(("typed", "status"), [("bluedice", 201), ("B lue  DICE", 201), ("blue", 403)])
def test_no_space_in_an_entry_code_counts(arena, typed, status):
    path, student = arena.user.admin.create([], entry="open", entry_code="Blue Dice"), arena.user.new_owner()
    student.ok("POST", "/v1/bots", {"name": "Ann", "kind": "connected"})
    assert student.call("POST", f"{path}/entries", {"bot": "Ann", "entry_code": typed}).status == status


def test_the_address_of_a_tournament_that_has_ended_leads_a_browser_to_its_page(arena):
    page = arena.play(["bold", "cautious"]).removeprefix("/v1")
    reply = arena.user.call("GET", "/join/" + page.partition("_")[2][:6], Accept="text/html")
    assert reply.headers["Location"] == page


def test_a_proxy_that_is_not_trusted_is_believed_about_https_alone(arena):
    page = arena.user.admin.create([], entry="open").removeprefix("/v1")
    headers = {"Host": "arena.test", "X_Forwarded_Proto": "https", "X_Forwarded_Host": "forged.test"}
    assert "curl -sSL https://arena.test/join/" in text(arena.user.call("GET", page, **headers).body.decode())
    assert "curl -sSL arena.test/join/" in text(arena.user.call("GET", page, Host="arena.test").body.decode())
    assert b"'https://arena.test', bot," in arena.user.call("GET", "/join", **headers).body
