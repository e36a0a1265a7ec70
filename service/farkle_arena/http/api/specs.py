"""The OpenAPI documents of the service and of the bot protocol, and Swagger UI."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

import orjson
from flask import Flask, Response, send_from_directory

from farkle_arena.bots.decisions import DecisionRequest
from farkle_arena.wire import Json, dump_json

from .shapes.derived import schema_of
from .shapes.typed import ActionSchema
from .smorest import Api

_PATH_EXAMPLES: dict[str, tuple[Any, str]] = {
    "name": ("five-dice", "A preset's name."),
    "ladder_id": ("five-dice", "A standing ladder's preset, or the id of an organiser's ladder."),
    "bot_id": ("cautious", "A bot's id or name. Send a `/` in a name as `%2F`."),
    "owner_id": ("owner_0123456789abcdef", "From creating an owner, or `owner_id` on a bot."),
    "tournament_id": ("tournament_0123456789abcdef", "From creating or listing tournaments."),
    "match_id": ("match_0123456789abcdef_0", "From a tournament's matches."),
    "number": (0, "The game's number in its match, from 0."),
}
_SIGNATURE_HEADERS = {
    "webhook-id": "The same whenever this call is sent again.",
    "webhook-timestamp": "Seconds since the epoch.",
    "webhook-signature": (
        "`v1,` and the base64 HMAC-SHA256 of `id.timestamp.body` under the signing secret. "
        "While a secret is being replaced there may be several, parted by spaces."
    ),
}
_SWAGGER_PAGE = """<!doctype html>
<html lang="en">
<title>Farkle Arena API</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="/docs/favicon-32x32.png">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="swagger-ui"></div>
<script src="/docs/swagger-ui-bundle.js"></script>
<script>
SwaggerUIBundle({url: "/openapi.json", dom_id: "#swagger-ui", tryItOutEnabled: true, validatorUrl: null});
</script>
</html>
"""


def new_api(app: Flask, title: str, description: str) -> Api:
    about = {"title": title, "version": version("farkle-arena"), "openapi_version": "3.1.0"}
    return Api(app, spec_kwargs=about | {"info": {"description": description}})


def _plain(api: Api) -> Json:
    spec: Json = orjson.loads(dump_json(api.spec.to_dict(), option=orjson.OPT_NON_STR_KEYS))
    return spec


def service_spec(api: Api) -> Json:
    spec = _plain(api)
    for path in spec["paths"].values():
        for parameter in path.get("parameters", ()):
            parameter["example"], parameter["description"] = _PATH_EXAMPLES[parameter["name"]]
        for parameter in path.get("get", {}).get("parameters", ()):
            if examples := parameter["schema"].pop("examples", None):
                parameter["example"] = examples[0]
    for schema in spec["components"]["schemas"].values():
        for field in schema.get("properties", {}).values():
            _describe_default(field)
    return spec


def _describe_default(field: Json) -> None:
    """Give a field's default in words, because openapi-typescript makes a field with `default` required."""
    if "default" in field:
        default = dump_json(field.pop("default")).decode()
        field["description"] = f"{field.get('description', '')} The default is `{default}`.".lstrip()


def bot_protocol_spec() -> Json:
    api = new_api(Flask(__name__), "Farkle Arena bot protocol", "What the arena posts to a bot's URL.")

    def one_or_batch(schema: Any, name: str) -> Json:
        api.spec.components.schema(name, schema=schema)
        single = {"$ref": f"#/components/schemas/{name}"}
        return {"application/json": {"schema": {"oneOf": [single, {"type": "array", "items": single}]}}}

    decide = {
        "operationId": "decide",
        "summary": "Choose an action",
        "description": (
            "Sent for each decision with more than one legal action; it may be sent twice. A bot whose "
            "`batch_size` is above 1 always gets an array, and answers with an array in the same order."
        ),
        "parameters": [
            {
                "in": "header",
                "name": name,
                "description": about,
                "required": True,
                "schema": {"type": "string"},
            }
            for name, about in _SIGNATURE_HEADERS.items()
        ],
        "requestBody": {"required": True, "content": one_or_batch(schema_of(DecisionRequest), "Decision")},
        "responses": {"200": {"description": "The action.", "content": one_or_batch(ActionSchema, "Action")}},
    }
    spec = _plain(api) | {"paths": {"/": {"post": decide}}}
    del spec["components"]["securitySchemes"]
    return spec


def serve_specs(app: Flask, api: Api) -> None:
    spec, assets = dump_json(service_spec(api)), str(files("flask_swagger_ui") / "dist")
    app.add_url_rule("/openapi.json", "openapi", lambda: Response(spec, content_type="application/json"))
    app.add_url_rule("/docs", "docs", lambda: Response(_SWAGGER_PAGE), strict_slashes=False)
    app.add_url_rule("/docs/<asset>", "docs_asset", lambda asset: send_from_directory(assets, asset))
