"""The specs in openapi/ are valid, current, and true of the service."""

import json
import os
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import one_of
from openapi_spec_validator import validate
from schemathesis import GenerationMode
from schemathesis.checks import CHECKS, load_all_checks

from farkle_arena.http.app import create_app
from farkle_arena.settings import Settings
from farkle_arena.store.bots.presence import PingResult
from tests.support.arena import Arena
from tests.support.redis_server import RedisServer
from tests.support.specs import ROOT, generated, operations
from tests.support.users import ADMIN_TOKEN

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 20))  # For each operation.
WANTED_CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.mark.parametrize("name", ["service.json", "bot-protocol.json"])
def test_a_spec_is_valid_and_has_not_drifted(name):
    validate(generated()[name])
    assert json.loads((ROOT / "openapi" / name).read_text()) == generated()[name], "Run `make openapi`."


def test_every_body_and_required_parameter_has_an_example():
    for path in generated()["service.json"]["paths"].values():
        operations = [operation for method, operation in path.items() if method != "parameters"]
        parameters = [one for holder in (path, *operations) for one in holder.get("parameters", ())]
        assert all("example" in parameter for parameter in parameters if parameter.get("required"))
        bodies = [operation["requestBody"] for operation in operations if "requestBody" in operation]
        assert all(body["content"]["application/json"]["example"] for body in bodies)


@pytest.mark.parametrize("rules", ["farkle", "five-dice", "cosmic-wimpout"])
def test_the_example_of_advance_works_with_a_new_games_state_pasted_in(stateless, rules):
    body = generated()["service.json"]["paths"]["/v1/games/advance"]["post"]["requestBody"]
    state = stateless.ok("POST", "/v1/games", {"players": ["A", "B"], "rules": rules})["state"]
    example = body["content"]["application/json"]["example"]
    for sent in (example, example | {"state": state}):
        assert stateless.ok("POST", "/v1/games/advance", sent)["events"][0]["type"] == "rolled"


def test_authorize_says_where_a_token_comes_from():
    scheme = generated()["service.json"]["components"]["securitySchemes"]["token"]
    assert "POST /v1/owners" in scheme["description"]


def test_no_schema_is_named_like_a_generated_go_constructor():
    names = generated()["service.json"]["components"]["schemas"]
    assert [name for name in names if name.startswith(("New", "Nullable"))] == []


def test_defaults_are_given_in_words_so_that_typescript_leaves_their_fields_optional():
    schemas = generated()["service.json"]["components"]["schemas"]
    assert '"default":' not in json.dumps(schemas)
    assert schemas["GameRequest"]["required"] == ["players"]
    assert schemas["GameRequest"]["properties"]["first"]["description"].endswith("The default is `0`.")
    assert schemas["TournamentRequest"]["properties"]["format"]["description"].endswith('`"round_robin"`.')


def test_every_reply_allows_later_fields():
    spec = generated()["service.json"]
    replies = [spec["components"]["responses"], *(one["responses"] for one in operations().values())]
    names = set()
    while replies:
        found = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(replies))) - names
        names |= found
        replies = [spec["components"]["schemas"][name] for name in found]
    assert {"Problem", "Standing", "Scoring"} < names
    assert [
        name for name in names if spec["components"]["schemas"][name]["additionalProperties"] is not True
    ] == []


def test_the_spec_that_an_arena_serves_has_its_own_limits():
    app = create_app(Settings(max_name_length=5, max_entrants=7))
    fields = (
        app.test_client()
        .get("/openapi.json")
        .json["components"]["schemas"]["TournamentRequest"]["properties"]
    )
    assert (fields["name"]["maxLength"], fields["bots"]["maxItems"]) == (5, 7)


def test_swagger_ui_is_served_by_us(stateless):
    page = stateless.call("GET", "/docs").body.decode()
    links = re.findall(r'(?:src=|href=|url: )"([^"]+)"', page)
    assert len(links) == 4
    assert all(link.startswith("/") and stateless.call("GET", link).status == 200 for link in links)


@pytest.fixture(scope="module")
def fuzzed():
    """An arena with something in it and no workers, so that no generated URL is ever called."""
    redis = RedisServer()
    arena = Arena(redis.url, max_entrants=6)
    played = arena.play(["cautious", "bold"], games_per_match=2)
    match = arena.user.get(f"{played}/matches")["items"][0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("farkle_arena.actions.bot_urls.resolve", lambda host: [])  # Nor looked up.
        ids = {"tournament_id": match["tournament_id"], "match_id": match["id"], "bot_id": "bold"}
        ids["ladder_id"] = "farkle"
        yield arena, schemathesis.openapi.from_wsgi("/openapi.json", arena.app), ids
    redis.close()


@pytest.mark.parametrize(("method", "path"), operations())
def test_schemathesis_finds_no_500_and_no_reply_outside_the_spec(fuzzed, method, path, monkeypatch):
    # With no worker, every ping would be a 503.
    monkeypatch.setattr("farkle_arena.actions.pings._await_ping", lambda store, bot_id: PingResult(1.0, None))
    arena, schema, real_ids = fuzzed
    load_all_checks()
    checks, headers = CHECKS.get_by_names(WANTED_CHECKS), {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    sound_or_not = [schema[path][method].as_strategy(generation_mode=mode) for mode in GenerationMode]
    tried = set()

    @given(one_of(sound_or_not))
    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    def answers_within_the_spec(case):
        case.call_and_validate(headers=headers, checks=checks)
        # Generated ids name nothing, so try each different request on things that exist too.
        request = repr((case.query, case.headers, case.body))
        if (used := real_ids.keys() & (case.path_parameters or {})) and request not in tried:
            tried.add(request)
            ids = dict(real_ids)
            if method != "GET":
                ids["tournament_id"] = arena.user.admin.create(["bold", "random"], entry="open").split("/")[
                    -1
                ]
                ids["bot_id"] = arena.user.admin.register(ids["tournament_id"], "http://bot.invalid/")["id"]
            case.path_parameters.update({name: ids[name] for name in used})
            case.call_and_validate(headers=headers, checks=checks)

    answers_within_the_spec()
