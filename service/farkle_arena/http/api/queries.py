"""A query beside a body. One that asks for something is never ignored in silence; any other is harmless."""

from farkle_arena.wire import BadValue, Json, read_preset, read_rules

from .shapes.requests import Readable, Request

RULES_PARAMETER = {
    "in": "query",
    "name": "rules",
    "description": "A preset. Any rules in the body must be this preset, or have it as their `base`.",
    "schema": {"type": "string"},
}


def takes_rules(schema: Request) -> bool:
    return "rules" in schema.fields or "state" in schema.fields


def heed_query(schema: Request, body: Json, query: Json) -> None:
    """Put `?rules=` into the body, and refuse a query that gives another of its fields a different value."""
    for name, text in query.items():
        if text is None:
            continue
        if name == "rules" and takes_rules(schema):
            if "rules" in schema.fields:
                _apply_preset(text, body, "rules")
            elif isinstance(body.get("state"), dict):
                _apply_preset(text, body["state"], "state.rules")
        elif isinstance(field := schema.fields.get(name), Readable):
            _refuse_if_different(schema, field, name, text, body)


def _apply_preset(name: str, holder: Json, path: str) -> None:
    preset = read_preset(name, "rules").base
    if holder.get("rules") is None:
        holder["rules"] = preset
    elif (base := read_rules(holder["rules"], path).base) != preset:
        raise BadValue(path, f"are based on {base} in the body, but the query says {preset}; give them once")


def _refuse_if_different(schema: Request, field: Readable, name: str, text: str, body: Json) -> None:
    try:
        asked = field.read(text, name)
    except BadValue:
        return  # It is about something else, as `?format=json` is.
    if asked != schema.value_of(field, name, body):
        raise BadValue(
            name, "is read from the body, and the query gives it another value; put it in the body"
        )
