"""The spec and the readers agree: what is within its limits is read, and what is outside them is refused.

Each case is a route's example with one value changed, taken from the spec alone.
"""

import random
import re
import string

import pytest
from jsonschema_rs import Draft202012Validator

from tests.support.specs import generated, operations

ROUTES = ("/v1/score", "/v1/score/batch", "/v1/games", "/v1/games/advance", "/v1/advice")
MALFORMED = ("invalid_value", "unknown_field", "invalid_json", "unsupported_version")
ABSENT = object()
# What the spec allows since some game has it: a seat, a face of the other dice set, or the sun die.
NOT_IN_THIS_GAME = re.compile(
    r"must be a seat|from 1 to 6( \(or, on cosmic.*\))?, not (0|[7-9]|10)\b"
    r"|for the sun, not 1\b|have no sun die|sun_die: goes with dice"
)


def resolved(schema):
    name = schema.get("$ref", "").rpartition("/")[2]
    return generated()["service.json"]["components"]["schemas"][name] if name else schema


def sample(schema, chance):
    """A random value within the schema, with only what it requires."""
    schema = resolved(schema)
    if choices := schema.get("enum") or schema.get("examples"):
        return chance.choice(choices)
    match schema["type"][0] if isinstance(schema["type"], list) else schema["type"]:
        case "object":
            return {key: sample(schema["properties"][key], chance) for key in schema.get("required", ())}
        case "array":
            return [sample(schema["items"], chance) for _ in range(max(schema["minItems"], 1))]
        case "integer":
            return chance.randint(schema["minimum"], schema["maximum"])
        case "string":
            return "".join(chance.choices(string.ascii_letters + "é/<😀", k=chance.randint(1, 9)))
        case "boolean":
            return chance.random() < 0.5
    return None


def variations(schema, base, chance):
    """Values on both sides of every limit in the schema, at any depth, each differing from `base` in one."""
    schema = resolved(schema)
    if "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from variations(choice, ABSENT, chance)
        return
    base = sample(schema, chance) if base is ABSENT else base
    yield from (base, 1.5, *schema.get("enum", ()), *schema.get("examples", ()))
    if "enum" in schema:
        yield "no such word"
    if "maximum" in schema:
        yield from (schema["minimum"] - 1, schema["minimum"], schema["maximum"], schema["maximum"] + 1)
    if "maxLength" in schema:
        yield from ("😀" * length for length in _around(schema["minLength"], schema["maxLength"]))
    if "items" in schema:
        yield from (base[:1] * length for length in _around(schema["minItems"], schema["maxItems"]))
        yield from ([item, *base[1:]] for item in variations(schema["items"], base[0], chance))
    if "properties" in schema:
        yield base | {"no_such_field": 1}
        for key, inner in schema["properties"].items():
            yield {other: value for other, value in base.items() if other != key}
            yield from (base | {key: value} for value in variations(inner, base.get(key, ABSENT), chance))


def _around(fewest, most):
    return [length for length in (fewest - 1, fewest, most, most + 1) if length >= 0]


@pytest.fixture(scope="module", params=ROUTES)
def answered(request, _stateless_client):
    """Each body, whether the spec allows it, and the reply."""
    content = operations()["POST", request.param]["requestBody"]["content"]["application/json"]
    spec = Draft202012Validator(content["schema"] | {"components": generated()["service.json"]["components"]})
    bodies = list(variations(content["schema"], content["example"], random.Random(request.param)))
    if request.param == "/v1/advice":
        # Its state is advance's. Each set of rules would have to be analysed first, which is slow.
        bodies = [body for body in bodies if "rules" not in str(body)]
    return [(body, spec.is_valid(body), _stateless_client.post(request.param, json=body)) for body in bodies]


@pytest.fixture(scope="module")
def _stateless_client(_shared_arena):
    return _shared_arena.app.test_client()


def is_malformed(reply):
    """A sound request may still be refused for what it means: an illegal move, or a seat that nobody has."""
    if reply.status_code == 200:
        return False
    return reply.json["code"] in MALFORMED and not NOT_IN_THIS_GAME.search(reply.json["detail"])


def test_what_the_spec_allows_is_read(answered):
    allowed = [(body, reply) for body, valid, reply in answered if valid]
    assert len(allowed) > 20
    assert [
        (body, reply.json) for body, reply in allowed if is_malformed(reply) or reply.status_code > 422
    ] == []


def test_what_the_spec_forbids_is_refused(answered):
    forbidden = [(body, reply) for body, valid, reply in answered if not valid]
    assert len(forbidden) > 20
    assert [body for body, reply in forbidden if reply.status_code != 422] == []
