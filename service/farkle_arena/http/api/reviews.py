"""The review of a refereed game: its luck, and what each move cost."""

from typing import Any, NamedTuple

from marshmallow import fields, validate

from farkle_arena.actions.admission import admit_advice
from farkle_arena.actions.reviews import Review, review_game
from farkle_arena.engine import State
from farkle_arena.game.retracing import MAX_EVENTS, read_events
from farkle_arena.http.serving.access import bearer_token
from farkle_arena.http.serving.context import settings
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.sharing import POSTED_GAMES, computing

from .shapes.derived import schema_of
from .shapes.events import EventJson
from .shapes.requests import Readable, Request
from .shapes.spec_fields import one
from .shapes.typed import StateField
from .smorest import FastBlueprint

blueprint = FastBlueprint("reviews", "Split a refereed game into luck and mistakes. Nothing is stored.")


class EventsField(Readable, fields.List[Any]):
    def __init__(self) -> None:
        about = "All that the referee gave after `state`, in order."
        super().__init__(
            one(schema_of(EventJson)), validate=validate.Length(1, MAX_EVENTS), required=True, about=about
        )

    def read(self, value: Any, path: str) -> list[Any]:
        return read_events(value, path)


class ReviewRequest(NamedTuple):
    state: State
    events: list[Any]


class ReviewRequestSchema(Request):
    loads_into = ReviewRequest
    echoed = ("legal_actions",)
    example = {
        "state": {"players": [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 0}]},
        "events": [
            {"type": "rolled", "player": 0, "dice": [1, 2, 3, 3, 4, 6]},
            {"type": "kept", "player": 0, "dice": [1], "points": 100},
            {"type": "banked", "player": 0, "points": 100, "score": 700},
        ],
    }

    state = StateField()
    events = EventsField()


@blueprint.operation("POST", "/v1/games/review", token="optional", refuses=(403, 503))
@blueprint.arguments(ReviewRequestSchema)
def get_review(asked: ReviewRequest) -> Review:
    """Grade a game from its events

    An arena that keeps advice for its admin keeps this route too.
    """
    admit_advice(settings(), bearer_token)
    with computing(POSTED_GAMES):
        return long_read(lambda: review_game(*asked).review)
