"""Every route as nobody, another owner, the owner and the admin; and what must never be shown."""

import logging
import re
import subprocess
import sys

import pytest

from tests.support.arena import Arena
from tests.support.ladders import shorten
from tests.support.specs import operations

ROLES = ("nobody", "other", "owner", "admin")
PUBLIC = (200, 200, 200, 200)
TOURNAMENT = "/v1/tournaments/{tournament_id}"
LADDER = "/v1/ladders/{ladder_id}"
ACCESS = {
    ("POST", "/v1/owners"): (201, 201, 201, 201),
    ("POST", "/v1/owners/{owner_id}/token"): (401, 403, 403, 200),
    ("POST", "/v1/bots"): (201, 201, 201, 201),
    ("PATCH", "/v1/bots/{bot_id}"): (401, 403, 200, 200),
    ("DELETE", "/v1/bots/{bot_id}"): (401, 403, 204, 204),
    ("POST", "/v1/bots/{bot_id}/secret"): (401, 403, 200, 200),
    ("POST", "/v1/bots/{bot_id}/calls"): (401, 403, 200, 403),
    ("POST", "/v1/bots/{bot_id}/ping"): (401, 403, 503, 503),  # No worker runs here.
    ("GET", "/v1/bots/{bot_id}/faults"): (401, 403, 200, 200),
    ("POST", "/v1/tournaments"): (401, 403, 201, 201),
    ("GET", "/v1/owners/me"): (401, 200, 200, 200),
    ("PATCH", TOURNAMENT): (401, 403, 200, 200),
    ("GET", f"{TOURNAMENT}/entry-code"): (401, 403, 200, 200),
    ("DELETE", TOURNAMENT): (401, 403, 204, 204),
    ("POST", f"{TOURNAMENT}/entries"): (401, 403, 201, 201),
    ("DELETE", TOURNAMENT + "/entries/{bot_id}"): (401, 403, 204, 204),
    ("POST", f"{TOURNAMENT}/start"): (401, 403, 200, 200),
    ("POST", f"{TOURNAMENT}/cancel"): (401, 403, 200, 200),
    ("PUT", LADDER + "/entries/{bot_id}"): (401, 403, 200, 200),
    ("DELETE", LADDER + "/entries/{bot_id}"): (401, 403, 204, 204),
    ("POST", "/v1/ladders"): (401, 201, 201, 201),
    ("PATCH", LADDER): (401, 403, 200, 200),
    ("DELETE", LADDER): (401, 403, 204, 204),
    ("POST", f"{LADDER}/close"): (401, 403, 200, 200),
    ("GET", f"{LADDER}/entry-code"): (401, 403, 200, 200),
    **{
        ("GET", f"{holder}/{private}"): (401, 403, 200, 200)
        for holder in (TOURNAMENT, LADDER)
        for private in ("roster", "notification")
    },
    ("GET", "/v1/owners"): (401, 403, 403, 200),
    ("DELETE", "/v1/owners/{owner_id}"): (401, 403, 204, 204),
    ("GET", "/v1/ladders"): PUBLIC,
    **{("GET", LADDER + end): PUBLIC for end in ("", "/entries/{bot_id}", "/mistakes", "/leaks")},
    **{
        ("POST", f"/v1/{path}"): PUBLIC
        for path in ("score", "score/batch", "games", "games/advance", "advice")
    },
    **{("POST", f"/v1/games/{path}"): PUBLIC for path in ("record", "join", "leave", "autoplay", "review")},
    **{
        ("GET", path): PUBLIC
        for path in (
            *(
                "/v1/score",
                "/v1/rules",
                "/v1/rules/{name}",
                "/v1/bots",
                "/v1/bots/{bot_id}",
                "/v1/tournaments",
            ),
            *(TOURNAMENT + end for end in ("", "/standings", "/matches", "/games", "/mistakes", "/leaks")),
            *(
                "/v1/matches/{match_id}",
                "/v1/matches/{match_id}/games/{number}",
                "/healthz",
                "/readyz",
                "/metrics",
            ),
        )
    },
}


def request_for(method, template, **ids):
    """An operation's own example, as Swagger UI would send it."""
    operation = operations()[method, template]
    query = "&".join(
        f"{one['name']}={one['example']}" for one in operation.get("parameters", ()) if "example" in one
    )
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
    return f"{template.format(name='five-dice', number=0, **ids)}?{query}", body


@pytest.fixture
def played(arena):
    path = arena.play(["cautious", "bold"], games_per_match=2)
    return arena.user.get(f"{path}/matches")["items"][0]["id"]


def test_the_table_has_every_route():
    assert set(ACCESS) == set(operations())


