"""The engine's events as the spec has them: one object with the fields of all, so that types can be added."""

from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict, get_args, get_type_hints

from farkle_arena.engine import Event
from farkle_arena.wire.field_types import Face, Faces

# The fields of each event, by its `type`.
_EVENTS = {get_args(hints["type"])[0]: hints for hints in map(get_type_hints, get_args(Event))}
_WITH_LIMITS: dict[str, Any] = {"dice": Faces, "sun_die": Face | None}


def _listed(words: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def _merged(field: str) -> Any:
    """The type of a field in the merged object, with a description that says which events have it."""
    hints = {kind: fields[field] for kind, fields in _EVENTS.items() if field in fields}
    if field == "type":
        return Annotated[str, f"{_listed(list(hints), 'or')}. Later releases may add types."]
    if field == "reason":
        reasons = (f"In {kind}: {_listed(get_args(hint), 'or')}." for kind, hint in hints.items())
        return NotRequired[Annotated[str, " ".join(reasons)]]
    hint = _WITH_LIMITS.get(field, next(iter(hints.values())))
    if len(hints) == len(_EVENTS):
        return hint
    return NotRequired[Annotated[hint, f"In {_listed(list(hints), 'and')}."]]


_FIELDS = {field: _merged(field) for fields in _EVENTS.values() for field in fields}
EventJson = TypedDict("EventJson", _FIELDS)  # type: ignore[misc]  # mypy cannot follow computed fields.
