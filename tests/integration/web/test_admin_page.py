"""What the admin's page holds, and for whom."""

import html
import re

from farkle_arena.http.web.admin import ROWS


def text_of(user, address="/admin"):
    reply = user.call("GET", address)
    assert (reply.status, reply.headers["Cache-Control"]) == (200, "no-store")
    return reply.body.decode()


def next_page(text, label):
    link = re.search(rf'aria-label="{label}">.*?href="([^"#]*)[^"]*" rel="next"', text, re.S)
    return html.unescape(link[1])


def test_nobody_but_the_admin_is_shown_anything(arena):
    owner = arena.user.new_owner()
    owner_id = owner.get("/v1/owners/me")["id"]
    owner.create(["bold", "cautious"], name="Private matter")
    for user in (arena.user, owner, arena.user.with_token("wrong")):
        for address in ("/admin", f"/admin?find={owner_id}"):
            assert not re.search("Private matter|Redis", text_of(user, address))
    assert "Private matter" in text_of(arena.user.admin, f"/admin?find={owner_id}")


def test_owners_come_largest_first_and_every_list_goes_on(arena):
    admin, (*_, largest) = arena.user.admin, [arena.user.new_owner() for _ in range(ROWS + 1)]
    largest_id = largest.get("/v1/owners/me")["id"]
    for number in range(ROWS + 1):
        largest.ok("POST", largest.create([], entry="open", name=f"Cup {number}.") + "/cancel")
        largest.ok("POST", "/v1/bots", {"name": f"Bot {number}.", "kind": "connected"})
    first = text_of(admin)
    listed = re.findall(r'<li id="(owner_\w+)"', first + text_of(admin, next_page(first, "Owners")))
    assert (listed[0], len(set(listed)), len(listed)) == (largest_id, ROWS + 1, ROWS + 1)
    own = text_of(admin, f"/admin?find={largest_id}")
    for label, name in (("Tournaments", "Cup 0."), ("Bots", f"Bot {ROWS}.")):
        assert name not in own
        assert name in text_of(admin, next_page(own, label))


def test_odd_searches_and_cursors_get_a_page(arena):
    for query in ("owners=999999", "owners=x&tournaments=-1", "find=farkle", "find=solver", "find=%00%ff"):
        assert "Scheduler" in text_of(arena.user.admin, f"/admin?{query}")


def test_the_page_opens_on_a_full_redis_and_says_so(arena, redis_server):
    text_of(arena.user.admin)
    redis_server.client.config_set("maxmemory", 1024)
    try:
        assert re.search("Redis is out of memory.*of 1 KB", text_of(arena.user.admin), re.S)
    finally:
        redis_server.client.config_set("maxmemory", 0)
