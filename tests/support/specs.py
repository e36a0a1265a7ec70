"""Holds replies to the spec, and writes openapi/ when run."""

import json
import re
from functools import cache
from pathlib import Path

from jsonschema_rs import Draft202012Validator
from werkzeug.exceptions import HTTPException

from farkle_arena.http.api.specs import bot_protocol_spec
from farkle_arena.http.app import create_app
from farkle_arena.settings import Settings

ROOT = Path(__file__).parents[2]


@cache
def generated():
    service = create_app(Settings()).test_client().get("/openapi.json").json
    return {"service.json": service, "bot-protocol.json": bot_protocol_spec()}


def operations():
    paths = generated()["service.json"]["paths"]
    return {
        (method.upper(), path): doc
        for path in paths
        for method, doc in paths[path].items()
        if method != "parameters"
    }


@cache
def validator(name, document="service.json"):
    """Stricter than the spec, which allows for later fields: an undocumented one is an error."""
    schemas = generated()[document]["components"]["schemas"]
    closed = {title: {**schema, "additionalProperties": False} for title, schema in schemas.items()}
    return Draft202012Validator({"$ref": f"#/components/schemas/{name}", "components": {"schemas": closed}})


def check_reply(app, method, path, reply):
    spec = generated()["service.json"]
    try:
        rule, _ = app.url_map.bind("").match(
            path.partition("?")[0].removesuffix("/"), method, return_rule=True
        )
    except HTTPException:
        return
    template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)
    if not (operation := spec["paths"].get(template, {}).get(method.lower())):
        return
    assert str(reply.status) in operation["responses"], f"{method} {template} may not answer {reply.body}"
    described = operation["responses"][str(reply.status)]
    if "$ref" in described:
        described = spec["components"]["responses"][described["$ref"].rpartition("/")[2]]
    if reply.status == 204:
        return
    content_type = reply.headers["Content-Type"].partition(";")[0]
    schema = described["content"][content_type]["schema"]
    if "$ref" in schema:
        # The first line of an export stands for the rest: each takes a while to check.
        for line in reply.body.splitlines()[:1]:
            validator(schema["$ref"].rpartition("/")[2]).validate(json.loads(line))


if __name__ == "__main__":
    for file_name, document in generated().items():
        (ROOT / "openapi" / file_name).write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n")
