"""Lists come a page at a time. A cursor is a point in the list's order."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, ClassVar, Generic, TypedDict, TypeVar

import orjson
from marshmallow import fields

from farkle_arena.store.bots.owners import is_owner_id
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .replies import to_json
from .shapes.requests import IntegerField, Readable, Request

Item = TypeVar("Item")
Found = TypeVar("Found")
_CURSOR = re.compile(r"[0-9]{1,11}(\.[0-9]{1,9})?")


@dataclass(frozen=True)
class PageRequest:
    limit: int
    cursor: float | None

    @property
    def offset(self) -> int:
        """The cursor of a list that does not change, which is an index into it."""
        return int(self.cursor or 0)


class Page(TypedDict, Generic[Item]):
    items: Sequence[Item | orjson.Fragment]
    next_cursor: Annotated[str | None, "Send it as `cursor` for the next page."]


class _Cursor(Readable, fields.String):
    def read(self, value: Any, path: str) -> float:
        if not _CURSOR.fullmatch(value):
            raise BadValue(path, f"must be a next_cursor from an earlier page, not {shown(value)}")
        return float(value)


class PageQuery(Request):
    loads_into: ClassVar[Callable[..., Any]] = PageRequest

    limit = IntegerField(1, 1000, load_default=100)
    cursor = _Cursor(load_default=None, about="The `next_cursor` of the page before.")


@dataclass(frozen=True)
class OwnedRequest(PageRequest):
    owner: str | None


class _OwnerId(Readable, fields.String):
    def read(self, value: Any, path: str) -> str:
        owner_id: str = value.strip()
        if not is_owner_id(owner_id):  # It is not quoted, since it may be a token.
            raise BadValue(path, "must be an owner's id, as /v1/owners/me gives it")
        return owner_id


class OwnedQuery(PageQuery):
    loads_into = OwnedRequest

    owner = _OwnerId(load_default=None, about="An owner's id: only theirs.")


def keyed_page(
    asked: PageRequest, found: Iterable[Found], key: Callable[[Found], float], view: Callable[[Found], Item]
) -> Page[Item]:
    """A page of a list that changes. `found` starts after the request's cursor, and is read lazily."""
    rest, items, last = iter(found), [], None
    for last in islice(rest, asked.limit):
        items.append(_serialised(view(last)))
    more = next(rest, None) is not None
    return {"items": items, "next_cursor": repr(key(last)) if more and last else None}


def offset_page(asked: PageRequest, found: Iterable[Found], view: Callable[[Found], Item]) -> Page[Item]:
    """A page of a list that does not change. `found` starts at the request's offset, and is read lazily."""
    rest = iter(found)
    items = [_serialised(view(one)) for one in islice(rest, asked.limit)]
    more = next(rest, None) is not None
    return {"items": items, "next_cursor": str(asked.offset + len(items)) if more else None}


def page_of_views(asked: PageRequest, views: Iterable[Item]) -> Page[Item]:
    """`offset_page` for items that are views already."""
    return offset_page(asked, views, lambda view: view)


def _serialised(view: object) -> orjson.Fragment:
    """A page may have a thousand large items, which take far less memory as JSON."""
    return orjson.Fragment(to_json(view))
