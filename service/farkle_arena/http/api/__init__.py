"""The REST API: one module for each resource."""

from flask import Flask

from . import (
    advice,
    bots,
    calls,
    games,
    health,
    ladders,
    notifications,
    owners,
    results,
    reviews,
    rosters,
    rules,
    score,
    table,
    tournaments,
)
from .replies import FastJson
from .specs import new_api, serve_specs

_ABOUT = (
    "Scores and referees the dice game Farkle, and runs tournaments of HTTP bots. "
    "Clients should tolerate new fields, event types and error codes.\n\n"
    "The schemas give each value's plain form, and these are read too: null for a field that is left out; "
    'a number as text, such as `"10,000"`; dice as text, such as `"155"` or `"1-5-5"`; a preset or another '
    "fixed word in any case and with spaces or hyphens, such as `five dice` or `Round-Robin`; "
    "`true` and `false` for a rule that can be off. A name is one line of visible text, and is trimmed."
)


def install(app: Flask) -> None:
    app.json = FastJson(app)
    with app.app_context():  # The spec states this arena's own limits.
        api = new_api(app, "Farkle Arena", _ABOUT)
        for resource in (
            score,
            games,
            table,
            advice,
            reviews,
            rules,
            owners,
            bots,
            calls,
            tournaments,
            results,
            ladders,
            rosters,
            notifications,
            health,
        ):
            api.register_blueprint(resource.blueprint)
        serve_specs(app, api)