@pytest.mark.parametrize(("method", "template"), ACCESS)
def test_access_and_that_each_example_runs(arena, new_bot, method, template, request):
    played = request.getfixturevalue("played") if "{match_id}" in template else None
    kind = {"kind": "connected", "url": None} if template.endswith("/calls") else {"url": new_bot().url}
    statuses = []
    for role in ROLES:
        owner = arena.user.new_owner()
        bot = owner.register(f"of {role}", **kind)
        ladder_id = owner.ok("POST", "/v1/ladders", {"name": "Club"})["id"] if LADDER in template else None
        if ladder_id and method != "PUT":
            owner.ok("PUT", f"/v1/ladders/{ladder_id}/entries/{bot['id']}")
        tournament_id = owner.create([bot["id"], "bold"], entry="open").rpartition("/")[2]
        ids = {
            "owner_id": bot["owner_id"],
            "bot_id": bot["id"],
            "tournament_id": tournament_id,
            "match_id": played,
            "ladder_id": ladder_id,
        }
        path, body = request_for(method, template, **ids)
        if (method, template) == ("POST", "/v1/bots") and role != "nobody":
            body = body | {"name": f"new of {role}"}
        if (method, template) == ("POST", "/v1/tournaments") and role != "admin":
            body = body | {"bots": [bot["id"], "bold"]}
        user = {"nobody": arena.user, "other": arena.user.new_owner(), "owner": owner, "admin": owner.admin}[
            role
        ]
        statuses.append(user.call(method, path, body).status)
    assert tuple(statuses) == ACCESS[method, template]


def test_the_admin_may_list_any_bot_and_nobody_may_change_a_house_bot(arena, new_bot):
    arena.user.register("theirs", new_bot().url)
    assert arena.user.get(arena.user.admin.create(["theirs", "bold"]))["status"] == "running"
    for path in ("/v1/bots/bold", "/v1/ladders/farkle/entries/bold"):
        assert arena.user.admin.call("DELETE", path).refusal == (403, "forbidden")


@pytest.mark.parametrize(
    "header", ["Bearer wrong", "Bearer", "Token x", "Bearer owner_0123456789abcdef.x", "Bearer é"]
)
def test_a_wrong_token_is_a_401_and_never_a_new_owner(arena, new_bot, header):
    reply = arena.user.call("POST", "/v1/bots", {"name": "a", "url": new_bot().url}, Authorization=header)
    assert (reply.refusal, reply.headers["WWW-Authenticate"]) == ((401, "invalid_token"), "Bearer")


def test_without_an_admin_token_nobody_is_admin(redis_server):
    user = Arena(redis_server.url, admin_token="", registration="admin").user
    assert [user.with_token(token).call("POST", "/v1/owners").status for token in (None, " ", "None")] == [
        401
    ] * 3


def test_registration_and_advice_can_be_kept_for_the_admin(redis_server, new_bot):
    user = Arena(redis_server.url, registration="admin", advice="admin").user
    invited = user.with_token(user.admin.ok("POST", "/v1/owners")["token"])
    bot = {"name": "a", "url": new_bot().url}
    assert [one.call("POST", "/v1/owners").status for one in (user, invited)] == [401, 403]
    assert [one.call("POST", "/v1/bots", bot).status for one in (user, invited)] == [401, 201]
    path, body = request_for("POST", "/v1/advice")
    assert [one.call("POST", path, body).status for one in (user, invited, user.admin)] == [401, 403, 200]


def test_no_url_secret_token_or_unrevealed_seed_is_public_or_logged(
    arena, redis_server, new_bot, caplog, capsys
):
    caplog.set_level(logging.DEBUG)
    server = new_bot(misbehave=lambda handler, body: handler.reply(b"private reply", 200))
    bot = arena.user.register("mine", server.url + "private-path?key=1")
    owner = arena.user.with_token(bot["token"])
    path = owner.create(
        ["random", "mine", "bold"], seed="private seed", entry="open", entry_code="private code"
    )
    owner.ok("POST", f"{path}/start")
    owner.ok("PUT", "/v1/ladders/farkle/entries/mine")
    for _ in ("wake", "play"):
        arena.schedule()
        arena.work()
    match_id = owner.get(f"{path}/matches")["items"][0]["id"]
    ids = {"bot_id": bot["id"], "tournament_id": path.rpartition("/")[2], "match_id": match_id}
    ids["ladder_id"] = "farkle"
    addresses = [request_for(*route, **ids)[0] for route, statuses in ACCESS.items() if route[0] == "GET"]
    shown = [
        user.call("GET", one).body.decode() for one in addresses for user in (arena.user, owner.new_owner())
    ]
    logged = capsys.readouterr().err.splitlines() + caplog.messages
    assert any("bot_faulted" in line and match_id in line for line in logged)
    for secret in ("private", f":{server.port}", bot["signing_secret"], bot["token"]):
        assert not [text for text in shown + logged if secret in text]
    assert owner.get("/v1/bots/mine")["url"] == owner.admin.get("/v1/bots")["items"][-1]["url"] == bot["url"]
    stored = redis_server.client.hgetall("farkle:owners")
    assert stored
    assert bot["token"].partition(".")[2] not in str(stored)


