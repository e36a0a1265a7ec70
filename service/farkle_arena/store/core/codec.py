"""Turns records into JSON and back. A record's class is the only list of its fields.

A field that is added with a default needs nothing more. Any other change needs a step in `upgrades`.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import orjson

from farkle_arena.wire import dump_json

Record = TypeVar("Record")


def _fragment_json(fragment: orjson.Fragment) -> msgspec.Raw:
    """A state holds its rules as JSON that is already serialised."""
    return msgspec.Raw(dump_json(fragment))


# A dataclass becomes an object, a named tuple an array, and bytes become base64.
encode = msgspec.json.Encoder(enc_hook=_fragment_json).encode
decode = msgspec.json.Decoder(dict[str, Any]).decode


def from_fields(kind: type[Record], fields: Mapping[str, Any]) -> Record:
    """Build a dataclass or a named tuple from decoded fields, and check their types. Others are ignored."""
    if not hasattr(kind, "_fields"):
        return msgspec.convert(fields, kind, strict=False)
    named_tuple: Any = kind  # msgspec builds a named tuple only from an array.
    given = {**named_tuple._field_defaults, **fields}
    return msgspec.convert([given[name] for name in named_tuple._fields], kind, strict=False)
