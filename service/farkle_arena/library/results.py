"""The form of every result."""

import json
from typing import Any, TypeVar

from farkle_arena.wire import dump_json

Kind = TypeVar("Kind", bound="Result")


class Result(dict[str, Any]):
    """A dict of plain JSON values, whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no {name!r} here. There are: {', '.join(self)}.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def result(kind: type[Kind], value: object) -> Kind:
    """A copy that shares nothing with the engine's caches."""
    return kind(json.loads(dump_json(value), object_hook=Result))