def test_no_label_or_code_is_in_a_public_reply_a_page_or_the_log(arena, new_bot, caplog, capsys, monkeypatch):
    caplog.set_level(logging.DEBUG)
    shorten(monkeypatch)
    organiser, student = arena.user.new_owner(), arena.user.new_owner()
    bot, private = student.register("mine", new_bot().url), {"roster": ["private a", "private b"]}
    private["entry_code"] = "private code"
    ladder = "/v1/ladders/" + organiser.ok("POST", "/v1/ladders", {"name": "Club", **private})["id"]
    tournament = organiser.create(["bold"], entry="open", games_per_match=2, **private)
    codes = [
        item["code"] for path in (ladder, tournament) for item in organiser.get(f"{path}/roster")["items"]
    ]
    shown = [
        student.call("PUT", f"{ladder}/entries/mine", {"entry_code": "wrong"}).body,
        student.call("PUT", f"{ladder}/entries/mine", {"entry_code": codes[0]}).body,
        student.call("PUT", f"{ladder}/entries/mine", {"entry_code": codes[1]}).body,
        student.call("POST", f"{tournament}/entries", {"bot": "mine", "entry_code": codes[2]}).body,
    ]
    assert organiser.call("PATCH", ladder, {"roster": ["private c"] * 2}).status == 422
    ids = {"bot_id": bot["id"], "owner_id": organiser.get("/v1/owners/me")["id"], "number": 0}
    ids |= {"ladder_id": ladder.rpartition("/")[2], "tournament_id": tournament.rpartition("/")[2]}

    def read_everything():
        client, token = arena.app.test_client(), {"Authorization": f"Bearer {student.token}"}
        for rule in arena.app.url_map.iter_rules():
            if "GET" in rule.methods and rule.arguments <= ids.keys():
                path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(ids[found[1]]), rule.rule)
                for query in ("", "?format=csv", "?bot=mine", f"?owner={ids['owner_id']}"):
                    shown.append(client.get(path + query, headers=token).data)

    read_everything()
    organiser.ok("POST", f"{tournament}/start")
    arena.run_until(
        lambda: student.get(f"{ladder}/entries/mine")["games"] and student.get(tournament)["ended_at"]
    )
    organiser.ok("POST", f"{ladder}/close")
    ids["match_id"] = student.get(f"{ladder}/entries/mine")["versions"][0]["latest_matches"][0]
    read_everything()
    texts = [one.decode() for one in shown] + capsys.readouterr().err.splitlines() + caplog.messages
    assert sum("Club" in text for text in texts) > 5
    for secret in ("private a", "private b", "private c", *codes):
        assert not [text for text in texts if secret in text]


def allowed_origin(user, method, path, **headers):
    return user.call(method, path, Origin="http://board.test", **headers).headers.get(
        "Access-Control-Allow-Origin"
    )


def test_another_origin_may_make_public_reads_and_see_their_errors(arena):
    path = arena.user.admin.create(["bold", "cautious"])
    reads = (
        f"{path}/standings",
        f"{path}/standings?format=csv",
        f"{path}/games",
        "/v1/bots/none",
        "/v1/none",
    )
    assert [allowed_origin(arena.user, "GET", read) for read in reads] == ["*"] * len(reads)
    assert allowed_origin(arena.user, "OPTIONS", path, Access_Control_Request_Method="GET") == "*"


def test_another_origin_may_not_write_or_read_with_a_token(arena):
    with_token = {"Access_Control_Request_Method": "GET", "Access_Control_Request_Headers": "Authorization"}
    assert [
        allowed_origin(arena.user, "POST", "/v1/owners"),
        allowed_origin(arena.user, "OPTIONS", "/v1/bots", Access_Control_Request_Method="POST"),
        allowed_origin(arena.user, "OPTIONS", "/v1/bots", **with_token),
        allowed_origin(arena.user.admin, "GET", "/v1/bots"),
        allowed_origin(arena.user, "GET", "/metrics"),
    ] == [None] * 5


def test_actions_load_no_compiler_and_no_web_framework():
    """The scheduler imports them, and stays small."""
    script = (
        "import importlib, pkgutil, sys, farkle_arena.actions as actions\n"
        "for one in pkgutil.iter_modules(actions.__path__, 'farkle_arena.actions.'):\n"
        "    importlib.import_module(one.name)\n"
        "print(sorted({'numba', 'flask'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
