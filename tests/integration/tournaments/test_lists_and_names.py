"""Listing tournaments by status, and the admin's renaming of one."""

import pytest

from farkle_arena.store.tournaments import results

TWO = ["cautious", "bold"]


def listed(user, query):
    paths, cursor = [], ""
    while cursor is not None:
        page = user.get(f"/v1/tournaments?{query}" + (cursor and f"&cursor={cursor}"))
        paths += [f"/v1/tournaments/{one['id']}" for one in page["items"]]
        cursor = page["next_cursor"]
    return paths


def test_each_status_is_listed_newest_first_however_far_back_it_is(arena, monkeypatch):
    monkeypatch.setattr(results, "_SEARCHED_AT_ONCE", 2)
    monkeypatch.setattr(results, "MOST_SEARCHED", 4)
    owner, wanted = arena.user.new_owner(), {"finished": [arena.play(TWO, games_per_match=2)], "failed": []}
    for user in (owner, owner.admin, owner):
        for status in ("scheduled", "running", "cancelled"):
            path = user.create(TWO, entry="open" if status == "scheduled" else "closed")
            wanted.setdefault(status, []).insert(0, path)
        user.ok("POST", f"{path}/cancel")
    owner_id = owner.get("/v1/owners/me")["id"]
    for status, paths in wanted.items():
        assert listed(owner, f"status={status}") == listed(owner, f"status={status.title()}&limit=1") == paths
        assert listed(owner, f"status={status}&owner={owner_id}") == (paths[::2] if len(paths) == 3 else [])
    assert list(owner.call("GET", "/v1/tournaments?status=over").json["errors"]) == ["status"]


@pytest.mark.parametrize("finish_first", [False, True])
def test_after_the_admins_rename_the_old_name_is_in_no_reply_or_page(arena, finish_first):
    owner = arena.user.new_owner()
    path = owner.create(TWO, name="Spam", games_per_match=2)
    later = owner.create(TWO, entry="open", follows=path.rpartition("/")[2])
    if finish_first:
        arena.finish()
    match = f"/matches/{owner.get(f'{path}/matches')['items'][0]['id']}"
    paths = ["/", "/bots/bold", "/v1/tournaments", f"{path}/games", f"{match}/games/0", f"/v1{match}/games/0"]
    paths += [match, path, path.removeprefix("/v1"), later.removeprefix("/v1")]

    def showing(name):
        return {one for one in paths if name in arena.user.call("GET", one).body}

    before = showing(b"Spam")
    assert owner.call("PATCH", path, {"name": "Renamed"}).refusal == (409, "wrong_status")
    assert owner.admin.call("PATCH", path, {"name": "Renamed", "seed": "1"}).refusal == (409, "wrong_status")
    owner.admin.ok("PATCH", path, {"name": "Renamed"})
    assert (showing(b"Spam"), showing(b"Renamed")) == (set(), before)
    assert len(before) > 4
    arena.finish()
    assert owner.get(path)["status"] == "finished"
